import { type Family, isGenerator } from '../../expect/family.js';
import { isHead } from '../../expect/shapes.js';
import type { Facts, SomeFacts } from '../../folder/facts.js';
import { architectureOf, DEPTH_FIELDS, expertCount, fieldIn, fieldText, textSection } from '../../formats/config.js';
import { asCount, asStrings } from '../../formats/json/json.js';
import { restoreAdvice } from '../advice.js';
import type { Problem } from '../rule.js';

export type Known = SomeFacts & Pick<Facts, 'config' | 'tensors'>;

const RESTORE = restoreAdvice('it');

/** Embedding models keep their parent's class name, and sentence-transformers loads the backbone alone. */
const isEmbedder = ({ files }: Known): boolean => Boolean(files?.names.includes('modules.json'));

/** Whether the embedding serves as the head: by the config's flags, or else by the family's default. */
function tying({ config }: Known, { row, text, isMultimodal }: Family): { isTied: boolean; isStated: boolean } {
  const [outer, inner] = [config.value.tie_word_embeddings, text.value.tie_word_embeddings];
  const isStated = typeof outer === 'boolean' || typeof inner === 'boolean';
  // A language model inside another ties its own head, whatever the outer config says.
  const byDefault = Boolean(row.tied) && inner !== false && (!isStated || isMultimodal);
  return { isTied: outer === true || inner === true || byDefault, isStated };
}

function* headProblems(facts: Known, family: Family, hasHead: boolean): Iterable<Problem> {
  const { row, prefix, task = '', type, isMultimodal } = family;
  const { root } = facts.tensors;
  const outside = [...root.parameters.keys(), ...root.stacks.map((stack) => stack.prefix)].filter(
    (name) => !name.startsWith(prefix) && !isHead(name, row.head),
  );
  if (!row.head || isEmbedder(facts)) return;
  if (task.endsWith('Classification') && prefix && !outside.length && !isMultimodal) {
    yield {
      subject: 'classifier',
      severity: 'warning',
      message: `no tensor is the head of ${architectureOf(facts.config)}, so the loader gives the model a random one`,
      help: `${RESTORE}, unless it is still to be trained`,
      at: { file: facts.config.path, key: ['architectures'] },
    };
  }
  const { isTied, isStated } = tying(facts, family);
  if (hasHead || isTied || !isGenerator(family)) return;
  const why = isStated ? 'tie_word_embeddings is false' : `${type} does not tie its embeddings by default`;
  const isRewardModel = outside.some((name) => /score|v(alue)?_head|reward/.test(name));
  // With no flag, transformers 5 ties the heads of some multimodal models.
  const isOnlyIn4 = isMultimodal && !isStated;
  yield {
    subject: 'head',
    severity: isRewardModel || isOnlyIn4 ? 'warning' : undefined,
    message: `${row.head}.weight is missing and ${why}, so ${isOnlyIn4 ? 'transformers 4.57' : 'the loader'} gives the model a random head`,
    help: isRewardModel
      ? 'restore the head or, for a reward model, name its own class in architectures'
      : 'restore the head or, if the model was trained with tied embeddings, set tie_word_embeddings to true',
    at: { file: facts.config.path, key: ['tie_word_embeddings'] },
    tensors: [`${row.head}.weight`],
  };
}

/** A dense model under a sparse one's config, which no single layer shows: a sparse model may have dense layers. */
function* denseProblems({ config, tensors }: Known, { row, text }: Family): Iterable<Problem> {
  const field = row.oneOf && expertCount(text);
  const depth = fieldIn(text, DEPTH_FIELDS)?.value;
  if (!field || !depth || tensors.series.some(({ template }) => /experts|switch_mlp|\.gate\.weight/.test(template)))
    return;
  const {
    first_k_dense_replace: leading,
    decoder_sparse_step: step,
    mlp_only_layers: only,
    mlp_layer_types: types,
  } = text.value;
  const dense = (asCount(leading) ?? 0) + (Array.isArray(only) ? only.length : 0);
  if (dense >= depth || (asCount(step) ?? 1) > depth || (types && !asStrings(types).includes('sparse'))) return;
  yield {
    subject: 'experts',
    message: `${fieldText(field)}, but no layer has experts or a router, so the loader fills them with random weights`,
    help: 'restore the config that was saved with these weights, or the experts',
    at: { file: config.path, key: field.key },
  };
}

/** For a known family: the parts that lie outside its layers. */
export function* backboneProblems(facts: Known, family: Family): Iterable<Problem> {
  const { row, prefix } = family;
  const { parameters } = facts.tensors.root;
  const has = (module: string): boolean => parameters.has(`${prefix}${module}.weight`);
  const hasHead = [...parameters.keys()].some((name) => isHead(name, row.head));
  const embeddings = row.embedding.split(' ');
  const embedding = `${prefix}${embeddings[0]}.weight`;
  if (!embeddings.some(has)) {
    const isShared = hasHead && tying(facts, family).isTied;
    yield {
      subject: 'embedding',
      severity: isShared ? 'warning' : undefined,
      message: isShared
        ? `the tied embedding is stored only as ${row.head}; transformers 5 loads that, but 4.57 fails`
        : `the embedding ${embedding} is missing, so the loader fills it with random weights`,
      help: isShared ? `store it as ${embedding}` : RESTORE,
      tensors: [embedding],
    };
  }
  if (row.norm && !has(row.norm)) {
    const name = `${prefix}${row.norm}.weight`;
    yield {
      subject: 'norm',
      message: `the final norm ${name} is missing, so the output is scaled wrongly`,
      help: RESTORE,
      tensors: [name],
    };
  }
  yield* headProblems(facts, family, hasHead);
  yield* denseProblems(facts, family);
}

/** For a causal language model of any family: parts that it has under one of a few names. */
export function* generalProblems(facts: Known): Iterable<Problem> {
  const { config, tensors } = facts;
  const isCausal = /ForCausalLM$|LMHeadModel$/.test(architectureOf(config) ?? '');
  if (!isCausal || !tensors.stacks.length || isEmbedder(facts)) return;
  const outside = [...tensors.root.parameters.keys()];
  const has = (names: RegExp): boolean => outside.some((name) => names.test(name));
  const hasHead = has(/head|embed_out|output|pred|proj_out|ff_out|cls\./);
  const isUntied = config.value.tie_word_embeddings === false && textSection(config).value.tie_word_embeddings !== true;
  const isPreNorm = tensors.series.some(({ key }) => key === 'input_layernorm.weight');
  const lacks = {
    embedding: !has(/emb|wte|shared|\.w\./) && (isUntied || !hasHead),
    'final norm': isPreNorm && !has(/norm|ln/i),
    head: isUntied && !hasHead,
  };
  // A model that keeps all of these inside its list of layers has no tensor outside it.
  for (const [part] of Object.entries(lacks).filter(([, isAbsent]) => isAbsent && outside.length)) {
    yield {
      subject: part,
      severity: 'warning',
      message: `no tensor outside the layers looks like the ${part}; if it is lost, the loader fills it with random weights`,
      help: RESTORE,
    };
  }
}
