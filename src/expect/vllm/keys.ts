// What vLLM does with the stored tensors. The catalogue says which a model has, and vLLM's data where it differs.
import type { Catalogue } from '../../data/catalogue.js';
import type { Extra, VllmClass } from '../../data/vllm.js';
import type { Fact } from '../../facts/context.js';
import type { Config } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { templateOf, tensorsOf, withoutWeight } from '../../tensors/parameters.js';
import { LANGUAGE_HEAD } from '../../tensors/roles.js';
import { getOrInsert } from '../../util/collections.js';
import { isWithin, pathsTo } from '../../util/dotted.js';
import { blockBeyond, modelName } from '../allowances.js';
import { savedNames } from '../conversions.js';
import type { Expectation, Numbered } from '../expectation.js';
import { type Match, match, type Placement, type Stored, storedIn } from '../match.js';
import { catalogueOf } from '../model-class.js';
import { expectationFor, extraOf } from './expected.js';
import { fusedName, renamed } from './renames.js';
import type { Served } from './served.js';

export interface UnexpectedKey {
  readonly stored: Stored;
  /** `spelling`: transformers loads it under that name. */
  readonly kind: Extra | 'spelling';
  /** The block that it lies in, if that is past those that the model has. */
  readonly beyond?: Numbered;
}

export interface Keys {
  readonly match: Match;
  /** `architectures` names a class of another family than `model_type`. */
  readonly isOtherFamily: boolean;
  /** The catalogue knows the config for sure. */
  readonly isSure: boolean;
  /** Those on which loading stops. */
  readonly refused: readonly UnexpectedKey[];
  /** Biases that it leaves out in silence. */
  readonly dropped: readonly Stored[];
  /** Whether it does without a tensor or module that transformers misses, or finds it under another name. */
  doesWithout(name: string): boolean;
}

/** Of the model's tensors, the names that vLLM gives to those that it loads. */
function placesIn(expectation: Expectation, vllmClass: VllmClass): Set<string | undefined> {
  const saved = savedNames(expectation);
  const distinct = new Map([...expectation.expectedTensors.keys()].map((name) => [templateOf(name), name]));
  const refuses = new Set(vllmClass.refuses);
  const names = [...distinct.values()].flatMap((name) => [name, ...saved(name)]).map(templateOf);
  return new Set(names.filter((name) => !isWithin(refuses, name)).map((name) => renamed(name, vllmClass)));
}

/** An expectation is made for one set of tensors. */
const matches = new WeakMap<Expectation, Match>();

function keysOf(
  served: Served,
  config: Config,
  tensors: Tensors,
  catalogue: Catalogue,
  hasAllHeaders: boolean,
  built?: Map<string, Expectation>,
): Keys | undefined {
  const { vllmClass, isAdapted, isPooling, skipsHead = false } = served;
  const found = vllmClass?.learnt && expectationFor(served, config, tensors, catalogue, built);
  if (!found) return undefined;
  const { expectation, ...trust } = found;
  const matched = getOrInsert(matches, expectation, () =>
    match(expectation, {
      stored: storedIn(tensors),
      normalize: (name) => name,
      isComparable: () => false,
    }),
  );
  const [refuses, drops] = [new Set(vllmClass.refuses), new Set(vllmClass.drops)];
  // A fused layer takes a bias wherever its pieces have one.
  const taken = vllmClass.takes?.flatMap((name) => [name, name.replace(/\.weight$/, '.bias')]);
  const takes = new Set(taken?.map((name) => renamed(name, vllmClass)));
  const [places, unchecked] = [placesIn(expectation, vllmClass), new Set(matched.unchecked)];
  const isHead = (name: string): boolean => skipsHead && pathsTo(name).some((path) => LANGUAGE_HEAD.test(path));
  const isRefused = (name: string): boolean =>
    isWithin(refuses, name) && (!isAdapted || isWithin(refuses, expectation.prefix + name));
  const isDoubled = tensors.series.some(({ template }) => template.startsWith(expectation.prefix.repeat(2)));

  function kindOf(placement: Placement): UnexpectedKey['kind'] | undefined {
    const { stored, expectedTensor, destination } = placement;
    const template = templateOf(stored.name);
    const name = renamed(template, vllmClass as VllmClass);
    if (name === undefined || isHead(template)) return undefined;
    if (isRefused(template)) return 'spelling';
    // transformers strips a spare prefix of the base model.
    if (isDoubled && destination.prefix === 'stripped' && !isPooling && !places.has(name)) return 'spelling';
    if (expectedTensor || unchecked.has(placement)) return undefined;
    const extra = extraOf(placement, expectation, config, tensors);
    const isTaken = takes.has(name) || places.has(name);
    return isTaken && extra !== 'nextn' && extra !== 'next-layer' ? undefined : extra;
  }

  const unexpected = matched.placements.flatMap((placement) => {
    // It goes by the files, not by the index.
    const isStored = !hasAllHeaders || tensorsOf(placement.stored.parameters[0]).some(({ storedIn }) => storedIn);
    const kind = isStored && kindOf(placement);
    return kind ? { stored: placement.stored, kind, beyond: blockBeyond(expectation, modelName(placement)) } : [];
  });
  const isForgiven = ({ kind }: UnexpectedKey): boolean => kind !== 'spelling' && !!vllmClass.forgives?.includes(kind);
  const ignores = (field: RegExp, stated: boolean): boolean =>
    Object.entries(vllmClass.fixed ?? {}).some(
      ([path, outcomes]) =>
        field.test(path) &&
        expectation.fields.setting(path).value === stated &&
        outcomes.some(([value]) => value === stated),
    );
  const [hasNoBias, alwaysTies] = [ignores(/bias/, true), ignores(/tie_word_embeddings$/, false)];
  let filled: Set<string> | undefined;
  return {
    ...trust,
    match: matched,
    refused: unexpected.filter((key) => !isForgiven(key)),
    dropped: unexpected.flatMap((key) => (key.kind === 'bias' && isForgiven(key) ? key.stored : [])),
    doesWithout(stored) {
      filled ??= new Set(
        matched.placements.flatMap((one) => (one.expectedTensor ? [] : (renamed(one.stored.name, vllmClass) ?? []))),
      );
      const name = renamed(stored, vllmClass);
      if (name === undefined || isHead(stored) || isWithin(drops, templateOf(stored))) return true;
      if (name.endsWith('.bias') ? hasNoBias : alwaysTies && LANGUAGE_HEAD.test(withoutWeight(name))) return true;
      const fused = fusedName(name, vllmClass) ?? '';
      return filled.has(name) || (takes.has(templateOf(fused)) && filled.has(fused));
    },
  };
}

/** Undefined where the names are not known, or the class was not learnt. `tensors` are the checkpoint's by default. */
export const vllmKeys: Fact<(served: Served, tensors?: Tensors) => Keys | undefined> = async ({ facts, ask }) => {
  const catalogue = await ask(catalogueOf);
  const known = new Map<Served, Keys | undefined>();
  const built = new Map<string, Expectation>();
  return (served, tensors) => {
    const compare = (stored?: Tensors, shared?: typeof built) =>
      facts.config &&
      stored &&
      keysOf(served, facts.config, stored, catalogue, facts.headers?.length === facts.files.shards.length, shared);
    return tensors ? compare(tensors) : getOrInsert(known, served, () => compare(facts.tensors, built));
  };
};
