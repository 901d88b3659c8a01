import { placesOf } from '../../facts/adapter.js';
import { isSearched } from '../../facts/discover.js';
import { mayMatter, type Role, roleOf, STORAGE_FILES } from '../../facts/roles.js';
import { MAX_LINKED_FOLDERS } from '../../facts/search.js';
import { readJsonFile } from '../../facts/stored-files.js';
import { readAdapterConfig } from '../../formats/adapter.js';
import { objectIn } from '../../formats/json/json.js';
import { LIMITS } from '../../formats/limits.js';
import { ADAPTER_CONFIG } from '../../loaders/peft.js';
import type { GitTree, Unread } from '../../sources/git/tree.js';
import type { Source } from '../../sources/source.js';
import { unique } from '../../util/collections.js';
import { unlessUnreadable } from '../../util/errors.js';
import { folderOf, joinPath, nameOf, rebase } from '../../util/paths.js';
import type { Changes } from './changes.js';
import type { Workspace } from './workspace.js';

/** What a change reaches beyond the paths that git names. */
interface Reach {
  /** Those paths, and the files that depend on them. */
  readonly paths: readonly string[];
  /** The folders of the adapters whose base model may have changed. */
  readonly adapters: ReadonlySet<string>;
  /** The changed submodules and links that cannot be read. */
  readonly unread: readonly Unread[];
}

type History = Source & Partial<GitTree>;

/** The files of a base model that an adapter is checked against. */
const BASE_MODEL_ROLES: readonly (Role | undefined)[] = ['config', 'quantConfig', 'index', 'weights', 'lock'];

/** Empty for a file, and undefined past the limit. Links to folders below are left out, since they can loop. */
async function filesUnder(source: Source | undefined, top: string, cwd: string, maxFolders = Number.POSITIVE_INFINITY) {
  const paths: string[] = [];
  const queue = [top];
  for (const folder of queue) {
    if (queue.length > maxFolders) return undefined;
    const { files = [], folders = [], links = [] } = (await source?.list(folder).catch(unlessUnreadable)) ?? {};
    for (const name of files) paths.push(rebase(joinPath(folder, name), cwd, cwd));
    for (const name of folders) if (isSearched(name) && !links.includes(name)) queue.push(joinPath(folder, name));
  }
  return paths;
}

/** Git names only the submodule that moved, or the link that leads to another folder, and not the files in it. */
async function withContents(paths: readonly string[], { previous }: Changes, { local, cwd }: Workspace) {
  const found = [paths];
  const tooLarge: Unread[] = [];
  for (const path of paths.filter((path) => !mayMatter(nameOf(path)) && nameOf(path) !== 'node_modules')) {
    const files = await filesUnder(local, path, cwd, local.isVersioned ? undefined : MAX_LINKED_FOLDERS);
    if (files) found.push(files, (await filesUnder(previous, path, cwd)) ?? []);
    else tooLarge.push({ path, why: 'too-large' });
  }
  return { direct: unique(found.flat()), tooLarge };
}

/** The configs of the adapters whose base model may lie in one of some folders. */
async function adaptersOn(
  folders: ReadonlySet<string>,
  changed: readonly string[],
  history: History,
  { local, cwd }: Workspace,
): Promise<string[]> {
  if (!folders.size) return [];
  const known = history.find?.(ADAPTER_CONFIG) ?? (await filesUnder(history, '.', cwd)) ?? [];
  const configs = unique([...known, ...changed]).filter((path) => nameOf(path) === ADAPTER_CONFIG);
  const found: string[] = [];
  for (const path of configs) {
    const value = objectIn(await readJsonFile(local, path, LIMITS.configBytes).catch(unlessUnreadable));
    const baseModel = value && readAdapterConfig(path, value).base;
    if (baseModel && placesOf(baseModel, folderOf(path), cwd).some((place) => folders.has(rebase(place, cwd, cwd))))
      found.push(path);
  }
  return found;
}

export async function reachOf(changes: Changes, unread: readonly Unread[], workspace: Workspace): Promise<Reach> {
  const { local, cwd } = workspace;
  const { changed = [], unseen = [], base } = changes;
  // What did not change is the same in both trees, and git knows its files without a search of the disk.
  const history: History = local.find ? local : (base ?? local);
  const isUnread = (path: string): boolean => unread.some((folder) => `${path}/`.startsWith(`${folder.path}/`));
  const readable = changed.filter((path) => !isUnread(path));
  const linked = (await history.linksTo?.(readable)) ?? [];
  const { direct, tooLarge } = await withContents([...readable, ...linked], changes, workspace);

  const isUnseen = new Set(unseen);
  const ofBaseModels = direct.filter((path) => BASE_MODEL_ROLES.includes(roleOf(nameOf(path))) && !isUnseen.has(path));
  const adapters = await adaptersOn(new Set(ofBaseModels.map(folderOf)), direct, history, workspace);

  const covered: string[][] = [];
  for (const path of changed.filter((path) => STORAGE_FILES.includes(nameOf(path))))
    covered.push((await filesUnder(history, folderOf(path), cwd)) ?? []);
  return {
    paths: unique([...direct, ...adapters, ...covered.flat()]),
    adapters: new Set(adapters.map(folderOf)),
    unread: [...unread.filter(({ path }) => changed.some((one) => `${path}/`.startsWith(`${one}/`))), ...tooLarge],
  };
}
