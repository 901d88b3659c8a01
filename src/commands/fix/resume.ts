// What an interrupted run has left. Each function gives the notes for the user.
import { resolve } from 'node:path';
import { FIX_JOURNAL } from '../../facts/fix-files.js';
import { CannotRun, codeOf } from '../../util/errors.js';
import { joinPath } from '../../util/paths.js';
import { leftoversIn, recover, removeJournal, statsOf } from './journal.js';
import { outdatedLocks, refreshLocks } from './locks.js';

export const hasJournal = (cwd: string, folder: string): boolean => Boolean(statsOf(resolve(cwd, folder, FIX_JOURNAL)));

export function previewResume(cwd: string, folder: string): string[] {
  if (hasJournal(cwd, folder)) return [`A run in ${folder} was interrupted; --write finishes it.`];
  const leftovers = leftoversIn(resolve(cwd, folder));
  return leftovers.map((name) => `--write removes ${joinPath(folder, name)}, left by an interrupted run.`);
}

export async function resume(cwd: string, folder: string): Promise<string[]> {
  const root = resolve(cwd, folder);
  try {
    const { steps, changed, leftovers } = recover(root, folder);
    if (!steps) return leftovers.map((name) => `Removed ${joinPath(folder, name)}, left by an interrupted run.`);
    const locks = await refreshLocks(cwd, await outdatedLocks(cwd, folder, steps));
    removeJournal(root);
    return [
      `Finished an interrupted run in ${folder}.`,
      ...changed.map((name) => `Left ${joinPath(folder, name)} as it is: it has changed since that run.`),
      ...locks.map((path) => `Refreshed ${path}`),
    ];
  } catch (error) {
    throw codeOf(error) ? new CannotRun(`cannot finish an interrupted run in ${folder} (${codeOf(error)})`) : error;
  }
}
