import type { Problem } from '../../engine/problem.js';
import { isMlx } from '../../expect/allowances.js';
import { type Comparison, comparisonOf, layerLosses } from '../../expect/compare.js';
import type { Loss } from '../../expect/comparison.js';
import type { Match } from '../../expect/match.js';
import { isDraftModel } from '../../expect/model-class.js';
import { absentEnds, absentStacks, absentTowers } from '../../expect/siblings/components.js';
import type { Facts, SomeFacts } from '../../facts/checkpoint.js';
import {
  architectureOf,
  DEPTH_FIELDS,
  fieldIn,
  fieldText,
  isSavedBy5,
  mtpCount,
  sectionsOf,
  textSection,
  typeOf,
} from '../../formats/config.js';
import { isMtpName, stackLength, tensorNames } from '../../tensors/parameters.js';
import { EMBEDDING, LANGUAGE_HEAD, TOWERS } from '../../tensors/roles.js';
import { groupBy, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, list } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { legacyCheck } from '../legacy.js';
import { missingComponent } from './rules.js';
import { causeAdvice, causeLine, causeText, effectsOf, nearestTo, settingText, unknownSkips } from './wording.js';

type Known = SomeFacts & Pick<Facts, 'config' | 'tensors'> & { readonly comparison: Comparison };

/** Published with `mtp.` tensors that its config does not count. */
const UNCOUNTED_MTP = 'qwen3_next';
const TOWER_HELP = 'copy its tensors from the source model, or publish with a text-only config';

/** The kinds of component that have advice of their own. */
function kindOf({ name, section = [], tensors }: Loss, { tensors: { stacks } }: Known): string {
  if (!stacks.length && tensors.some((tensor) => /\.\d+\./.test(tensor))) return 'layers';
  if (TOWERS.has(String(section.at(-1))) && tensors.length > 2) return section.join('.');
  return LANGUAGE_HEAD.test(name) && tensors.some((tensor) => tensor.endsWith('weight')) ? 'head' : 'lost';
}

function lossProblem(losses: readonly [Loss, ...Loss[]], facts: Known, { expectation }: Match): Problem {
  const { config, comparison, checkpoint, files } = facts;
  const [first] = losses;
  const { cause, isCertain, section = [] } = first;
  const subject = kindOf(first, facts);
  const names = unique(losses.map(({ name, tensors }) => (tensors.length === 1 && tensors[0]) || name));
  const it = agree(names.length, 'it', 'them');
  const missing = `${nameList(names)} ${agree(names.length, 'is', 'are')} missing`;
  const effect = checkpoint.loader === 'diffusers' ? 'loading fails' : `the loader fills ${it} with random weights`;
  const problem: Problem = {
    subject,
    severity: isCertain ? undefined : 'warning',
    message: `${missing}, though ${expectation.className} has ${it}, so ${effect}`,
    help: restoreAdvice(it),
    at: nearestTo(facts.tensors, first.name),
    tensors: losses.flatMap(({ tensors }) => tensors),
    explains: [{ about: 'missing', tensors: losses.map(({ name }) => name) }, ...effectsOf(comparison, cause)],
  };
  if (subject === 'layers') {
    // A format with a loader of its own may keep each layer in a file that no index lists.
    const mayBeBeside =
      checkpoint.form === 'single' && files?.names.some((name) => /layers?.*\.safetensors$/.test(name));
    const message = `the checkpoint has no layers, so ${expectation.className} is left random`;
    return {
      ...problem,
      message,
      help: 'export again, with the whole model gathered',
      ...(mayBeBeside && { severity: 'warning' }),
    };
  }
  if (subject !== 'head' && subject !== 'lost') {
    const message = `the config declares ${subject}, but ${missing}, so ${effect}`;
    return { ...problem, message, help: TOWER_HELP, at: { file: config.path, key: section } };
  }
  if (!cause) return problem;
  const at = causeLine(config, cause);
  if (subject === 'head' && cause.code === 'field') {
    const message = `${missing} and ${settingText(cause.setting)}; the loader gives the model a random head`;
    const otherwise = isCertain
      ? `if the model was trained with tied embeddings, ${causeAdvice(config, cause)}`
      : 'for a reward model, name its own class in architectures';
    return { ...problem, message, help: `restore the head or, ${otherwise}`, at };
  }
  const help = `if the model was trained so, ${causeAdvice(config, cause)}; otherwise ${problem.help}`;
  return {
    ...problem,
    subject: cause.code === 'field' ? cause.setting.key.join('.') : subject,
    message: `${causeText(config, cause)}: ${missing}, so ${effect}`,
    help,
    at,
  };
}

