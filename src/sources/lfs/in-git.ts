import { dirname } from 'node:path';
import { pointerIn } from '../../formats/pointer.js';
import { getOrInsert } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { rebase } from '../../util/paths.js';
import { type GitTree, openGitTree } from '../git/tree.js';
import type { LfsObject } from '../source.js';
import { repositoryRoot } from '../work-tree.js';

/**
 * For absolute paths in work trees, the objects that their pointers name in a commit or, without one, in the git index.
 * A folder on disk can be linted where git is absent or refuses the repository, so that is only a `failure`.
 */
export async function objectsInGit(paths: readonly string[], commit?: string) {
  const objects = new Map<string, LfsObject>();
  const trees = new Map<string, GitTree>();
  try {
    for (const path of paths) {
      const root = repositoryRoot(dirname(path));
      if (!root) continue;
      const tree = getOrInsert(trees, root, () => openGitTree({ root }, root, () => false, commit));
      const entry = await tree.open(rebase(path, root, root));
      const { oid, size = 0 } = (entry.kind === 'file' && (await pointerIn(entry))) || {};
      if (oid) objects.set(path, { oid, size });
    }
    return { objects };
  } catch (error) {
    if (!(error instanceof CannotRun)) throw error;
    return { objects, failure: error.message };
  } finally {
    for (const tree of trees.values()) tree.close?.();
  }
}
