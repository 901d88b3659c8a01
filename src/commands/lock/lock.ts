import { lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import type { LintOptions } from '../../settings/options.js';
import { loadSettings, withExclusions } from '../../settings/settings.js';
import { unique } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { folderOf, isHubAddress, joinPath } from '../../util/paths.js';
import { LOCK_NAME } from '../../util/project.js';
import { touchedCheckpoints } from '../select/touched.js';
import { jobsAt, noCheckpoint, type Workspace, withWorkspace } from '../select/workspace.js';
import { type LockResult, lockFolder } from './folder.js';
import { openHasher } from './hashes.js';

export interface LockOptions
  extends Pick<LintOptions, 'cwd' | 'paths' | 'staged' | 'lfs' | 'exclude' | 'settings' | 'onDeepProgress'> {
  /** Write nothing. */
  readonly check?: boolean;
  /** In place of `paths`: the folders that these files touch. */
  readonly changed?: readonly string[];
}

type IsExcluded = (path: string) => boolean;

export interface Locked {
  readonly results: readonly LockResult[];
  /** Trouble with one folder does not stop the others. */
  readonly failures: readonly CannotRun[];
}

async function lockFolders(workspace: Workspace, folders: readonly string[], options: LockOptions): Promise<Locked> {
  const [results, failures]: [LockResult[], CannotRun[]] = [[], []];
  const hasher = openHasher(options.onDeepProgress);
  try {
    for (const folder of folders) {
      try {
        results.push(await lockFolder(workspace, folder, { hasher, check: options.check }));
      } catch (error) {
        if (!(error instanceof CannotRun)) throw error;
        failures.push(error);
      }
    }
  } finally {
    hasher.close();
  }
  return { results, failures };
}

/** A lock may be all that is left of a model, and then no search finds its folder. */
const hasLock = async ({ local }: Workspace, folder: string): Promise<boolean> =>
  (await local.list(folder)).files.includes(LOCK_NAME);

async function foldersTouched(workspace: Workspace, changed: readonly string[], isExcluded: IsExcluded) {
  // A change to a lock touches every checkpoint beside it, as one to a trainer's state does not.
  const locks = unique(changed.map((path) => joinPath(folderOf(path), LOCK_NAME)));
  const touched = await touchedCheckpoints(workspace.local, '.', [...changed, ...locks], []);
  const folders = touched.filter(({ path }) => !isExcluded(path)).map(({ folder }) => folder);
  for (const path of locks)
    if (!isExcluded(path) && (await hasLock(workspace, folderOf(path)))) folders.push(folderOf(path));
  return folders;
}

/** With no path, finding nothing is no error, as in a new repository. */
async function foldersUnder(workspace: Workspace, paths: readonly string[], isExcluded: IsExcluded) {
  const folders: string[] = [];
  for (const path of paths.length ? paths : ['.']) {
    const root = await workspace.rootOf(path);
    const jobs = await jobsAt(root, isExcluded(root.path) ? undefined : isExcluded);
    if (await hasLock(workspace, root.path)) folders.push(root.path);
    else if (!jobs?.length && paths.length) throw noCheckpoint(root, jobs !== undefined);
    for (const { ref } of jobs ?? []) if (!ref.unsearched) folders.push(ref.folder);
  }
  return folders;
}

/** Writes `shard-lint.lock` in each model folder under some paths, but for those that the settings exclude. */
export async function lock(options: LockOptions = {}): Promise<Locked> {
  const { paths = [], changed, exclude, settings: named } = options;
  if (paths.some(isHubAddress)) throw new CannotRun('lock works on a folder on disk; clone the model first');
  return withWorkspace(options, async (workspace) => {
    const { cwd, disk, local } = workspace;
    const { settings } = await withExclusions(await loadSettings(named ? disk : local, cwd, named), cwd, exclude);
    const folders = changed
      ? await foldersTouched(workspace, changed, settings.isExcluded)
      : await foldersUnder(workspace, paths, settings.isExcluded);
    return lockFolders(workspace, unique(folders), options);
  });
}

/** For whatever rewrites or renames weights on disk. A folder with no lock gets none. Throws `CannotRun`. */
export async function refreshLock(cwd: string, folder: string): Promise<LockResult | undefined> {
  if (!lstatSync(resolve(cwd, folder, LOCK_NAME), { throwIfNoEntry: false })) return undefined;
  const { results, failures } = await withWorkspace({ cwd, paths: [folder] }, async (workspace) =>
    lockFolders(workspace, [(await workspace.rootOf(folder)).path], {}),
  );
  if (failures[0]) throw failures[0];
  return results[0];
}
