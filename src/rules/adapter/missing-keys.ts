import { defineFolderCheck, fails, type Problem, valueAt } from '../../engine/check.js';
import { type AdapterContents, adapterContents } from '../../expect/adapter-modules.js';
import { adapterConfig, baseModelFact } from '../../facts/adapter.js';
import { type AdapterConfig, PROMPT_METHODS, TASK_HEADS } from '../../formats/adapter.js';
import { asCount } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { unique } from '../../util/collections.js';
import { list, shapeText } from '../../util/words.js';
import { invalidAdapter } from './rules.js';
import { RESTORE_CONFIG, SAVE_AGAIN } from './wording.js';

// The tensors that peft looks up by name, and fails without.

/** Every model with such layers has `embed_tokens` and, to generate, `lm_head`. */
const LLAMA_LAYER = /^model\.(language_model\.)?layers\.\d+\.(self_attn|mlp)\.\w+_proj$/;
export const isLlamaLike = ({ modules }: AdapterContents): boolean =>
  modules.some(({ name }) => LLAMA_LAYER.test(name));

/** Copies under these names are left by older releases, and are not what peft asks for. */
const COPY = /\.(modules_to_save|original_module)\./;

/** Those of the modules that stand before a dot in some name. */
export function heldAmong(modules: readonly string[], names: Iterable<string>): Set<string> {
  const wanted = new Set(modules);
  const lengths = unique(modules.map(({ length }) => length)).sort((a, b) => a - b);
  const held = new Set<string>();
  for (const name of modules.length ? names : []) {
    if (COPY.test(name)) continue;
    for (let dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
      for (const length of lengths) {
        if (length > dot) break;
        const ending = name.slice(dot - length, dot);
        if (wanted.has(ending)) held.add(ending);
      }
    }
  }
  return held;
}

/** A name that the base model lacks is harmless, so the error is certain only where the model is known to have it. */
function* savedModuleProblems(config: AdapterConfig, contents: AdapterContents, base?: Tensors): Iterable<Problem> {
  const { task = '', savedModules, value } = config;
  const heads = TASK_HEADS.get(task) ?? [];
  const isLlama = isLlamaLike(contents);
  const usual = ['embed_tokens', ...(task === 'CAUSAL_LM' ? ['lm_head'] : [])];
  const stored = heldAmong(savedModules, contents.whole.keys());
  const missing = savedModules.filter((name) => !heads.includes(name) && !stored.has(name));
  const inBase = heldAmong(missing, base?.byName.keys() ?? []);
  const isInModel = (name: string): boolean =>
    (isLlama && usual.includes(name)) || (name !== 'lm_head' && inBase.has(name));
  const certain = value.ensure_weight_tying ? [] : missing.filter(isInModel);
  const named = certain.length ? certain : missing.filter((name) => !base || name === 'lm_head');
  if (named[0] !== undefined) {
    yield {
      subject: 'modules_to_save',
      items: named,
      unproven: !certain.length,
      message: `modules_to_save names ${list(named)}, for which there is no tensor, so loading fails${certain.length ? '' : ' if the base model has such a module'}`,
      help: `${SAVE_AGAIN} or, if it was not trained, take the name out of modules_to_save`,
      at: valueAt(config, 'modules_to_save', savedModules.indexOf(named[0])),
    };
  }
}

function* tokenProblems(config: AdapterConfig, { whole }: AdapterContents): Iterable<Problem> {
  const { method = '', value } = config;
  const rowsOf = (ending: string) => [...whole].find(([name]) => name.endsWith(ending))?.[1].layout?.shape;
  const mismatch = (field: string, tensor: string, wanted: string, shape?: readonly number[]): Problem => ({
    subject: field,
    message: `${field} asks for ${wanted}, but ${tensor} is ${shape ? shapeText(shape) : 'not stored'}, so loading fails`,
    help: `${RESTORE_CONFIG}, or ${SAVE_AGAIN}`,
    at: valueAt(config, field),
  });
  const indices = value.trainable_token_indices;
  const delta = rowsOf('trainable_tokens_delta');
  if (Array.isArray(indices) && delta?.[0] !== indices.length)
    yield mismatch('trainable_token_indices', 'trainable_tokens_delta', `${indices.length} rows`, delta);
  const tokens = PROMPT_METHODS.includes(method) && asCount(value.num_virtual_tokens);
  const prompt = rowsOf('prompt_embeddings');
  // An encoder-decoder model may have a prompt for each half.
  if (tokens && ![tokens, 2 * tokens].includes(prompt?.[0] ?? 0))
    yield mismatch('num_virtual_tokens', 'prompt_embeddings', `${tokens} rows`, prompt);
}

export const missingKeys = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the tensors that the adapter saves whole',
  impacts: [fails('peft')],
  needs: { config: adapterConfig, contents: adapterContents },
  optional: { base: baseModelFact },
  *run({ config, contents, base }) {
    yield* savedModuleProblems(config, contents, base?.tensors);
    yield* tokenProblems(config, contents);
  },
});
