import { readFileSync, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { openDisk } from '../disk.js';
import { type Repository, tryGit } from '../git/run.js';
import type { Content, LfsObject } from '../source.js';

/** The object folders that `git clone --shared` or `--reference` borrows from. */
function alternatesOf(gitFolder: string): string[] {
  const file = resolve(gitFolder, 'objects/info/alternates');
  const listed = statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8').split('\n') : [];
  return [...(process.env.GIT_ALTERNATE_OBJECT_DIRECTORIES?.split(delimiter) ?? []), ...listed]
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => resolve(gitFolder, 'objects', line.trimEnd()));
}

/** Linked work trees share one store, `lfs.storage` may move it, and an alternate lends its own. */
function storeFolders(repository: Repository): string[] {
  try {
    const gitFolder = resolve(repository.root, tryGit(repository, ['rev-parse', '--git-common-dir']) ?? '.git');
    const own = resolve(gitFolder, tryGit(repository, ['config', '--type=path', 'lfs.storage']) || 'lfs');
    return [own, ...alternatesOf(gitFolder).map((objects) => resolve(objects, '../lfs'))];
  } catch {
    // Linting a folder of pointers must not need git to be installed.
    return [resolve(repository.root, '.git/lfs')];
  }
}

/** The objects that git-lfs has already fetched or staged. */
export function openStore(repository: Repository): (object: LfsObject) => Promise<Content | undefined> {
  const disks = storeFolders(repository).map((folder) => openDisk(folder));
  return async ({ oid, size }) => {
    for (const disk of disks) {
      const entry = await disk.open(`objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`);
      // An object of another size is a broken download, which says nothing about what was committed.
      if (entry.kind === 'file' && entry.size === size) return entry;
    }
    return undefined;
  };
}
