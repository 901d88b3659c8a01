import { resolve } from 'node:path';
import { getOrInsert, groupBy } from '../../util/collections.js';
import { folderOf } from '../../util/paths.js';
import type { Source } from '../source.js';
import { repositoryRoot } from '../work-tree.js';

/**
 * The files of a model's folder, by a folder of the repository whose LFS store and server have their objects.
 * A file may lie in a submodule, or be linked into one.
 */
export async function byRepository<File extends { readonly path: string }>(
  source: Source,
  folder: string,
  files: readonly File[],
): Promise<Map<string, File[]>> {
  const roots = new Map<string, string | undefined>();
  const rootOf = (path: string) => getOrInsert(roots, path, () => repositoryRoot(resolve(source.cwd ?? '', path)));
  const owners = new Map<File, string>();
  for (const file of files) {
    const root = rootOf(folderOf((await source.realPath?.(file.path)) ?? file.path));
    if (root && root !== rootOf(folder)) owners.set(file, root);
  }
  return groupBy(files, (file) => owners.get(file) ?? folder);
}
