import type { Catalogue } from '../../data/catalogue.js';
import type { Problem } from '../../engine/problem.js';
import type { CatalogueDiff } from '../../expect/by-catalogue.js';
import { type Comparison, comparisonOf } from '../../expect/compare.js';
import { catalogueOf, hasForeignCode, wrappedClass } from '../../expect/model-class.js';
import type { Wrapped } from '../../expect/wrappers.js';
import type { Config, SomeFacts } from '../../facts/checkpoint.js';
import { architectureOf, typeOf } from '../../formats/config.js';
import { templateOf, tensorNames } from '../../tensors/parameters.js';
import { isTowerName } from '../../tensors/roles.js';
import { sumOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { count, shorten } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { misnamedTensors } from './rules.js';
import { causeAdvice, causeLine, causeText, typeLine } from './wording.js';

const MIN_KINDS = 4;
const ALL_DIFFERENCES = (['missing', 'unexpected', 'shape', 'size'] as const).map((about) => ({ about }));

function unwrapAdvice({ isPeft }: Wrapped, { checkpoint }: SomeFacts): string {
  if (!isPeft) return 'unwrap the model before saving, or rename the tensors';
  return checkpoint.loader === 'diffusers'
    ? 'call fuse_lora() and then unload_lora_weights() on the pipeline before saving'
    : 'call merge_and_unload() before saving';
}

function wrapperProblem(wrapper: Wrapped, facts: SomeFacts): Problem {
  const { text, source, isDoubtful, isFlat, series } = wrapper;
  const { checkpoint, config } = facts;
  const tensors = tensorNames(series.flatMap(({ parameters }) => parameters));
  // A model's own code may well have such a member, unless it is one of PyTorch's private names.
  const mayBeMember = checkpoint.loader === 'other' || (config && hasForeignCode(config) && !text.startsWith('_'));
  const modules = isFlat ? tensors.map((name) => name.replace(/\.?(_fsdp_wrapped_module\.)?_flat_param.*/, '')) : [];
  return {
    subject: text,
    failsIn4: isDoubtful && !mayBeMember,
    severity: mayBeMember || isDoubtful ? 'warning' : undefined,
    message: `${count(tensors.length, 'tensor name has', 'tensor names have')} "${text}" from ${source}, so ${isDoubtful ? 'transformers 4.57' : 'the loader'} does not find the weights and leaves them random`,
    help: unwrapAdvice(wrapper, facts),
    tensors,
    explains: isFlat
      ? [{ about: 'missing', tensors: modules.includes('') ? undefined : modules }]
      : [{ about: 'wrapper' }],
  };
}

function moveProblem({ moves, match, unused }: CatalogueDiff, config: Config, catalogue: Catalogue): Problem {
  const { className } = match.expectation;
  const { from = '', to = '' } = moves.toSorted((a, b) => b.tensors.length - a.tensors.length)[0] ?? {};
  const tensors = moves.flatMap((move) => move.tensors);
  const place = (prefix: string): string => (prefix ? `under "${shorten(prefix, 80)}"` : 'at the top level');
  const misplaced = `${count(tensors.length, 'tensor is', 'tensors are')} ${place(from)}, but ${className} looks ${place(to)}, so the loader leaves those weights random`;
  const towers = unused.filter(({ name }) => isTowerName(name));
  if (!towers.length || !/language|text|llm/.test(from) || match.expectation.fields.entry?.sections) {
    return {
      subject: 'prefix',
      message: misplaced,
      help: 'rename the tensors, or save the inner model and not what wraps it',
      tensors,
    };
  }
  const type = typeOf(config);
  const [whole] = catalogue
    .search([`"${type}"`, '"text_config"'])
    .filter(({ sections }) => sections?.text_config?.type === type)
    .sort((a, b) => Number(type.startsWith(b.type)) - Number(type.startsWith(a.type)));
  return {
    subject: 'prefix',
    message: `model_type is ${type}, a text model, but the weights are a multimodal one's: ${misplaced}`,
    help: `restore the whole model's config${whole && type.startsWith(whole.type) ? ` (model_type "${whole.type}")` : ''}, or save the language model alone`,
    at: { file: config.path, key: ['model_type'] },
    tensors,
    explains: [{ about: 'unexpected', tensors: unused.flatMap((fault) => fault.tensors) }],
  };
}

/** Several kinds of tensor are missing, several unused and several misshapen: no one slip does that. */
const differsThroughout = ({ losses, unused, mismatches }: CatalogueDiff): boolean =>
  [losses, unused, mismatches].every(
    (faults) => new Set(faults.flatMap(({ tensors }) => tensors.map(templateOf))).size >= MIN_KINDS,
  );

/** Tensors are missing and others are unused, and the likely reason is that they are another architecture's. */
function* familyProblems(catalogueDiff: CatalogueDiff, config: Config): Iterable<Problem> {
  const { match, losses, gaps, unused } = catalogueDiff;
  const [first] = unused;
  const lost = [...losses, ...gaps];
  if (!first || !lost.some(({ isCertain }) => isCertain)) return;
  const { className, expectedTensors } = match.expectation;
  const [tensors, { cause }] = [unused.flatMap((fault) => fault.tensors), first];
  if (cause?.code === 'type') {
    yield {
      subject: 'names',
      message: `${causeText(config, cause)}: ${className} leaves ${count(tensors.length, 'tensor')} unused, and fills ${count(match.missing.length, 'other')} with random weights`,
      help: causeAdvice(config, cause),
      at: causeLine(config, cause),
      tensors,
      explains: ALL_DIFFERENCES,
    };
  } else if (
    !cause &&
    match.missing.length * 2 > expectedTensors.size &&
    match.unused.length * 2 > match.placements.length
  ) {
    const example = (unused.find(({ name }) => /\.\d+\./.test(name)) ?? first).name;
    yield {
      subject: 'names',
      message: `model_type is ${typeOf(config)}, but most tensors are not those of ${className}, so the loader leaves the model random; the names are like ${shorten(example, 120)}`,
      help: 'convert the names to those of the library, or correct model_type and architectures',
      at: typeLine(config),
      tensors,
      explains: ALL_DIFFERENCES,
    };
  } else if (differsThroughout(catalogueDiff)) {
    const missing = lost.flatMap((fault) => fault.tensors);
    yield {
      subject: 'names',
      message: `model_type is ${typeOf(config)}, but the tensors are not those of ${className}, so loading fails: it lacks ${nameList(missing, 1)}, has no place for ${nameList(tensors, 1)}, and gives other shapes to ${count(catalogueDiff.mismatches.length, 'tensor')}`,
      help: 'restore the config.json that was saved with these weights',
      at: typeLine(config),
      tensors: [...tensors, ...missing, ...catalogueDiff.mismatches.flatMap((fault) => fault.tensors)],
      explains: ALL_DIFFERENCES,
    };
  }
}

function* bareBackbone({ match: { placements, expectation } }: CatalogueDiff): Iterable<Problem> {
  const bare = sumOf(placements, ({ stored, expectedTensor, destination }) =>
    Number(destination.prefix === 'added' && expectedTensor?.name === expectation.prefix + stored.name),
  );
  const head = placements.find(
    ({ expectedTensor, stored }) => expectedTensor?.name === 'lm_head.weight' && stored.name === expectedTensor.name,
  );
  if (!head || bare * 2 < placements.length || expectation.fields.entry?.sections) return;
  yield {
    subject: 'bare',
    failsIn4: true,
    severity: 'warning',
    message: `the backbone has no "${expectation.prefix}" prefix, yet lm_head is stored; transformers 4.57 refuses that, and 5 loads it`,
    help: `put "${expectation.prefix}" before every name but the head's`,
    tensors: [head.stored.name],
  };
}

function* wrappedClassProblems({ model }: Comparison, config: Config): Iterable<Problem> {
  const className = 'entry' in model && wrappedClass(model, config);
  if (!className) return;
  yield {
    subject: 'architectures',
    severity: 'warning',
    message: `architectures names ${shorten(architectureOf(config) ?? '', 80)}, a training wrapper around ${className}; the auto classes load it, but tools that go by that name, such as vLLM, refuse it`,
    help: `set architectures to ["${className}"]`,
    at: { file: config.path, key: ['architectures'] },
  };
}

export const misnamedTensorsCheck = legacyCheck({
  rule: misnamedTensors,
  needs: ['tensors'],
  asks: { comparison: comparisonOf, catalogue: catalogueOf },
  *check(facts) {
    const { comparison, config, catalogue } = facts;
    if (!comparison) return;
    const { wrappers, catalogueDiff } = comparison;
    for (const wrapper of wrappers) yield wrapperProblem(wrapper, facts);
    if (config) yield* wrappedClassProblems(comparison, config);
    if (!config || !catalogueDiff) return;
    if (catalogueDiff.moves.length) yield moveProblem(catalogueDiff, config, catalogue);
    yield* familyProblems(catalogueDiff, config);
    yield* bareBackbone(catalogueDiff);
  },
});
