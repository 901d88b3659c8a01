import { isDeepStrictEqual } from 'node:util';
import { asObject, isObject } from '../formats/json/json.js';
import { sumOf } from '../util/collections.js';
import { memberOf } from './entry.js';

// What Python makes of JSON values. `null` is None, and `undefined` is unknown: what Python would raise an error for.

/** A config may ask for a list of a billion layers. */
export const MAX_ITEMS = 4096;

type Operation = (...values: unknown[]) => unknown;

/** Python counts with flags. Anything else that is no number spoils the result. */
const numberOf = (value: unknown): number =>
  typeof value === 'number' || typeof value === 'boolean' ? Number(value) : Number.NaN;

const arithmetic =
  (work: (...numbers: number[]) => number): Operation =>
  (...values) => {
    const numbers = values.map(numberOf);
    const result = numbers.some(Number.isNaN) ? Number.NaN : work(...numbers);
    // Adding 0 turns -0 into 0.
    return Number.isFinite(result) ? result + 0 : undefined;
  };

const ordering =
  (holds: (a: number, b: number) => boolean): Operation =>
  (a, b) =>
    Number.isNaN(numberOf(a) + numberOf(b)) ? undefined : holds(numberOf(a), numberOf(b));

const ofList =
  (work: (items: unknown[], value: unknown) => unknown): Operation =>
  (items, value) =>
    Array.isArray(items) ? work(items, value) : undefined;

const sizeOf = (value: unknown): number | undefined =>
  Array.isArray(value) || typeof value === 'string'
    ? value.length
    : isObject(value)
      ? Object.keys(value).length
      : undefined;

export const truthOf = (value: unknown): boolean | undefined =>
  value === undefined ? undefined : Boolean(sizeOf(value) ?? value);

const isEqual = (a: unknown, b: unknown): boolean =>
  a === b || numberOf(a) === numberOf(b) || (typeof a === 'object' && isDeepStrictEqual(a, b));

function isIn(item: unknown, whole: unknown): boolean | undefined {
  if (Array.isArray(whole)) return whole.some((other) => isEqual(item, other));
  if (isObject(whole)) return typeof item === 'string' && Object.hasOwn(whole, item);
  return typeof whole === 'string' && typeof item === 'string' ? whole.includes(item) : undefined;
}

export const negation = (value: unknown): boolean | undefined => (value === undefined ? undefined : !truthOf(value));

function repeated(items: unknown[], times: unknown): unknown[] | undefined {
  const length = items.length * Math.max(numberOf(times), 0);
  return Number.isInteger(numberOf(times)) && length <= MAX_ITEMS
    ? Array.from({ length }, (_, i) => items[i % items.length])
    : undefined;
}

const add = arithmetic((a, b) => a + b);
const multiply = arithmetic((a, b) => a * b);

export const OPERATORS: Readonly<Record<string, Operation>> = {
  '+': (a, b) => (Array.isArray(a) && Array.isArray(b) ? [...a, ...b] : add(a, b)),
  '-': arithmetic((a, b) => a - b),
  '*': (a, b) => (Array.isArray(a) ? repeated(a, b) : Array.isArray(b) ? repeated(b, a) : multiply(a, b)),
  '/': arithmetic((a, b) => a / b),
  '//': arithmetic((a, b) => Math.floor(a / b)),
  '%': arithmetic((a, b) => a - b * Math.floor(a / b)),
  '**': arithmetic((a, b) => a ** b),
  '==': isEqual,
  '!=': (a, b) => !isEqual(a, b),
  '<': ordering((a, b) => a < b),
  '<=': ordering((a, b) => a <= b),
  '>': ordering((a, b) => a > b),
  '>=': ordering((a, b) => a >= b),
  in: isIn,
  'not in': (a, b) => negation(isIn(a, b)),
  is: (a, b) => a === b,
  'is not': (a, b) => a !== b,
};

export function itemOf(whole: unknown, index: unknown): unknown {
  if (isObject(whole)) return typeof index === 'string' ? memberOf(whole, index) : undefined;
  const isIndexed = Array.isArray(whole) || typeof whole === 'string';
  return isIndexed && Number.isInteger(numberOf(index)) ? whole.at(numberOf(index)) : undefined;
}

export function sliceOf(whole: unknown, ...bounds: unknown[]): unknown {
  const [start, end] = bounds.map((bound) => (bound === null ? undefined : numberOf(bound)));
  const isIndexed = Array.isArray(whole) || typeof whole === 'string';
  return isIndexed && Number.isInteger(start ?? 0) && Number.isInteger(end ?? 0) ? whole.slice(start, end) : undefined;
}

function extreme(pick: (a: number, b: number) => number, start: number): Operation {
  return (...values) => {
    const numbers = (values.length === 1 && Array.isArray(values[0]) ? values[0] : values).map(numberOf);
    const result = numbers.reduce((a, b) => pick(a, b), start);
    return Number.isFinite(result) ? result : undefined;
  };
}

export const FUNCTIONS: Readonly<Record<string, Operation>> = {
  int: arithmetic(Math.trunc),
  ceil: arithmetic(Math.ceil),
  floor: arithmetic(Math.floor),
  round: arithmetic((x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))),
  abs: arithmetic(Math.abs),
  sqrt: arithmetic(Math.sqrt),
  log2: arithmetic(Math.log2),
  len: sizeOf,
  sum: ofList((items) => add(sumOf(items, numberOf), 0)),
  any: ofList((items) => items.some(truthOf)),
  min: extreme(Math.min, Infinity),
  max: extreme(Math.max, -Infinity),
  count: ofList((items, value) => items.filter((item) => isEqual(item, value)).length),
  is_list: (value) => Array.isArray(value),
  override(layers, number, field, usual) {
    if (layers !== null && !isObject(layers)) return undefined;
    // Saving pads the keys with zeros.
    const [, layer] = Object.entries(layers ?? {}).find(([key]) => Number(key) === number) ?? [];
    const value = memberOf(asObject(layer), String(field));
    return value === undefined ? usual : value;
  },
};
