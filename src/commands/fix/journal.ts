// A change to several files is written beside them first. Renaming the journal into place commits it: before that
// nothing of the model has changed, and after it every step is a rename that the next run can repeat.

import { createHash } from 'node:crypto';
import {
  closeSync,
  fsyncSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FIX_JOURNAL, isFixLeftover } from '../../facts/fix-files.js';
import { asObject, readJson } from '../../formats/json/json.js';
import { LIMITS } from '../../formats/limits.js';
import { realPathOf } from '../../sources/linted-tree.js';
import { CannotRun } from '../../util/errors.js';
import { joinPath } from '../../util/paths.js';

/** A rename, by paths from the model's folder. */
export interface Step {
  readonly from: string;
  readonly to: string;
  /** The fingerprint of the file that it replaces. Without one it replaces none. */
  readonly replaces?: string;
}

const FINGERPRINT_BYTES = 64 * 2 ** 20;

export const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Its size and the hash of its start, which a copy of the folder keeps. */
export function fingerprintOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  const [hash, chunk, file] = [createHash('sha256'), Buffer.allocUnsafe(2 ** 20), openSync(path, 'r')];
  try {
    for (let done = 0; done < Math.min(stats.size, FINGERPRINT_BYTES); done += chunk.length)
      hash.update(chunk.subarray(0, readSync(file, chunk, 0, chunk.length, done)));
  } finally {
    closeSync(file);
  }
  return `${stats.size} ${hash.digest('hex')}`;
}

/** Whether a relative path stays in a folder, passes no link, and is not hidden, as git's own files are. */
export function isPlainPath(root: string, path: string): boolean {
  if (!path.split('/').every((part) => /^[^.\\:\0][^\\:\0]*$/.test(part))) return false;
  const folder = dirname(join(realPathOf(root), path));
  return Boolean(statsOf(folder)?.isDirectory()) && realPathOf(folder) === folder;
}

/** Whether the step would overwrite something other than what it was planned for. */
export function isBlocked(root: string, { from, to, replaces }: Step): boolean {
  const [source, target] = [join(root, from), join(root, to)];
  if (replaces) return fingerprintOf(target) !== replaces;
  if (!statsOf(target)) return false;
  // On a disk that ignores case, the file itself answers to its new name.
  return source.toLowerCase() !== target.toLowerCase() || readdirSync(dirname(target)).includes(basename(target));
}

/** So that a power cut cannot reorder the renames. Windows cannot open a folder. */
function flush(folder: string): void {
  if (process.platform === 'win32') return;
  const file = openSync(folder, 'r');
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** Makes the steps that are still to be made. Gives the files that have changed since, which it leaves alone. */
export function finish(root: string, steps: readonly Step[]): string[] {
  flush(root);
  const changed: string[] = [];
  for (const step of steps) {
    if (!statsOf(join(root, step.from))) continue;
    if (isBlocked(root, step)) changed.push(step.to);
    else renameSync(join(root, step.from), join(root, step.to));
  }
  for (const folder of new Set(steps.map(({ to }) => dirname(join(root, to))))) flush(folder);
  return changed;
}

export const removeJournal = (root: string): void => rmSync(join(root, FIX_JOURNAL), { force: true });

/** The journal came with the folder, so it is trusted no more than the rest. */
function readJournal(root: string, shown: string): Step[] {
  const path = join(root, FIX_JOURNAL);
  const stats = statsOf(path);
  const steps = stats?.isFile() && stats.size <= LIMITS.configBytes && readJson(readFileSync(path)).value;
  function isStep(step: unknown): boolean {
    const { from, to, replaces } = asObject(step) ?? {};
    if (typeof from !== 'string' || typeof to !== 'string' || !isPlainPath(root, to)) return false;
    if (statsOf(join(root, from))?.isDirectory()) return false;
    if (!isFixLeftover(from)) return replaces === undefined && isPlainPath(root, from);
    return !statsOf(join(root, from))?.isSymbolicLink() && ['string', 'undefined'].includes(typeof replaces);
  }
  if (Array.isArray(steps) && steps.every(isStep)) return steps;
  throw new CannotRun(`${shown} is not a journal that shard-lint wrote for this folder; delete it, then run fix again`);
}

export const leftoversIn = (root: string): string[] =>
  readdirSync(root, { withFileTypes: true })
    .filter((entry) => entry.isFile() && isFixLeftover(entry.name))
    .map(({ name }) => name);

/** Finishes a run that had committed, but for its locks and its journal, and undoes any other. */
export function recover(root: string, shown: string) {
  const leftovers = leftoversIn(root);
  const remove = (name: string): void => rmSync(join(root, name), { force: true });
  // A run that is still going cannot commit once its journal is gone, so its other files are then safe to remove.
  leftovers.filter((name) => name.startsWith(FIX_JOURNAL)).forEach(remove);
  const steps = statsOf(join(root, FIX_JOURNAL)) && readJournal(root, joinPath(shown, FIX_JOURNAL));
  const changed = steps ? finish(root, steps) : [];
  leftovers.forEach(remove);
  return { steps, changed, leftovers };
}
