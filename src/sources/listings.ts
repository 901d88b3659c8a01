import { getOrInsert } from '../util/collections.js';
import { folderOf, nameOf } from '../util/paths.js';
import type { Listing } from './source.js';

export const EMPTY_LISTING: Listing = { files: [], folders: [] };

/** The folders that hold a path, the nearest first and "." last. */
export const foldersAbove = (path: string): string[] =>
  path === '.' ? [] : [folderOf(path), ...foldersAbove(folderOf(path))];

/** The folders that a flat list of file paths implies, and further ones that may be empty. The top one is ".". */
export function listingsOf(paths: Iterable<string>, folders: Iterable<string> = []): ReadonlyMap<string, Listing> {
  type Open = { files: string[]; folders: string[] };
  const listings = new Map<string, Open>([['.', { files: [], folders: [] }]]);
  const listingOf = (folder: string): Open =>
    getOrInsert(listings, folder, () => {
      listingOf(folderOf(folder)).folders.push(nameOf(folder));
      return { files: [], folders: [] };
    });
  for (const path of paths) listingOf(folderOf(path)).files.push(nameOf(path));
  for (const folder of folders) listingOf(folder);
  return listings;
}
