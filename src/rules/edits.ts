// What the fixes for other releases and loaders are made of.
import { posix } from 'node:path';
import { type FileEdit, type Fix, type Problem, type safeFix, setKey, unsetKey } from '../engine/check.js';
import { inlineText } from '../formats/json/edit.js';
import type { JsonObject, JsonPath } from '../formats/json/json.js';
import { list, shorten } from '../util/words.js';

type File = { readonly path: string };

export type Advice = Pick<Problem, 'help' | 'fix'>;

/** For advice that is just what the fix does. */
export const advised = (fix: Fix): Advice => ({ help: fix.title, fix });

/** Of the object at a key. A field that is undefined is removed. */
export const setFields = (file: File, key: JsonPath, fields: JsonObject): FileEdit[] =>
  Object.entries(fields).map(([name, value]) =>
    value === undefined ? unsetKey(file, [...key, name]) : setKey(file, [...key, name], value),
  );

/** With a title such as "set legacy to true". `graded` is `safeFix` or `unsafeFix`. */
export function setAll(graded: typeof safeFix, file: File, key: JsonPath, fields: JsonObject): Fix {
  const said = Object.entries(fields).map(([name, value]) => `${name} to ${shorten(inlineText(value), 200)}`);
  return graded(`set ${list(said)}`, ...setFields(file, key, fields));
}

export const asFields = (fields: JsonObject): string =>
  shorten(
    Object.entries(fields)
      .map(([name, value]) => `"${name}": ${inlineText(value)}`)
      .join(', '),
    600,
  );

/** For a second spelling of what the finding points at. */
export const addBeside: typeof setAll = (graded, file, key, fields) =>
  graded(`add ${asFields(fields)} beside it`, ...setFields(file, key, fields));

/** A file in the folder of another. */
export const beside = ({ path }: File, name: string): File => ({ path: posix.join(posix.dirname(path), name) });

export const writeBeside = (file: File, name: string, text: () => string): FileEdit => ({
  op: 'write',
  file: beside(file, name).path,
  text,
});
