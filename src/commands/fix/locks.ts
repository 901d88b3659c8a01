import { openFolder } from '../../facts/model-folder.js';
import { openDisk } from '../../sources/disk.js';
import { foldersAbove } from '../../sources/listings.js';
import { unique } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { joinPath } from '../../util/paths.js';
import type { Step } from './journal.js';

/** The folders whose lock has an entry for a file that the steps change. Hashing takes long, so no other is refreshed. */
export async function outdatedLocks(cwd: string, model: string, steps: readonly Step[]): Promise<string[]> {
  const paths = new Set(steps.flatMap(({ from, to }) => [from, to]));
  const outdated: string[] = [];
  for (const below of unique([...paths].flatMap(foldersAbove))) {
    const folder = below === '.' ? model : joinPath(model, below);
    const lock = await (await openFolder(openDisk(cwd), folder)).lock();
    if (lock?.entries.some(({ name }) => paths.has(joinPath(below, name)))) outdated.push(folder);
  }
  return outdated;
}

/** Gives the paths of those that it wrote. */
export async function refreshLocks(cwd: string, folders: readonly string[]): Promise<string[]> {
  const written: string[] = [];
  for (const folder of folders) {
    const result = await (await import('../lock/lock.js')).refreshLock(cwd, folder).catch((error: unknown) => {
      throw error instanceof CannotRun ? new CannotRun(`${error.message}; all else is fixed, so run fix again`) : error;
    });
    if (result?.outcome === 'written') written.push(result.path);
  }
  return written;
}
