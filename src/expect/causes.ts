import type { Catalogue } from '../data/catalogue.js';
import type { Entry } from '../data/entry.js';
import { type Fields, fieldsOf, type Setting } from '../data/fields.js';
import { asObject, isObject, type JsonObject, type JsonPath } from '../formats/json/json.js';
import { outermost } from '../tensors/parameters.js';
import { groupBy, maxBy, product, sumOf, unique } from '../util/collections.js';
import { modelName } from './allowances.js';
import type { Cause, FieldCause } from './comparison.js';
import {
  blocksIn,
  type Expectation,
  expectationOf,
  type Loop,
  MAX_BLOCKS,
  type Quantity,
  quantityOf,
} from './expectation.js';
import { differencesOf, type Inventory, type Match, match, type Stored } from './match.js';
import { counterparts, type Model } from './model-class.js';
import { isSettled, type Step, settledType } from './settled.js';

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

/** A number on which the config and the tensors disagree. */
interface Clue {
  readonly quantity: Quantity;
  readonly actual: number;
}

const MAX_CLUES = 8;
/** @limit Values that are tried for each of three config fields, in search of the cause of a mismatch. */
const MAX_TRIALS = 40;
const MAX_CAUSES = 3;
const MAX_KINDS = 4;
const LONGEST_LIST = 16;
/** A dozen types have its tensors, and compute something else with them. */
const MAX_COPIED = 'llama';

/** The fields that a quantity comes from, nearest first. */
export function settingsBehind(quantity: Quantity): Setting[] {
  const read: Setting[] = [];
  quantityOf(quantity.formula, quantity, read);
  for (const { sources = [] } of read) read.push(...sources.filter((source) => !read.includes(source)));
  return [...groupBy(read, ({ key }) => String(key)).values()].map(([first]) => first);
}

function patched(config: JsonObject, [name = '', ...rest]: JsonPath, value: unknown): JsonObject {
  return { ...config, [name]: rest.length ? patched(asObject(config[name]) ?? {}, rest, value) : value };
}

/** One more than the highest number that is stored of each of the model's stacks. */
function storedLengths({ expectation, placements }: Match): Map<Loop, number> {
  const lengths = new Map<Loop, number>();
  for (const placement of placements) {
    for (const { loop, number } of blocksIn(expectation, modelName(placement)))
      lengths.set(loop, Math.max(lengths.get(loop) ?? 0, number + 1));
  }
  return lengths;
}

function cluesOf(found: Match): Clue[] {
  const sizes = found.mismatched.flatMap(({ actual: { shape, elements }, expected, wrongAxes }) => {
    if (elements === undefined) return wrongAxes.map((axis) => ({ quantity: expected[axis], actual: shape?.[axis] }));
    const ratio = elements / product(expected.map(({ value = 0 }) => value));
    return expected.map((quantity) => ({ quantity, actual: (quantity.value ?? 0) * ratio }));
  });
  const pieces = found.incomplete.map(({ count, pieces }) => ({
    quantity: count,
    actual: pieces[0]?.stored.parameters.length,
  }));
  const lengths = [...storedLengths(found)].map(([loop, actual]) => ({ quantity: loop.count, actual }));
  const clues = [...pieces, ...lengths, ...sizes].filter((clue): clue is Clue =>
    Boolean(clue.actual && clue.quantity?.value !== undefined && clue.quantity.value !== clue.actual),
  );
  const distinct = groupBy(clues, ({ quantity, actual }) => `${quantity.fields.key} ${quantity.formula} ${actual}`);
  return [...distinct.values()].map(([first]) => first).slice(0, MAX_CLUES);
}

/** Values of a config field that could give the stored size, if that is proportional to it or its square, or offset. */
function candidateValues(value: unknown, clue: Clue, others: readonly number[]): unknown[] {
  const {
    quantity: { value: expected = 0 },
    actual,
  } = clue;
  if (typeof value === 'boolean') return [!value];
  if (Array.isArray(value))
    return value
      .slice(0, LONGEST_LIST)
      .flatMap((item, i) =>
        typeof item === 'number'
          ? candidateValues(item, clue, others).map((candidate) => value.with(i, candidate))
          : [],
      );
  // A map of labels counts them.
  if (isObject(value))
    return actual <= 100_000 ? [Object.fromEntries(Array.from({ length: actual }, (_, i) => [i, `LABEL_${i}`]))] : [];
  const [ratio, change] = [actual / expected, actual - expected];
  const numbers =
    typeof value === 'number'
      ? [
          value * ratio,
          value / ratio,
          value * Math.sqrt(ratio),
          value / Math.sqrt(ratio),
          ...[1, -1, 2, ...others].map((step) => value + change / step),
          ...others.map((other) => other * actual),
        ]
      : others.map((other) => actual / other);
  return unique([...numbers, actual].map((number) => Number(number.toFixed(9)))).filter(
    (number) => Number.isInteger(number) && number > 0,
  );
}

