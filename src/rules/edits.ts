// What the fixes of all subjects are made of.
import { posix } from 'node:path';
import {
  type FileEdit,
  type Fix,
  type OfferedFix,
  type Problem,
  renameKey,
  safeFix,
  setKey,
  unsafeFix,
  unsetKey,
} from '../engine/check.js';
import { inlineText } from '../formats/json/edit.js';
import type { JsonObject, JsonPath } from '../formats/json/json.js';
import { Literal } from '../formats/json/literals.js';
import { mistypedFrom, soleNearest } from '../util/nearest.js';
import { list, shorten } from '../util/words.js';

export type File = { readonly path: string };

/** `safeFix` or `unsafeFix`. */
type Grade = typeof safeFix;

export type Advice = Pick<Problem, 'help' | 'fix'>;

/** For advice that is just what the fix does. */
export const advised = (fix: OfferedFix): Advice => ({ help: fix.title, fix });

const nameOf = (key: JsonPath): string => shorten(key.join('.'), 80);

export const setTo = (graded: Grade, file: File, key: JsonPath, value: unknown): Fix =>
  graded(`set ${nameOf(key)} to ${shorten(inlineText(value), 60)}`, setKey(file, key, value));

export const renaming = (graded: Grade, file: File, key: JsonPath, to: string): Fix =>
  graded(`rename ${nameOf(key)} to ${to}`, renameKey(file, key, to));

export const removal = (graded: Grade, file: File, key: JsonPath): Fix =>
  graded(`remove ${nameOf(key)}`, unsetKey(file, key));

/** Another case or punctuation leaves no doubt, a wrong letter some, and two names that are as near leave no fix. */
export function typoFix(file: File, key: JsonPath, written: unknown, known: readonly string[]): Fix | undefined {
  if (typeof written !== 'string') return undefined;
  const meant = soleNearest(written, known);
  return meant === undefined
    ? undefined
    : setTo(mistypedFrom(written, [meant]) ? safeFix : unsafeFix, file, key, meant);
}

/** For a number in quotes. */
export function unquoting(file: File, key: JsonPath, written: unknown): Fix | undefined {
  const text = typeof written === 'string' ? written.trim() : '';
  const isNumber = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(text);
  return isNumber ? setTo(safeFix, file, key, new Literal(text)) : undefined;
}

/** The number that a value is or spells. */
export function numberIn(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() ? Number(value) : value;
  return Number.isFinite(number) ? (number as number) : undefined;
}

/** Of the object at a key. A field that is undefined is removed. */
export const setFields = (file: File, key: JsonPath, fields: JsonObject): FileEdit[] =>
  Object.entries(fields).map(([name, value]) =>
    value === undefined ? unsetKey(file, [...key, name]) : setKey(file, [...key, name], value),
  );

/** With a title such as "set legacy to true". */
export function setAll(graded: Grade, file: File, key: JsonPath, fields: JsonObject): Fix {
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

/** The flag that a text spells. */
export const flagIn = (value: unknown): boolean | undefined =>
  typeof value === 'string' && /^(true|false)$/i.test(value) ? /t/i.test(value) : undefined;
