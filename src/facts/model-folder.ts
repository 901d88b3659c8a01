import { posix } from 'node:path';
import { readJson } from '../formats/json/json.js';
import { decode } from '../formats/text.js';
import { EMPTY_LISTING } from '../sources/listings.js';
import type { Listing, Source } from '../sources/source.js';
import { getOrInsert } from '../util/collections.js';
import { Unlistable } from '../util/errors.js';
import { isHubPath, joinPath, nameOf } from '../util/paths.js';
import type { Document, JsonFile, StoredFile } from './checkpoint.js';
import { maxBytesOf } from './roles.js';
import { type FolderView, readWhole, statFile, viewOf } from './stored-files.js';

/** A folder of any source. Each file is read once, within the size limit of its role, and through its LFS pointer. */
export interface ModelFolder extends FolderView {
  /** Its files, sorted. */
  readonly names: readonly string[];
  readonly folders: readonly string[];
  /** The state and size of a file, which is not read. Here and below, a name may lead into a subfolder. */
  file(name: string): Promise<StoredFile>;
  bytes(name: string): Promise<StoredFile & { readonly bytes?: Uint8Array }>;
  text(name: string): Promise<Document>;
  json(name: string): Promise<JsonFile>;
  /** Another folder of the same tree, by a relative path that may start with "..". Empty if there is none. */
  at(path: string): Promise<ModelFolder>;
  /** By path, the text of all that was read here and through `at`, which gives findings their lines. */
  readonly texts: ReadonlyMap<string, string>;
}

interface Shared {
  readonly texts: Map<string, string>;
  readonly opened: Map<string, Promise<ModelFolder>>;
}

function once<Value>(read: (name: string) => Promise<Value>): (name: string) => Promise<Value> {
  const known = new Map<string, Promise<Value>>();
  return (name) => getOrInsert(known, name, read);
}

function folderFrom(source: Source, path: string, listing: Listing, shared: Shared): ModelFolder {
  const view = viewOf(source, path, listing);
  const whole = (name: string) => readWhole(view, name, maxBytesOf(nameOf(name)));
  const bytesOf = once(whole);
  return {
    ...view,
    names: listing.files.toSorted(),
    folders: listing.folders.toSorted(),
    texts: shared.texts,
    file: once((name) => statFile(view, name)),
    async lock() {
      const lock = await view.lock();
      if (lock?.text) shared.texts.set(lock.file.path, lock.text);
      return lock;
    },
    bytes: bytesOf,
    text: once(async (name) => {
      const { bytes, ...file } = await bytesOf(name);
      if (!bytes) return file;
      const text = decode(bytes);
      shared.texts.set(file.path, text);
      return { ...file, text };
    }),
    json: once(async (name) => {
      const { bytes, ...file } = await whole(name);
      if (!bytes) return file;
      const json = readJson(bytes);
      shared.texts.set(file.path, json.text);
      return { ...file, json };
    }),
    async at(relative) {
      const joined = joinPath(path, relative || '.');
      // A path from a model's own files must not pick a place outside the tree, or no place at all.
      if (/^\/|^[a-z]:|[\\\0]/i.test(relative)) return folderFrom(source, joined, EMPTY_LISTING, shared);
      return openOrEmpty(source, (isHubPath(path) ? joined : posix.normalize(joined)).replace(/\/\.?$/, ''), shared);
    },
  };
}

const open = (source: Source, path: string, shared: Shared): Promise<ModelFolder> =>
  getOrInsert(shared.opened, path, async () => folderFrom(source, path, await source.list(path), shared));

/** Nobody asked for that folder to be linted, so if it cannot be listed it is empty, and does not end the run. */
const openOrEmpty = (source: Source, path: string, shared: Shared): Promise<ModelFolder> =>
  open(source, path, shared).catch((error: unknown) => {
    if (error instanceof Unlistable) return folderFrom(source, path, EMPTY_LISTING, shared);
    throw error;
  });

const unshared = (): Shared => ({ texts: new Map(), opened: new Map() });

export const openFolder = (source: Source, path: string): Promise<ModelFolder> => open(source, path, unshared());

/** A folder before a change. The change may be the one that adds the lock. */
export const openEarlierFolder = async (source: Source, path: string, later: ModelFolder): Promise<ModelFolder> => ({
  ...(await openFolder(source, path)),
  laterLock: later.lock,
});

/** A folder that a model merely refers to. */
export const openNeighbour = (source: Source, path: string): Promise<ModelFolder> =>
  openOrEmpty(source, path, unshared());