function* changesFor(found: Match, { model, config, catalogue }: Experiment): Iterable<FieldCause> {
  for (const clue of cluesOf(found)) {
    const { quantity, actual } = clue;
    // Where there is a map of labels, it is that which a person would edit.
    const settings = settingsBehind(quantity).sort((a, b) => Number(isObject(b.stated)) - Number(isObject(a.stated)));
    const others = settings.flatMap(({ value }) => (typeof value === 'number' ? value : []));
    for (const setting of settings) {
      const gives = (value: unknown): number | undefined => {
        const whole = fieldsOf(model.entry, patched(config, setting.key, value), catalogue);
        const fields = quantity.fields.key.length ? whole.section(quantity.fields.key.join('.')) : whole;
        return fields && quantityOf(quantity.formula, { ...quantity, fields }).value;
      };
      const wanted = candidateValues(setting.value, clue, others).find((candidate) => gives(candidate) === actual);
      if (wanted === undefined) continue;
      // A model may work out an absent field for itself, so that no config holds the value.
      const implied = (Number(wanted) * (quantity.value ?? 0)) / actual;
      const isImplied = setting.value === null && Number.isInteger(implied) && gives(implied) === quantity.value;
      yield { code: 'field', setting: isImplied ? { ...setting, value: implied } : setting, wanted };
    }
  }
  if (!found.missing.length && !found.unexpected.length) return;
  const switches = unique([...found.expectation.switches].flatMap((setting) => [setting, ...(setting.sources ?? [])]));
  for (const setting of switches) {
    if (typeof setting.value === 'boolean') yield { code: 'field', setting, wanted: !setting.value };
  }
  // A list with the kind of each layer.
  const layers = new Set(differencesOf(found).map((difference) => Number(/\.(\d+)\./.exec(difference)?.[1])));
  for (const setting of switches) {
    const items: unknown[] = Array.isArray(setting.value) ? setting.value : [];
    const kinds = unique(items);
    for (let turn = 1; turn < Math.min(kinds.length, MAX_KINDS); turn++) {
      const wanted = items.map((item, i) =>
        layers.has(i) ? kinds[(kinds.indexOf(item) + turn) % kinds.length] : item,
      );
      yield { code: 'field', setting, wanted };
    }
  }
  // A threshold, such as the number of dense layers.
  const numbers = [...layers].filter(Number.isInteger).slice(0, MAX_BLOCKS);
  for (const setting of found.missing.length && found.unexpected.length ? switches : []) {
    const { value } = setting;
    if (typeof value !== 'number' || !numbers.length) continue;
    for (const wanted of [Math.min(...numbers), Math.max(...numbers) + 1, value - 1, value + 1])
      if (wanted >= 0 && wanted !== value) yield { code: 'field', setting, wanted };
  }
}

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
    for (const change of changesFor(found, { ...experiment, config })) {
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

/** Whether the first layer alone rules a class out, which is much quicker than comparing them all. */
function failsAtOnce(expectation: Expectation, inventory: Inventory): boolean {
  const { missing, mismatched, unchecked } = match(expectation, inventory);
  return missing.length + mismatched.length + unchecked.length > 0;
}

/** A config keeps the fields of the type that wrote it, saving leaves tied copies out, and common types have most heads. */
function likelihoodOf(
  { type, defaults, derived, auto = {} }: Entry,
  { expectation, placements }: Match,
  config: JsonObject,
): number {
  const fields = sumOf(Object.keys({ ...defaults, ...derived }), (field) =>
    Number(field in config && !field.endsWith('_token_id')),
  );
  const tied = placements.filter(({ expectedTensor }) => expectedTensor && expectation.ties.has(expectedTensor.name));
  return fields + Object.keys(auto).length + (type === MAX_COPIED ? 3 : 0) - (tied.length > 1 ? 3 : 0);
}

/** The other model types that take these tensors as they are, under the same config. The likeliest comes first. */
export function typeCause(
  first: Match,
  { model, config, catalogue, inventory, compare }: Experiment,
): Cause | undefined {
  const { className } = first.expectation;
  const stored = inventory.stored.flatMap(({ name, parameters: [one] }): Stored[] => {
    const { number, stack } = outermost(one.block);
    return number === 0 || (stack?.blocks.length ?? 0) < 4 ? [{ name, parameters: [one] }] : [];
  });
  const modules = unique(stored.flatMap(({ name }) => /([A-Za-z]\w*)\.weight$/.exec(name)?.[1] ?? []));
  const fits = (modules.length > 2 ? catalogue.search(modules) : []).flatMap((entry) => {
    const [name] = counterparts(className, model.entry, entry);
    if (!name || entry === model.entry) return [];
    const fields = fieldsOf(entry, config, catalogue);
    if (failsAtOnce(expectationOf(name, fields, 1), { ...inventory, stored })) return [];
    const found = compare(name, fields);
    if (differencesOf(found).length || found.unchecked.length) return [];
    return [{ entry, type: entry.type, className: name, likelihood: likelihoodOf(entry, found, config) }];
  });
  if (!fits.length) return undefined;
  const settled = settledType(
    fits.map(({ entry }) => entry),
    first,
    model,
    config,
    catalogue,
  );
  const rank = ({ entry, likelihood }: (typeof fits)[number]): number => (entry === settled ? Infinity : likelihood);
  fits.sort((a, b) => rank(b) - rank(a) || a.type.length - b.type.length);
  return { code: 'type', fits, isSettled: Boolean(settled) };
}
