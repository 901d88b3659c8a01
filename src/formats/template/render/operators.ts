import { raise, unsure } from './rendering.js';
import { spend, spendOnFields, spendOnSearch, spendOnText } from './steps.js';
import {
  bool,
  defined,
  float,
  integer,
  isDict,
  isList,
  isNumeric,
  isPlainList,
  isText,
  isUndefined,
  itemsOf,
  keyOf,
  kindOf,
  list,
  markup,
  type Numeric,
  str,
  type Text,
  text,
  tuple,
  type Value,
  weigh,
} from './values.js';

// The library's operators are JavaScript's: `1 == "1"`, `[] != []`, and a string takes any addend.

function areEqual(a: Value, b: Value): boolean {
  if (isNumeric(a) && isNumeric(b)) return Number(a.value) === Number(b.value);
  if (isDict(a) && isDict(b)) {
    const isShared = ([key, item]: [string | number, Value]) =>
      b.value.has(key) && areEqual(item, b.value.get(key) as Value);
    return a.value.size === b.value.size && [...a.value].every(isShared);
  }
  if (!isList(a) || !isList(b)) return a.type === b.type && a.value === b.value;
  if (!isPlainList(a) || !isPlainList(b)) return unsure('a comparison of generators or ranges');
  const isAlike = a.type === b.type && a.value.length === b.value.length;
  return isAlike && a.value.every((item, i) => areEqual(item, b.value[i] as Value));
}

export function equals(a: Value, b: Value): boolean {
  weigh(a);
  return areEqual(a, b);
}

function contains(whole: Value, part: Value): boolean {
  if (isText(whole)) {
    if (!isText(part)) return raise(`${kindOf(part)} is looked for in a string`);
    spendOnText(whole.value.length);
    spendOnSearch(whole.value, part.value);
    return whole.value.includes(part.value);
  }
  if (!isDict(whole)) return itemsOf(whole).some((item) => equals(item, part));
  if (isList(part) || isDict(part)) return unsure(`${kindOf(part)} as a key`);
  return whole.value.has(keyOf(part) ?? Number.NaN);
}

const mismatch = (sign: string, a: Value, b: Value): never => raise(`"${sign}" gets ${kindOf(a)} and ${kindOf(b)}`);

/** Negative if `a` comes first. */
export function order(a: Value, b: Value, sign = '<'): number {
  for (const side of [a, b]) weigh(defined(side));
  if (isNumeric(a) && isNumeric(b)) return Number(a.value) - Number(b.value);
  if (isText(a) && isText(b)) return Buffer.compare(Buffer.from(a.value), Buffer.from(b.value));
  return isList(a) && isList(b) ? unsure('the order of lists') : mismatch(sign, a, b);
}

export const COMPARISONS = new Map<string, (a: Value, b: Value) => boolean>([
  ['==', equals],
  ['!=', (a, b) => !equals(a, b)],
  ['<', (a, b) => order(a, b, '<') < 0],
  ['<=', (a, b) => order(a, b, '<=') <= 0],
  ['>', (a, b) => order(a, b, '>') > 0],
  ['>=', (a, b) => order(a, b, '>=') >= 0],
  ['in', (a, b) => contains(b, a)],
  ['not in', (a, b) => !contains(b, a)],
]);

const ARITHMETIC = new Map<string, (a: number, b: number) => number>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
  ['//', (a, b) => Math.floor(a / b)],
  ['%', (a, b) => a - b * Math.floor(a / b)],
  ['**', (a, b) => a ** b],
]);

function calculate(sign: string, a: Numeric, b: Numeric): Value {
  if (/[/%]/.test(sign) && !b.value) return raise('a number is divided by zero');
  const result = ARITHMETIC.get(sign)?.(Number(a.value), Number(b.value)) ?? Number.NaN;
  const isFloat = sign === '/' || a.type === 'FloatValue' || b.type === 'FloatValue';
  if (isFloat ? Number.isFinite(result) : Number.isSafeInteger(result)) return (isFloat ? float : integer)(result);
  return unsure('a very large number');
}

const ENTITIES = new Map(Object.entries({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&#34;', "'": '&#39;' }));

export function escaped({ value, isMarkup }: Text): string {
  spendOnText(value.length * (isMarkup ? 1 : 5));
  return isMarkup ? value : value.replace(/[&<>"']/g, (character) => ENTITIES.get(character) ?? character);
}

function add(a: Value, b: Value): Value {
  if (isText(a) && isText(b)) return a.isMarkup || b.isMarkup ? markup(escaped(a) + escaped(b)) : text(str(a) + str(b));
  if (!isPlainList(a) || !isPlainList(b) || a.type !== b.type) return mismatch('+', a, b);
  return (a.type === 'TupleValue' ? tuple : list)(itemsOf(a).concat(itemsOf(b)));
}

function repeat(what: Value, times: Value): Value {
  if (times.type !== 'IntegerValue') return unsure(`"*" with ${kindOf(times)}`);
  const count = Math.max(times.value, 0);
  if (isText(what) && !what.isMarkup) {
    spendOnText(what.value.length * count);
    return text(what.value.repeat(count));
  }
  if (!isPlainList(what) || what.type !== 'ArrayValue') return unsure(`"*" with ${kindOf(what)}`);
  spend((what.value.length + 1) * count);
  return list(Array.from({ length: count }, () => what.value).flat());
}

/** Python's `%` on a string, with `%s` and `%d` alone. */
export function interpolate(pattern: Value, items: readonly Value[]): Value {
  spendOnFields(str(pattern));
  const left = [...items].reverse();
  const result = str(pattern).replace(/%(.?)/gs, (_, letter) => {
    if (letter === '%') return letter;
    const item = left.pop();
    return item && (letter === 's' || (letter === 'd' && item.type === 'IntegerValue'))
      ? str(item)
      : unsure('such a format');
  });
  return left.length || (isText(pattern) && pattern.isMarkup) ? unsure('such a format') : text(result);
}

/** Any binary operator but `and` and `or`. */
export function operate(sign: string, a: Value, b: Value): Value {
  const comparison = COMPARISONS.get(sign);
  if (comparison) return bool(comparison(a, b));
  if (sign === '~') return text(str(a) + str(b));
  if (sign === '%' && isText(a)) return interpolate(a, b.type === 'TupleValue' ? b.value : [b]);
  if (isUndefined(a) || isUndefined(b)) return defined(isUndefined(a) ? a : b);
  if (isNumeric(a) && isNumeric(b)) return calculate(sign, a, b);
  if (sign === '+') return add(a, b);
  if (sign === '*') return isNumeric(a) ? repeat(b, a) : repeat(a, b);
  return isList(a) || isList(b) ? unsure(`"${sign}" on a list`) : mismatch(sign, a, b);
}
