// The search of a tree for checkpoints.
import { join, resolve, sep } from 'node:path';
import type { Source } from '../sources/source.js';
import { Unlistable } from '../util/errors.js';
import { folderOf, joinPath } from '../util/paths.js';
import { digits } from '../util/words.js';
import { type CheckpointRef, checkpointsAt, isSearched } from './discover.js';
import { standaloneIn } from './standalone.js';

/**
 * A link may lead to a whole disk.
 * @limit Folders behind one symlink. With more, the link is reported as not checked.
 */
export const MAX_LINKED_FOLDERS = 10_000;

interface Place {
  readonly folder: string;
  readonly above: readonly CheckpointRef[];
}

const unsearchedLink = (path: string, unsearched: string): CheckpointRef => ({
  path,
  folder: path,
  form: 'single',
  names: [],
  isWeightless: true,
  unsearched,
});

/** The checkpoints under a folder. Links to folders come last, so each folder is found once and by its own name. */
export async function searchFolder(
  source: Source,
  root: string,
  isExcluded: (path: string) => boolean,
  aboveRoot: readonly CheckpointRef[] = [],
): Promise<CheckpointRef[]> {
  const found: CheckpointRef[] = [];
  const links: Place[] = [];
  const seen = new Set<string>();
  let foldersLeft = Number.POSITIVE_INFINITY;
  const realOf = async (path: string) => resolve(source.cwd ?? '/', (await source.realPath?.(path)) ?? path);

  async function search({ folder, above }: Place, real: string): Promise<void> {
    if (seen.has(real) || --foldersLeft < 0) return;
    seen.add(real);
    const listing = await source.list(folder);
    const here = await checkpointsAt(source, folder, listing.files, above);
    const alone = await standaloneIn(source, folder, listing.files, { beside: here });
    found.push(...[...here, ...alone].filter(({ path }) => !isExcluded(path)));
    const linked = new Set(listing.links);
    for (const name of listing.folders.toSorted()) {
      const below = { folder: joinPath(folder, name), above: [...above, ...here] };
      if (!isSearched(name) || isExcluded(below.folder)) continue;
      if (linked.has(name)) links.push(below);
      else await search(below, join(real, name));
    }
  }

  /** Says why, if the search is not complete. */
  async function follow(link: Place): Promise<string | undefined> {
    if (!source.realPath) return 'its target is not known';
    const real = await realOf(link.folder);
    // A link to a folder around it is a loop.
    if (join(await realOf(folderOf(link.folder)), sep).startsWith(join(real, sep))) return undefined;
    try {
      await search(link, real);
    } catch (error) {
      if (error instanceof Unlistable) return 'a folder there cannot be listed';
      throw error;
    }
    return foldersLeft < 0 ? `it leads to more than ${digits(MAX_LINKED_FOLDERS)} folders` : undefined;
  }

  await search({ folder: root, above: aboveRoot }, await realOf(root));
  for (const link of links.splice(0)) {
    foldersLeft = MAX_LINKED_FOLDERS;
    // The links behind a link share its limit.
    let reason = await follow(link);
    for (let next = links.pop(); next; next = links.pop()) reason = (await follow(next)) ?? reason;
    if (reason) found.push(unsearchedLink(link.folder, reason));
  }
  if (found.length) return found;
  const { files } = await source.list(root);
  const beside = await checkpointsAt(source, root, files, aboveRoot);
  return (await standaloneIn(source, root, files, { beside, isLastResort: true })).filter(
    ({ path }) => !isExcluded(path),
  );
}
