import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { isSearched } from '../../facts/discover.js';
import { GIT_MODULES } from '../../facts/roles.js';
import { MAX_LINKED_FOLDERS } from '../../facts/search.js';
import type { Unread } from '../../sources/git/tree.js';
import { topFolder } from '../../sources/work-tree.js';
import { CannotRun } from '../../util/errors.js';
import { isHubPath, leavesFolder } from '../../util/paths.js';
import { digits } from '../../util/words.js';
import type { Changes } from './changes.js';
import type { Workspace } from './workspace.js';

// Submodules and links to folders that may hold a model, and whose files the linted tree cannot give.

const CAUSES: Record<Unread['why'], string> = {
  'not-checked-out': 'is a submodule that is not checked out; run `git submodule update --init --recursive`',
  'no-commit': 'is a submodule whose clone lacks the recorded commit; run `git submodule update --recursive`',
  stale:
    'is a submodule that moved, but is still checked out at the old commit; run `git submodule update --recursive`',
  'too-large': `leads to more than ${digits(MAX_LINKED_FOLDERS)} folders; name the model's own, or exclude it`,
  'into-submodule': 'is a symlink into a submodule that cannot be read; run `git submodule update --init --recursive`',
  outside: 'is a symlink that leaves the repository, so git does not have what lies behind it',
};

const stepsFrom = (folder: string, path: string): string | undefined => {
  if (isHubPath(folder)) return undefined;
  const steps = posix.relative(folder, path);
  return leavesFolder(steps) ? undefined : steps;
};

export const isWithin = (folder: string, path: string): boolean =>
  !isHubPath(path) && stepsFrom(folder, path) !== undefined;

/** Whether a search from a folder would come to a path. */
export const isSearchedFrom = (folder: string, path: string): boolean =>
  stepsFrom(folder, path)?.split('/').every(isSearched) ?? false;

export const whyUnread = ({ path, why }: Unread): string => `${path} ${CAUSES[why]}`;

/** The disk shows only an empty folder for a submodule that is not checked out, so the git index is asked. */
async function absentSubmodules(workspace: Workspace): Promise<Unread[]> {
  const { cwd, disk } = workspace;
  if (!existsSync(resolve(topFolder(cwd), GIT_MODULES))) return [];
  const absent: Unread[] = [];
  try {
    for (const path of (await workspace.tree()).submodules()) {
      const { files, folders } = await disk.list(path);
      if (!files.length && !folders.length) absent.push({ path, why: 'not-checked-out' });
    }
  } catch (error) {
    // A folder on disk can be linted where git is absent, or refuses the repository.
    if (!(error instanceof CannotRun)) throw error;
  }
  return absent;
}

export async function unreadFolders(workspace: Workspace, { stale = [] }: Changes): Promise<Unread[]> {
  const { local, disk } = workspace;
  if (!local.unread)
    return [...(await absentSubmodules(workspace)), ...stale.map((path) => ({ path, why: 'stale' as const }))];
  const unread: Unread[] = [];
  const { hasFileSuffix } = await import('../../sources/git/tree.js');
  // Git cannot tell whether a link that leaves it is a folder's. The disk may, and else only its name can.
  async function mayBeFolder(path: string): Promise<boolean> {
    const { kind } = await disk.open(path);
    return kind === 'folder' || (kind !== 'file' && kind !== 'unreadable' && !hasFileSuffix(path));
  }
  for (const one of await local.unread())
    if (!['outside', 'into-submodule'].includes(one.why) || (await mayBeFolder(one.path))) unread.push(one);
  return unread;
}
