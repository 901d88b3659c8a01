// The changes of one config field that are worth a trial, given how the tensors differ.
import type { Catalogue } from '../data/catalogue.js';
import type { Entry } from '../data/entry.js';
import { fieldsOf, type Setting } from '../data/fields.js';
import { asObject, isObject, type JsonObject, type JsonPath } from '../formats/json/json.js';
import { groupBy, product, unique } from '../util/collections.js';
import { modelName } from './allowances.js';
import type { FieldCause } from './comparison.js';
import { blocksIn, type Loop, MAX_BLOCKS, type Quantity, quantityOf } from './expectation.js';
import { differencesOf, type Match } from './match.js';

/** A number on which the config and the tensors disagree. */
interface Clue {
  readonly quantity: Quantity;
  readonly actual: number;
}

const MAX_CLUES = 8;
const MAX_KINDS = 4;
const LONGEST_LIST = 16;

/** The fields that a quantity comes from, nearest first. */
export function settingsBehind(quantity: Quantity): Setting[] {
  const read: Setting[] = [];
  quantityOf(quantity.formula, quantity, read);
  for (const { sources = [] } of read) read.push(...sources.filter((source) => !read.includes(source)));
  return [...groupBy(read, ({ key }) => String(key)).values()].map(([first]) => first);
}

export function patched(config: JsonObject, [name = '', ...rest]: JsonPath, value: unknown): JsonObject {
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

export function* changesFor(
  found: Match,
  entry: Entry,
  config: JsonObject,
  catalogue: Catalogue,
): Iterable<FieldCause> {
  for (const clue of cluesOf(found)) {
    const { quantity, actual } = clue;
    // Where there is a map of labels, it is that which a person would edit.
    const settings = settingsBehind(quantity).sort((a, b) => Number(isObject(b.stated)) - Number(isObject(a.stated)));
    const others = settings.flatMap(({ value }) => (typeof value === 'number' ? value : []));
    for (const setting of settings) {
      const gives = (value: unknown): number | undefined => {
        const whole = fieldsOf(entry, patched(config, setting.key, value), catalogue);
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
