// Fixes of one setting, which the checks of all subjects share.

import { type Fix, renameKey, safeFix, setKey, unsafeFix, unsetKey } from '../engine/check.js';
import { inlineText } from '../formats/json/edit.js';
import type { JsonPath } from '../formats/json/json.js';
import { Literal } from '../formats/json/literals.js';
import { mistypedFrom, soleNearest } from '../util/nearest.js';
import { shorten } from '../util/words.js';

export type File = { readonly path: string };

/** `safeFix` or `unsafeFix`. */
type Grade = typeof safeFix;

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
  return isNumber ? setTo(safeFix, file, key, new Literal({ text })) : undefined;
}

/** The number that a value is or spells. */
export function numberIn(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() ? Number(value) : value;
  return Number.isFinite(number) ? (number as number) : undefined;
}
