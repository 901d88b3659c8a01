import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getOrInsert } from '../util/collections.js';
import { CannotRun, messageOf } from '../util/errors.js';

/** This file and every bundle lie two folders down. ncc would copy a path that it could work out into the bundle. */
const packageRoot = (): string => join(dirname(fileURLToPath(import.meta.url)), '..', '..');

export function fromStore<Value>(read: (path: string) => Value, ...names: string[]): Value {
  try {
    return read(join(packageRoot(), ...['data', ...names]));
  } catch (error) {
    throw new CannotRun(`shard-lint's data cannot be read, so install it again: ${messageOf(error)}`);
  }
}

const parsed = new Map<string, unknown>();

/** A file of `data/`, which is read when it is first asked for. */
export const readData = <Value>(name: string): Value =>
  getOrInsert(parsed, name, () => fromStore((path) => JSON.parse(readFileSync(path, 'utf8')), name)) as Value;
