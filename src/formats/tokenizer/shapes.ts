import { list, quoted } from '../../util/words.js';
import { isObject, type JsonPath } from '../json/json.js';
import { isId, type VocabularyError } from './vocabulary.js';

// The `tokenizers` library reads each part of tokenizer.json into a fixed type. These are the pieces to describe one.

/** Why the value at `key` is refused, if it is. */
export type Shape = (value: unknown, key: JsonPath) => VocabularyError | undefined;

export function refusal(value: unknown, key: JsonPath, wanted: string): VocabularyError {
  const place = quoted(key.join('.')).replaceAll('"', '');
  const cause = value === undefined ? `has no ${place}` : `has ${quoted(value)} for ${place}`;
  return { cause, help: `write ${wanted} there, or restore the file from the source model`, key };
}

export const matching =
  (wanted: string, accepts: (value: unknown) => boolean): Shape =>
  (value, key) =>
    accepts(value) ? undefined : refusal(value, key, wanted);

export const flag = matching('true or false', (value) => typeof value === 'boolean');
export const text = matching('a text', (value) => typeof value === 'string');
export const character = matching('one character', (value) => typeof value === 'string' && /^.$/su.test(value));
export const id = matching('a whole number from 0', isId);
export const size = matching(
  'a whole number from 0',
  (value) => Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 64,
);

export const oneOf = (...names: string[]): Shape =>
  matching(`one of ${list(names.map(quoted), names.length)}`, (value) => names.includes(value as string));

/** It may be left out. */
export const optional =
  (shape: Shape): Shape =>
  (value, key) =>
    value === undefined ? undefined : shape(value, key);

/** It may be null or left out. */
export const nullable =
  (shape: Shape): Shape =>
  (value, key) =>
    value == null ? undefined : shape(value, key);

function firstFault<Item>(items: Iterable<Item>, faultOf: (item: Item) => VocabularyError | undefined) {
  for (const item of items) {
    const fault = faultOf(item);
    if (fault) return fault;
  }
  return undefined;
}

export const listOf =
  (shape: Shape): Shape =>
  (value, key) =>
    Array.isArray(value)
      ? firstFault(value.entries(), ([i, item]) => shape(item, [...key, i]))
      : refusal(value, key, 'a list');

export const pairOf =
  (first: Shape, second: Shape): Shape =>
  (value, key) =>
    Array.isArray(value) && value.length === 2
      ? (first(value[0], [...key, 0]) ?? second(value[1], [...key, 1]))
      : refusal(value, key, 'a list of two');

export const mapOf =
  (shape: Shape): Shape =>
  (value, key) =>
    isObject(value)
      ? firstFault(Object.entries(value), ([name, item]) => shape(item, [...key, name]))
      : refusal(value, key, 'an object');

/** An object with these fields. Others are ignored. */
export const fields =
  (shapes: Readonly<Record<string, Shape>> = {}): Shape =>
  (value, key) =>
    isObject(value)
      ? firstFault(Object.entries(shapes), ([name, shape]) => shape(value[name], [...key, name]))
      : refusal(value, key, 'an object');

/** An object with one field, whose name says which shape it has. */
export const variant =
  (shapes: Readonly<Record<string, Shape>>): Shape =>
  (value, key) => {
    const [only, ...others] = isObject(value) ? Object.entries(value) : [];
    const shape = only && !others.length && Object.hasOwn(shapes, only[0]) ? shapes[only[0]] : undefined;
    if (only && shape) return shape(only[1], [...key, only[0]]);
    return refusal(value, key, `an object with one key, ${Object.keys(shapes).join(' or ')},`);
  };

/** All must hold. */
export const all =
  (...shapes: Shape[]): Shape =>
  (value, key) =>
    firstFault(shapes, (shape) => shape(value, key));
