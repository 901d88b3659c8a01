import { quoted, shorten } from '../../../util/words.js';
import { methodOf } from './methods.js';
import { raise, unsure } from './rendering.js';
import { spendOnText } from './steps.js';
import {
  defined,
  isDict,
  isList,
  isNumeric,
  isText,
  type Key,
  keyOf,
  kindOf,
  missing,
  text,
  type Value,
} from './values.js';

/** What Python's numbers, ranges, generators and functions have beyond what we keep. */
const UNKNOWN_ATTRIBUTE =
  /^(__|gi_|bit_|is_|as_)|^(real|imag|numerator|denominator|conjugate|hex|start|stop|step|index|count|send|close|throw|mapping|isdisjoint|name|arguments|caller|fromkeys)$/;

function attributeOf(value: Value, name: string, offset?: number): Value | undefined {
  const isExotic = isNumeric(value) || value.type === 'FunctionValue' || (isList(value) && (value.view || value.pull));
  if (name.startsWith('__') || (isExotic && UNKNOWN_ATTRIBUTE.test(name))) return unsure(`.${shorten(name, 40)}`);
  return value.type === 'NamespaceValue' ? value.value.get(name) : methodOf(value, name, offset);
}

function itemOf(value: Value, key: Key | undefined): Value | undefined {
  if (isDict(value)) return value.value.get(key ?? Number.NaN);
  if (typeof key !== 'number') return undefined;
  if (isList(value)) return value.view === 'dict' ? undefined : value.value.at(key);
  if (!isText(value)) return undefined;
  spendOnText(value.value.length * 4);
  const character = [...value.value].at(key);
  return character === undefined ? undefined : text(character);
}

/** `a.b` prefers an attribute and `a["b"]` an item, but each falls back on the other. */
export function memberOf(value: Value, name: Value, isDotted = false, offset?: number): Value {
  defined(value);
  if (name.type === 'FloatValue') return unsure('a float as an index');
  const key = keyOf(name);
  const item = itemOf(value, key);
  if (item && !isDotted) return item;
  const found = (typeof key === 'string' && attributeOf(value, key, offset)) || item;
  if (found) return found;
  return missing(() => ({ cause: `${kindOf(value)} has no ${key === undefined ? 'such key' : quoted(key)}`, offset }));
}

/** Raises where Python would, before the library takes a slice. */
export function checkSlice(value: Value, bounds: readonly (Value | undefined)[]): void {
  if (
    isDict(defined(value)) ||
    (isList(value) && (value.view === 'dict' || value.pull)) ||
    !(isList(value) || isText(value))
  )
    raise(`${kindOf(value)} is sliced`);
  for (const bound of bounds) if (bound) defined(bound);
  if (bounds[2]?.value === 0) raise('a slice has the step 0');
  // The library takes a stop of -1 for none.
  if (bounds[1]?.value === -1 && Number(bounds[2]?.value) < 0) unsure('such a slice');
  if (isText(value) && value.isMarkup) unsure('a slice of markup');
}
