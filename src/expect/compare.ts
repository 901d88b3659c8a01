import type { Setting } from '../data/fields.js';
import type { Fact } from '../facts/context.js';
import type { Parameter } from '../tensors/model.js';
import { isInTower } from './allowances.js';
import { byCatalogue, type CatalogueDiff } from './by-catalogue.js';
import type { Basis, Differences, Gap, MissingKey } from './comparison.js';
import { destinations, storedShape } from './conversions.js';
import { type Expectation, expectationOf, isUnknown, type Loop } from './expectation.js';
import { settingsBehind } from './field-changes.js';
import type { Match } from './match.js';
import { catalogueOf, type Model, modelOf, type UnknownModel } from './model-class.js';
import { type SiblingDifferences, siblingDifferences } from './siblings/differences.js';
import { type Wrapped, wrappersIn } from './wrappers.js';

/** All that is wrong with a checkpoint's tensors. */
export interface Comparison extends SiblingDifferences {
  readonly basis: Basis;
  readonly model: Model | UnknownModel;
  /** Unless the basis is `siblings`. */
  readonly catalogueDiff?: CatalogueDiff;
  readonly wrappers: readonly Wrapped[];
}

/** The modules and tensors of which the catalogue cannot say whether they should be there. */
export const openNames = ({ expectation: { unknown, expectedTensors } }: Pick<Match, 'expectation'>): string[] => [
  ...unknown,
  ...[...expectedTensors.values()].filter(({ isOptional }) => isOptional).map(({ name }) => name),
];

/** The stored parameters of which the catalogue does not know every dimension. */
export function openShapes({ placements, unchecked }: Match): Parameter[] {
  const isOpen = placements.filter(
    ({ expectedTensor, destination }) =>
      expectedTensor &&
      !expectedTensor.isOptional &&
      !storedShape(expectedTensor, destination.rule).shape?.every(({ value }) => value !== undefined),
  );
  return [...isOpen, ...unchecked].flatMap(({ stored }) => stored.parameters);
}

/** The plain parameters that the language model surely has. */
export function languageParameters(comparison?: Comparison): Set<Parameter> {
  const placements = comparison?.catalogueDiff?.match.placements ?? [];
  return new Set(
    placements.flatMap(({ expectedTensor, stored }) =>
      expectedTensor && !isInTower(expectedTensor) ? stored.parameters.filter(({ scheme }) => !scheme) : [],
    ),
  );
}

/** The missing keys in layers, with any others that the same field causes. The rest are components. */
export function missingInLayers({ gaps, missingKeys }: Differences): MissingKey[] {
  const causes = new Set([...gaps, ...missingKeys.filter(({ isInLayer }) => isInLayer)].map(({ cause }) => cause));
  return missingKeys.filter(({ isInLayer, cause }) => isInLayer || (cause?.code === 'field' && causes.has(cause)));
}

/** The fallback guesses which config field counts these layers. Reject the guess if the catalogue uses another. */
function isLayerCountField({ fields, loops, prefix }: Expectation, { key }: Setting, block: string): boolean {
  const section = key.length > 1 ? fields.section(key.slice(0, -1).join('.')) : fields;
  const isItsLoop = (loop: Loop): boolean =>
    block.includes(loop.prefix.replace(prefix, '')) &&
    settingsBehind(loop.count).some((setting) => String(setting.key) === String(key));
  return !section?.entry?.classes || [...loops.values()].some(isItsLoop);
}

