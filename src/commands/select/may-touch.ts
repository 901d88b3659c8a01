import { isForReaders, mayMatter, roleOf, STORAGE_FILES } from '../../facts/roles.js';
import type { LintOptions } from '../../settings/options.js';
import { commitOf } from '../../sources/git/history.js';
import { plainFilesIn } from '../../sources/git/items.js';
import type { Repository } from '../../sources/git/run.js';
import { foldersAbove } from '../../sources/listings.js';
import { unique } from '../../util/collections.js';
import { unlessUnreadable } from '../../util/errors.js';
import { nameOf } from '../../util/paths.js';
import { SETTINGS_NAME } from '../../util/project.js';

/** Python code and its requirements are in many folders that hold no model. */
const marksModel = (name: string): boolean => mayMatter(name) && !['code', 'requirements'].includes(roleOf(name) ?? '');

interface Revisions {
  readonly rev?: string;
  readonly previous?: string;
}

/** Undefined where a link or a submodule may have a part in it. */
function inPlainTree(paths: readonly string[], repository: Repository, { rev, previous }: Revisions) {
  const present = plainFilesIn(repository, new Set(paths.flatMap(foldersAbove)), rev);
  if (!present) return undefined;
  if (present.map(nameOf).some(marksModel)) return true;
  const isPresent = new Set(present);
  const before = !paths.every((path) => isPresent.has(path)) && (previous ?? commitOf(repository, 'HEAD'));
  return before && !plainFilesIn(repository, new Set(), before) ? undefined : false;
}

async function inAnyTree(paths: readonly string[], repository: Repository, { rev, previous }: Revisions) {
  const { openGitTree } = await import('../../sources/git/tree.js');
  const open = (commit?: string) => openGitTree(repository, repository.root, mayMatter, commit);
  const tree = open(rev);
  const trees = [tree];
  try {
    for (const folder of unique(paths.flatMap(foldersAbove)))
      if ((await tree.list(folder)).files.some(marksModel)) return true;
    if ((await tree.linksTo(paths)).length) return true;
    if (paths.some(tree.isLinkOrSubmodule)) return true;
    if (paths.every(tree.has)) return false;
    const before = previous ?? commitOf(repository, 'HEAD');
    if (before) trees.push(open(before));
    return trees.some((one) => paths.some(one.isLinkOrSubmodule));
  } finally {
    for (const one of trees) one.close?.();
  }
}

/**
 * Tells most unrelated commits at once, so that the hook need not load the engine. A file of no known name can matter
 * only in or below a model's folder, behind a symlink, or if it is itself a link to a folder or a submodule.
 */
export async function mayTouchModels(
  changed: readonly string[],
  repository: Repository,
  { settings = SETTINGS_NAME, plugins }: LintOptions,
  revisions: Revisions,
): Promise<boolean> {
  const known = [nameOf(settings), ...STORAGE_FILES];
  if (changed.map(nameOf).some((name) => mayMatter(name) || known.includes(name))) return true;
  // A plugin may read any file.
  const paths = changed.filter((path) => plugins?.length || !isForReaders(nameOf(path)));
  if (!paths.length) return false;
  try {
    return inPlainTree(paths, repository, revisions) ?? (await inAnyTree(paths, repository, revisions));
  } catch (error) {
    // The engine knows what to do without the tree before the change.
    return unlessUnreadable(error) ?? true;
  }
}
