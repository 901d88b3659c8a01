import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ROOT } from '../environments.js';

const isTable = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** The rows that turn one value into another: a path, and what is there unless nothing is. */
export function patchOf(from, to, path = []) {
  if (isDeepStrictEqual(from, to)) return [];
  const whole = [to === undefined ? [path] : [path, to]];
  const isAlike =
    (isTable(from) && isTable(to)) || (Array.isArray(from) && Array.isArray(to) && from.length === to.length);
  if (!isAlike) return whole;
  const rows = Object.keys({ ...from, ...to }).flatMap((key) => patchOf(from[key], to[key], [...path, key]));
  return path.length && JSON.stringify(whole).length < JSON.stringify(rows).length ? whole : rows;
}

/** Stores the entries in the folder `made` as their differences from the catalogue's. */
export function writeOlderEntries(made, release, types) {
  const folder = join(ROOT, 'data/older-catalogue', release);
  mkdirSync(folder, { recursive: true });
  for (const name of types.map((type) => `${type}.json`)) {
    const files = [join(ROOT, 'data/catalogue', name), join(made, name)];
    if (!files.every(existsSync)) continue;
    const [newest, older] = files.map((file) => JSON.parse(readFileSync(file, 'utf8')));
    // `library` says which stamps are newer than the data, whichever release is meant.
    const rows = patchOf(newest, { ...older, library: newest.library }).map((row) => JSON.stringify(row));
    if (rows.length) writeFileSync(join(folder, name), `[\n${rows.join(',\n')}\n]\n`);
    else rmSync(join(folder, name), { force: true });
  }
}
