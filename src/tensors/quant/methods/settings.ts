// What the methods' configs have in common.

import { asCount, asObject, asString, asStrings, type JsonObject } from '../../../formats/json/json.js';
import { anyOf, pythonPattern } from '../../../formats/patterns.js';
import { unique } from '../../../util/collections.js';
import { LANGUAGE_HEAD } from '../../roles.js';
import { isPlainName, textFinder } from '../entries.js';
import { listedIn } from '../exclusions.js';
import type { Plan, Recipe, Selection } from '../types.js';

export type Method = (settings: JsonObject) => Plan;

export const UNCHECKED: Recipe = { schemes: [] };
export const UNKNOWN: Plan = { recipe: UNCHECKED };

export const lowerCase = (value: unknown, fallback: string): string => (asString(value) ?? fallback).toLowerCase();

export const entriesOf = (value: unknown): [string, JsonObject][] =>
  Object.entries(asObject(value) ?? {}).map(([key, entry]) => [key, asObject(entry) ?? {}]);

/** Only what the settings state, so that the result can be spread over a default. */
export function widths(settings: JsonObject): Pick<Recipe, 'bits' | 'groupSize'> {
  const bits = asCount(settings.bits ?? settings.w_bit ?? settings.wbits);
  const size = settings.group_size ?? settings.q_group_size;
  const groupSize = size === -1 ? size : asCount(size);
  return { ...(bits && { bits }), ...(groupSize && { groupSize }) };
}

export const schemesOf = (entries: readonly (readonly [unknown, Recipe])[]): string[] =>
  unique(entries.flatMap(([, { schemes }]) => schemes));

/** The first of the fields that is in use is the list; not every loader reads the others. */
export function listAmong(settings: JsonObject, fields: readonly [string, ...string[]]) {
  const field = fields.find((name) => Array.isArray(settings[name])) ?? fields[0];
  const aliases = fields.flatMap((name) => (name === field ? [] : asStrings(settings[name])));
  return { field, entries: asStrings(settings[field]), aliases };
}

/** The patterns of a list that transformers 5 reads, where each entry is one. */
export function patternsOf(settings: JsonObject, field: string): Plan['patterns'] {
  const list = settings[field];
  return (Array.isArray(list) ? list : []).flatMap((source, i) =>
    typeof source === 'string' && !isPlainName(source) ? [{ source, key: [field, i] }] : [],
  );
}

/** Where releases differ on whether an entry must end with a segment, it is taken to match. */
export function selectionBy(settings: JsonObject, field: string, keepsHead: boolean): Selection {
  const entries = asStrings(settings[field]);
  const names = entries.filter(isPlainName);
  const backwards = (text: string): string => [...text].reverse().join('');
  // As a pattern, the final dot of "model.layers.1." also matches the zero of layer 10.
  const [starts, ends] = [textFinder(names.map((name) => name.replace(/\.$/, ''))), textFinder(names.map(backwards))];
  const isPatterned = anyOf(entries.filter((entry) => !isPlainName(entry)).map((entry) => pythonPattern(entry)));
  const isListed = (module: string): boolean =>
    starts.startOf(module) || ends.startOf(backwards(module)) || isPatterned(module);
  return {
    field,
    converts: (module, kind) => kind === 'Linear' && !(keepsHead && LANGUAGE_HEAD.test(module)) && !isListed(module),
  };
}

/** A list that transformers reads. It replaces the default list, which holds the head. */
export function skipList(settings: JsonObject, field: string): Pick<Plan, 'exclusions' | 'patterns' | 'convertsHead'> {
  return {
    exclusions: listedIn(field, asStrings(settings[field]), 'patterns'),
    patterns: patternsOf(settings, field),
    convertsHead: Array.isArray(settings[field]),
  };
}