/** The catalogue's differences, and the siblings' where the catalogue does not cover the model. */
function combined(catalogueDiff: CatalogueDiff, siblings: Differences): Differences {
  const { match, normalize } = catalogueDiff;
  const destinationOf = destinations(match.expectation);
  const builtName = ([name = '']: readonly string[], ending = ''): string =>
    destinationOf(normalize(name + ending)).names[0] ?? '';
  const isOpen = (built: string): boolean =>
    match.expectation.expectedTensors.get(built)?.isOptional ?? isUnknown(match.expectation, built);
  const isOpenStack = ({ tensors, counter, isInner }: Pick<Gap, 'tensors' | 'counter'> & Partial<Gap>): boolean => {
    const built = builtName(tensors, '.weight');
    return isOpen(built) && (isInner || !counter || isLayerCountField(match.expectation, counter, built));
  };
  function ifOpen(missingKey: MissingKey): MissingKey | [] {
    // The stages of a backbone differ in depth by design.
    if (!missingKey.isCertain && /\.\d+\.blocks\.\d+$/.test(missingKey.name)) return [];
    const built = builtName(missingKey.tensors);
    // A row is optional because builds showed that it comes and goes, so its siblings prove nothing.
    return isOpen(built)
      ? { ...missingKey, isCertain: missingKey.isCertain && !match.expectation.expectedTensors.has(built) }
      : [];
  }
  const shapeless = new Set(siblings.mismatches.length ? openShapes(match) : []);
  for (const { parameter } of catalogueDiff.mismatches) shapeless.delete(parameter);
  const gapless = new Set(catalogueDiff.gaps.map(({ prefix }) => prefix));
  return {
    gaps: [...catalogueDiff.gaps, ...siblings.gaps.filter((gap) => !gapless.has(gap.prefix) && isOpenStack(gap))],
    surplus: [...catalogueDiff.surplus, ...siblings.surplus.filter(isOpenStack)],
    missingKeys: [...catalogueDiff.missingKeys, ...siblings.missingKeys.flatMap(ifOpen)],
    mismatches: [
      ...catalogueDiff.mismatches,
      ...siblings.mismatches.filter(({ parameter }) => shapeless.has(parameter)),
    ],
    unexpected: catalogueDiff.unexpected,
  };
}

/** A model may have a module by a wrapper's name. */
function withoutGenuine(wrappers: readonly Wrapped[], { placements }: Match): Wrapped[] {
  const asStored = wrappers.length
    ? placements.filter(
        ({ expectedTensor, isNormalized, destination }) =>
          expectedTensor && !isNormalized && destination.prefix !== 'stripped',
      )
    : [];
  const genuine = new Set(asStored.map(({ stored }) => stored.parameters[0].series));
  return wrappers
    .map((wrapper) => ({ ...wrapper, series: wrapper.series.filter((series) => !genuine.has(series)) }))
    .filter(({ series }) => series.length);
}

/** Undefined if the tensors' names are unknown. */
export const comparisonOf: Fact<Comparison | undefined> = async ({ facts, ask }) => {
  const { config, tensors, headers } = facts;
  if (!tensors) return undefined;
  const model = await ask(modelOf);
  const wrappers = wrappersIn(facts);
  const catalogueDiff =
    config && 'entry' in model ? byCatalogue({ ...facts, config, tensors }, model, await ask(catalogueOf)) : undefined;
  if (!catalogueDiff?.match.expectation.expectedTensors.size) {
    return {
      ...siblingDifferences(facts, tensors),
      basis: 'siblings',
      model: catalogueDiff ? { unknown: 'settings' } : model,
      wrappers,
    };
  }
  const basis = openNames(catalogueDiff.match).length ? 'mixed' : 'catalogue';
  const siblings =
    basis === 'mixed' || (headers && openShapes(catalogueDiff.match).length)
      ? siblingDifferences(facts, tensors)
      : undefined;
  const differences = siblings ? combined(catalogueDiff, siblings) : catalogueDiff;
  return {
    ...differences,
    limits: siblings?.limits ?? [],
    basis,
    model,
    catalogueDiff,
    wrappers: withoutGenuine(wrappers, catalogueDiff.match),
  };
};

/** A single file behind a pointer has no names, and is checked by the size that the catalogue gives. */
export const basisOf: Fact<Basis | undefined> = async ({ facts: { checkpoint, files }, ask }) => {
  if (checkpoint.format === 'none' || checkpoint.format === 'gguf' || checkpoint.standalone) return undefined;
  const [comparison, model] = [await ask(comparisonOf), await ask(modelOf)];
  if (comparison || checkpoint.form !== 'single' || !files.shards[0]?.size || 'unknown' in model)
    return comparison?.basis;
  const expectation = expectationOf(model.classes[0] ?? '', model.fields);
  return expectation.expectedTensors.size ? (openNames({ expectation }).length ? 'mixed' : 'catalogue') : undefined;
};
