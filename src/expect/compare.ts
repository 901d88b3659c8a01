import type { Setting } from '../data/fields.js';
import type { Fact } from '../facts/context.js';
import type { Parameter } from '../tensors/model.js';
import { isInTower } from './allowances.js';
import { byCatalogue, type Verdict } from './by-catalogue.js';
import { settingsBehind } from './causes.js';
import type { Basis, Faults, Gap, Loss } from './comparison.js';
import { destinations, storedShape } from './conversions.js';
import { type Expectation, expectationOf, isUnknown, type Loop } from './expectation.js';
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

/** The plain parameters that the language model surely has. */
export function languageParameters(comparison?: Comparison): Set<Parameter> {
  const placements = comparison?.verdict?.match.placements ?? [];
  return new Set(
    placements.flatMap(({ slot, stored }) =>
      slot && !isInTower(slot) ? stored.parameters.filter(({ scheme }) => !scheme) : [],
    ),
  );
}

/** The losses in layers, with any others that the same field causes. The rest are components. */
export function layerLosses({ gaps, losses }: Faults): Loss[] {
  const causes = new Set([...gaps, ...losses.filter(({ isInLayer }) => isInLayer)].map(({ cause }) => cause));
  return losses.filter(({ isInLayer, cause }) => isInLayer || (cause?.code === 'field' && causes.has(cause)));
}

/** Siblings pair a stack with a depth by their names. Where the catalogue knows the section, it must agree. */
function mayCount({ fields, loops, prefix }: Expectation, { key }: Setting, block: string): boolean {
  const section = key.length > 1 ? fields.section(key.slice(0, -1).join('.')) : fields;
  const isItsLoop = (loop: Loop): boolean =>
    block.includes(loop.prefix.replace(prefix, '')) &&
    settingsBehind(loop.count).some((setting) => String(setting.key) === String(key));
  return !section?.entry?.classes || [...loops.values()].some(isItsLoop);
}

/** The catalogue's faults, and the siblings' where the catalogue has no say. */
function combined(verdict: Verdict, siblings: Faults): Faults {
  const { match, mend } = verdict;
  const destinationOf = destinations(match.expectation);
  const builtName = ([name = '']: readonly string[], ending = ''): string =>
    destinationOf(mend(name + ending)).names[0] ?? '';
  const isOpen = (built: string): boolean =>
    match.expectation.slots.get(built)?.isOptional ?? isUnknown(match.expectation, built);
  const isOpenStack = ({ tensors, counter, isInner }: Pick<Gap, 'tensors' | 'counter'> & Partial<Gap>): boolean => {
    const built = builtName(tensors, '.weight');
    return isOpen(built) && (isInner || !counter || mayCount(match.expectation, counter, built));
  };
  function openLoss(loss: Loss): Loss | [] {
    const built = builtName(loss.tensors);
    // A row is optional because builds showed that it comes and goes, so its siblings prove nothing.
    return isOpen(built) ? { ...loss, isCertain: loss.isCertain && !match.expectation.slots.has(built) } : [];
  }
  const shapeless = new Set(siblings.misfits.length ? openShapes(match) : []);
  for (const { parameter } of verdict.misfits) shapeless.delete(parameter);
  const gapless = new Set(verdict.gaps.map(({ prefix }) => prefix));
  return {
    gaps: [...verdict.gaps, ...siblings.gaps.filter((gap) => !gapless.has(gap.prefix) && isOpenStack(gap))],
    surplus: [...verdict.surplus, ...siblings.surplus.filter(isOpenStack)],
    losses: [...verdict.losses, ...siblings.losses.flatMap(openLoss)],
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
