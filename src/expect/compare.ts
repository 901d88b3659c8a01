import type { Fact } from '../folder/inquiry.js';
import type { Parameter } from '../tensors/model.js';
import { isInTower } from './allowances.js';
import { byCatalogue, type Verdict } from './by-catalogue.js';
import type { Basis, Faults, Loss } from './comparison.js';
import { destinations, storedShape } from './conversions.js';
import { expectationOf, isUnknown } from './expectation.js';
import type { Match } from './match.js';
import { catalogueOf, type Model, modelOf, type UnknownModel } from './model-class.js';
import { type SiblingFaults, siblingFaults } from './siblings/faults.js';
import { type Wrapped, wrappersIn } from './wrappers.js';

/** All that is wrong with a checkpoint's tensors. */
export interface Comparison extends SiblingFaults {
  readonly basis: Basis;
  readonly model: Model | UnknownModel;
  /** Unless the basis is `siblings`. */
  readonly verdict?: Verdict;
  readonly wrappers: readonly Wrapped[];
}

/** The modules and tensors of which the catalogue cannot say whether they should be there. */
export const openNames = ({ expectation: { unknown, slots } }: Pick<Match, 'expectation'>): string[] => [
  ...unknown,
  ...[...slots.values()].filter(({ isOptional }) => isOptional).map(({ name }) => name),
];

/** The stored parameters of which the catalogue does not know every dimension. */
export function openShapes({ placements, unjudged }: Match): Parameter[] {
  const isOpen = placements.filter(
    ({ slot, destination }) =>
      slot && !slot.isOptional && !storedShape(slot, destination.rule).shape?.every(({ value }) => value !== undefined),
  );
  return [...isOpen, ...unjudged].flatMap(({ stored }) => stored.parameters);
}

/** The parameters that the language model surely has. */
export function languageParameters(comparison?: Comparison): Set<Parameter> {
  const placements = comparison?.verdict?.match.placements ?? [];
  return new Set(placements.flatMap(({ slot, stored }) => (slot && !isInTower(slot) ? stored.parameters : [])));
}

/** The losses in layers, with any others that the same field causes. The rest are components. */
export function layerLosses({ gaps, losses }: Faults): Loss[] {
  const causes = new Set([...gaps, ...losses.filter(({ isInLayer }) => isInLayer)].map(({ cause }) => cause));
  return losses.filter(({ isInLayer, cause }) => isInLayer || (cause?.code === 'field' && causes.has(cause)));
}

/** The catalogue's faults, and the siblings' where the catalogue has no say. */
function combined(verdict: Verdict, siblings: Faults): Faults {
  const { match, mend } = verdict;
  const destinationOf = destinations(match.expectation);
  const isOpen = ({ tensors: [name = ''] }: { tensors: readonly string[] }, ending = ''): boolean => {
    const [built = ''] = destinationOf(mend(name + ending)).names;
    return match.expectation.slots.get(built)?.isOptional ?? isUnknown(match.expectation, built);
  };
  const shapeless = new Set(siblings.misfits.length ? openShapes(match) : []);
  for (const { parameter } of verdict.misfits) shapeless.delete(parameter);
  const gapless = new Set(verdict.gaps.map(({ prefix }) => prefix));
  return {
    gaps: [...verdict.gaps, ...siblings.gaps.filter((gap) => !gapless.has(gap.prefix) && isOpen(gap, '.weight'))],
    surplus: [...verdict.surplus, ...siblings.surplus.filter((surplus) => isOpen(surplus, '.weight'))],
    losses: [...verdict.losses, ...siblings.losses.filter((loss) => isOpen(loss))],
    misfits: [...verdict.misfits, ...siblings.misfits.filter(({ parameter }) => shapeless.has(parameter))],
    unused: verdict.unused,
  };
}

/** A model may have a module by a wrapper's name. */
function withoutGenuine(wrappers: readonly Wrapped[], { placements }: Match): Wrapped[] {
  const asStored = wrappers.length
    ? placements.filter(({ slot, isMended, destination }) => slot && !isMended && destination.prefix !== 'stripped')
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
  const verdict =
    config && 'entry' in model ? byCatalogue({ ...facts, config, tensors }, model, await ask(catalogueOf)) : undefined;
  if (!verdict?.match.expectation.slots.size) {
    return {
      ...siblingFaults(facts, tensors),
      basis: 'siblings',
      model: verdict ? { unknown: 'settings' } : model,
      wrappers,
    };
  }
  const basis = openNames(verdict.match).length ? 'mixed' : 'catalogue';
  const siblings =
    basis === 'mixed' || (headers && openShapes(verdict.match).length) ? siblingFaults(facts, tensors) : undefined;
  const faults = siblings ? combined(verdict, siblings) : verdict;
  return {
    ...faults,
    limits: siblings?.limits ?? [],
    basis,
    model,
    verdict,
    wrappers: withoutGenuine(wrappers, verdict.match),
  };
};

/** A single file behind a pointer has no names, and is judged by the size that the catalogue gives. */
export const basisOf: Fact<Basis | undefined> = async ({ facts: { checkpoint, files }, ask }) => {
  if (checkpoint.format === 'none' || checkpoint.format === 'gguf') return undefined;
  const [comparison, model] = [await ask(comparisonOf), await ask(modelOf)];
  if (comparison || checkpoint.form !== 'single' || !files.shards[0]?.size || 'unknown' in model)
    return comparison?.basis;
  const expectation = expectationOf(model.classes[0] ?? '', model.fields);
  return expectation.slots.size ? (openNames({ expectation }).length ? 'mixed' : 'catalogue') : undefined;
};
