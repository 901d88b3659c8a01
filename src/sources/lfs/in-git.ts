import { dirname } from 'node:path';
import { pointerIn } from '../../formats/pointer.js';
import { getOrInsert } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { rebase } from '../../util/paths.js';
import { type GitTree, openGitTree } from '../git/tree.js';
import type { LfsObject } from '../source.js';
import { repositoryRoot } from '../work-tree.js';

/** For absolute paths in a work tree, the objects that the pointers in HEAD name. */
export async function committedObjects(paths: readonly string[]): Promise<Map<string, LfsObject>> {
  const objects = new Map<string, LfsObject>();
  const trees = new Map<string, GitTree>();
  try {
    for (const path of paths) {
      const root = repositoryRoot(dirname(path));
      if (!root) continue;
      const tree = getOrInsert(trees, root, () => openGitTree({ root }, root, () => false, 'HEAD'));
      const entry = await tree.open(rebase(path, root, root));
      const { oid, size } = (entry.kind === 'file' && (await pointerIn(entry))) || {};
      if (oid && size) objects.set(path, { oid, size });
    }
  } catch (error) {
    // With no commit, or no git, nothing was pushed.
    if (!(error instanceof CannotRun)) throw error;
  } finally {
    for (const tree of trees.values()) tree.close?.();
  }
  return objects;
}
