import type { LockResult } from '../commands/lock/folder.js';
import { type LockOptions, lock as lockAll } from '../commands/lock/lock.js';
import { fileFaultText } from '../facts/faults.js';
import type { Lockable } from '../facts/lockable.js';
import { SHOW_LINKED, WITHHELD } from '../facts/unread.js';
import { groupBy } from '../util/collections.js';
import { CannotRun } from '../util/errors.js';
import { folderOf } from '../util/paths.js';
import { printable } from '../util/printable.js';
import { LOCK_NAME } from '../util/project.js';
import { nameList } from '../util/ranges.js';
import { commandLine, gitOn, pathArgument } from '../util/shell.js';
import { count, list } from '../util/words.js';
import { readArguments } from './arguments.js';
import { type Command, deepProgress, READ_FLAGS, type Result, readOptions } from './io.js';
import { CHECK_FLAGS } from './lint-flags.js';

const FLAGS = {
  check: { type: 'boolean' },
  lfs: READ_FLAGS.lfs,
  exclude: CHECK_FLAGS.exclude,
  settings: CHECK_FLAGS.settings,
} as const;

function whyUnrecorded({ file, sha256 }: Lockable, { staged, lfs }: LockOptions): string {
  const { standIn, oid, fault, isWithheld } = file;
  if (isWithheld) return `each ${WITHHELD}; ${SHOW_LINKED}`;
  if (fault) return `each ${fileFaultText(fault)}`;
  if (!sha256) return `${standIn} gives no SHA-256 that an entry could be matched by`;
  if (!oid) return `${standIn} stands in for the content; fetch it`;
  return `LFS pointers stand in for the content; run \`git lfs pull\`${staged || lfs === 'headers' ? '' : ', or pass --lfs headers'}`;
}

function headline({ path, outcome, entries }: LockResult, staged?: boolean): string | undefined {
  const add = staged ? `; run ${gitOn(['add'], [path])}` : '';
  return {
    unchanged: undefined,
    written: `Wrote ${path}, for ${count(entries, 'file')}${add}`,
    removed: `Removed ${path}, which would hold nothing${add}`,
    unstaged: `${path} is up to date on disk, but not in the git index${add}`,
    stale: `${path} is out of date; run \`${commandLine(['lock', pathArgument(folderOf(path))])}\``,
  }[outcome];
}

function linesOf(result: LockResult, options: LockOptions): string[] {
  const { path, unrecorded, ignored, entries } = result;
  const lines = [headline(result, options.staged) ?? []].flat();
  for (const [why, files] of groupBy(unrecorded, (file) => whyUnrecorded(file, options)))
    lines.push(`Not in ${path}: ${nameList(files.map(({ file }) => file.name))}: ${why}`);
  if (ignored.includes(LOCK_NAME)) return entries ? [...lines, `git ignores ${path}, so CI will not see it`] : lines;
  return ignored.length ? [...lines, `Not in ${path}: ${nameList(ignored)}, which git ignores`] : lines;
}

/** Runs `lock`, and words what it did. */
export async function runLock(options: LockOptions): Promise<Result> {
  const { check, staged } = options;
  const { results, failures } = await lockAll({ ...options, onDeepProgress: deepProgress() });
  const lines = results.flatMap((result) => linesOf(result, options));
  const { length } = results.filter(
    ({ outcome, entries, unrecorded }) => outcome === 'unchanged' && entries && !unrecorded.length,
  );
  if (length) lines.push(`${count(length, 'lock is', 'locks are')} up to date.`);
  if (!lines.length && !failures.length && !staged) lines.push('There are no weights to record.');
  // The hook stops the commit until the lock is staged, since pre-commit does not notice a new file.
  const isStale = ({ outcome, unrecorded }: LockResult) =>
    ((check || staged) && outcome !== 'unchanged') || (check && unrecorded.some(({ sha256 }) => sha256));
  const output = lines.map((line) => `${printable(line)}\n`).join('');
  if (!failures.length) return { output, status: results.some(isStale) ? 1 : 0 };
  return { output, status: 2, failure: new CannotRun(list(failures.map(({ message }) => message))) };
}

export const lock: Command = async (args, cwd) => {
  const { values, positionals: paths } = readArguments(args, FLAGS);
  const { check, exclude, settings } = values;
  return runLock({ ...readOptions(values, paths, cwd), paths, check, exclude, settings });
};