/** Ties that transformers 5 makes, and 4.57 does not. */
function* tieProblems({ config }: Known, { expectation: { ties, fields }, placements }: Match): Iterable<Problem> {
  const [embedding = '', ...others] = ties.get('lm_head.weight') ?? [];
  const stored = placements.flatMap(({ expectedTensor }) =>
    expectedTensor && [embedding, ...others].includes(expectedTensor.name) ? expectedTensor.name : [],
  );
  if (stored.length !== 1 || !EMBEDDING.test(embedding)) return;
  if (stored[0] === 'lm_head.weight') {
    const message = 'the tied embedding is stored only as lm_head; transformers 5 loads that, but 4.57 fails';
    return yield {
      subject: 'embedding',
      failsIn4: true,
      severity: 'warning',
      message,
      help: `store it as ${embedding}`,
      tensors: [embedding],
    };
  }
  const inner = fields.section('text_config')?.setting('tie_word_embeddings');
  const isUnstated = inner?.stated === undefined && config.value.tie_word_embeddings === undefined;
  if (inner?.value !== false || !isUnstated || isSavedBy5(config)) return;
  yield {
    subject: 'head',
    failsIn4: true,
    severity: 'warning',
    message:
      'lm_head.weight is missing and the language model does not tie its embeddings by default, so transformers 4.57 gives the model a random head',
    help: 'restore the head or, if the model was trained with tied embeddings, set tie_word_embeddings to true',
    at: { file: config.path, key: ['text_config'] },
    tensors: ['lm_head.weight'],
  };
}

/** Where the catalogue has no say on a tower: one that nothing seems to belong to. */
function* towerProblems({ config, tensors, comparison }: Known): Iterable<Problem> {
  if (comparison.catalogueDiff && architectureOf(config)?.endsWith('ForCausalLM')) return;
  const known = new Set(comparison.losses.map(({ section }) => String(section)));
  for (const { key } of absentTowers(tensors, config).filter(({ key }) => !known.has(String(key)))) {
    const message = `the config declares ${key.join('.')}, but no tensor belongs to that tower, so transformers leaves it random`;
    yield { subject: key.join('.'), severity: 'warning', message, help: TOWER_HELP, at: { file: config.path, key } };
  }
}

/** For a model outside the catalogue: parts that it would have under one of a few names. */
function* generalProblems({ config, tensors, files }: Known): Iterable<Problem> {
  // sentence-transformers loads the backbone alone.
  for (const part of files?.names.includes('modules.json') ? [] : absentEnds(tensors, config)) {
    yield {
      subject: part,
      severity: 'warning',
      message: `no tensor outside the layers looks like the ${part}; if it is lost, the loader fills it with random weights`,
      help: restoreAdvice('it'),
    };
  }
  for (const field of absentStacks(tensors, config)) {
    yield {
      subject: field.key.join('.'),
      severity: 'warning',
      message: `${fieldText(field)}, but the checkpoint has no such layers; unless its class does without them, the loader fills them with random weights`,
      help: restoreAdvice('them'),
      at: { file: config.path, key: field.key },
    };
  }
}

function* mtpProblems({ config, tensors: { series, root }, files, comparison }: Known): Iterable<Problem> {
  const field = mtpCount(config);
  const depth = fieldIn(textSection(config), DEPTH_FIELDS)?.value;
  const apart = series.filter(({ template }) => isMtpName(template));
  if (
    field &&
    depth &&
    !apart.length &&
    !root.stacks.some(
      (stack) => stackLength(stack) > depth && /layers\.$/.test(stack.prefix) && !/vis/.test(stack.prefix),
    )
  ) {
    const sidecars = (files?.names ?? []).filter((name) => /mtp.*\.safetensors$/.test(name));
    yield {
      subject: 'mtp',
      severity: 'warning',
      message: `${fieldText(field)}, but the checkpoint has no multi-token-prediction layer; transformers does not need one, but speculative decoding in vLLM and SGLang does`,
      help: sidecars.length
        ? `list the tensors of ${list(sidecars)} in the index`
        : `copy the layers from the source model, or set ${field.key.at(-1)} to 0`,
      at: { file: config.path, key: field.key },
    };
  }
  const isMentioned = sectionsOf(config.value).some(({ value }) =>
    Object.keys(value).some((name) => /mtp|nextn/.test(name)),
  );
  if (apart.length && !isMentioned && comparison.catalogueDiff && typeOf(config) !== UNCOUNTED_MTP) {
    const names = tensorNames(apart.flatMap(({ parameters }) => parameters));
    yield {
      subject: 'uncounted mtp',
      severity: 'warning',
      message: `the config counts no multi-token-prediction layer, so no loader uses ${nameList(names, 1)}`,
      help: 'restore the count from the source model’s config, or remove the tensors',
      tensors: names,
    };
  }
}

export const missingComponentCheck = legacyCheck({
  rule: missingComponent,
  needs: ['config', 'tensors'],
  asks: { comparison: comparisonOf },
  *check(facts) {
    const { config, tensors, checkpoint, comparison } = facts;
    if (!comparison || checkpoint.loader === 'other') return;
    const known = { ...facts, comparison };
    const { catalogueDiff, basis, losses } = comparison;
    yield* unknownSkips(comparison, config);
    if (!catalogueDiff && isDraftModel(config, tensors)) return;
    if (catalogueDiff) {
      const inLayers = new Set(layerLosses(comparison));
      const components = losses.filter((loss) => !inLayers.has(loss));
      const keyOf = (loss: Loss) =>
        loss.cause?.code === 'field' ? loss.cause : `${loss.isCertain} ${kindOf(loss, known)}`;
      for (const group of groupBy(components, keyOf).values()) yield lossProblem(group, known, catalogueDiff.match);
      yield* tieProblems(known, catalogueDiff.match);
    } else yield* generalProblems(known);
    if (basis !== 'catalogue' || isMlx(facts)) yield* towerProblems(known);
    if (!isMlx(facts)) yield* mtpProblems(known);
  },
});
