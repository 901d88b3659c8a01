import type { Catalogue } from '../data/catalogue.js';
import { type Fields, fieldsOf } from '../data/fields.js';
import type { JsonObject } from '../formats/json/json.js';
import { maxBy } from '../util/collections.js';
import type { Cause, FieldCause } from './comparison.js';
import { changesFor, patched } from './field-changes.js';
import { differencesOf, type Inventory, type Match } from './match.js';
import type { Model } from './model-class.js';
import { isSettled, type Step } from './settled.js';

// A cause is found by experiment: change the config, compare again, and see which differences go.

export interface Experiment {
  readonly model: Model;
  readonly config: JsonObject;
  readonly catalogue: Catalogue;
  readonly inventory: Inventory;
  /** The comparison as the report would have it, under another class or config. */
  compare(className: string, fields: Fields): Match;
}

/** The cause of each difference that has one, by its value in `differencesOf`. */
export type Causes = ReadonlyMap<string, Cause>;

/** @limit Values that are tried for each of three config fields, in search of the cause of a mismatch. */
const MAX_TRIALS = 40;
const MAX_CAUSES = 3;

/** The differences that are gone from `after`, unless it has new ones or merely knows less. */
function fixedBy(after: Match, before: Match): string[] {
  const [old, left] = [new Set(differencesOf(before)), new Set(differencesOf(after))];
  const placed = ({ placements }: Match): number => placements.filter(({ expectedTensor }) => expectedTensor).length;
  const knowsLess =
    after.unchecked.length > before.unchecked.length ||
    after.expectation.unknown.size > before.expectation.unknown.size ||
    placed(after) < placed(before);
  // Tying would put the head in the place of a missing embedding, which no trained model does.
  const isFakeTie = before.missing.some(
    ({ name }) => after.expectation.ties.get(name)?.[0] === name && !left.has(`missing ${name}`),
  );
  return knowsLess || isFakeTie || [...left].some((difference) => !old.has(difference))
    ? []
    : [...old].filter((difference) => !left.has(difference));
}

/** The fields whose change fixes differences and makes none. */
export function fieldCauses(first: Match, experiment: Experiment): Causes {
  const steps: Step[] = [];
  let { config } = experiment;
  let found = first;
  for (let round = 0; round < MAX_CAUSES && differencesOf(found).length; round++) {
    const tried = new Set<string>();
    const trials: { change: FieldCause; config: JsonObject; after: Match; fixed: string[] }[] = [];
    let cure: FieldCause | undefined;
    for (const change of changesFor(found, experiment.model.entry, config, experiment.catalogue)) {
      const id = JSON.stringify([change.setting.key, change.wanted]);
      // After a change that ends all differences, only its rivals matter.
      if (tried.has(id) || (cure && typeof cure.wanted !== typeof change.wanted)) continue;
      const changed = patched(config, change.setting.key, change.wanted);
      const after = experiment.compare(
        found.expectation.className,
        fieldsOf(experiment.model.entry, changed, experiment.catalogue),
      );
      const fixed = fixedBy(after, found);
      if (fixed.length) trials.push({ change, config: changed, after, fixed });
      if (fixed.length && !differencesOf(after).length) cure ??= change;
      if (tried.add(id).size >= MAX_TRIALS) break;
    }
    const best = maxBy(trials, ({ fixed }) => fixed.length);
    if (!best) break;
    const hasRival = trials.some(
      ({ change, fixed }) =>
        change !== best.change &&
        typeof change.wanted === typeof best.change.wanted &&
        String(fixed) === String(best.fixed),
    );
    steps.push({ ...best, hasRival });
    [config, found] = [best.config, best.after];
  }
  const isSure = experiment.model.trust !== 'doubtful';
  return new Map(
    steps.flatMap((step) => {
      const cause = { ...step.change, isSettled: isSure && isSettled(step, steps, found) };
      return step.fixed.map((difference) => [difference, cause] as const);
    }),
  );
}
