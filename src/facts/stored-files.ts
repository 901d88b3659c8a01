import { posix } from 'node:path';
import pMap from 'p-map';
import { readJson } from '../formats/json/json.js';
import type { Reader, Recorded } from '../formats/lock/lock.js';
import { POINTER_BYTES, type Pointer, pointerIn, readAnnexLink } from '../formats/pointer.js';
import { unsafeShardName } from '../formats/shard-index.js';
import { formatByName, readWeights } from '../formats/weights/read.js';
import { byRepository } from '../sources/lfs/owner.js';
import type { Content, Entry, Listing, Source } from '../sources/source.js';
import { getOrInsert } from '../util/collections.js';
import { folderOf, joinPath, nameOf } from '../util/paths.js';
import { LOCK_NAME } from '../util/project.js';
import type { JsonFile, Shard, StoredFile } from './checkpoint.js';
import { dvcEntryFor } from './dvc.js';
import type { FolderLock } from './folder-lock.js';
import { maxBytesOf } from './roles.js';

/** Bounds both the requests to a server and the headers held unparsed. */
const CONCURRENT_READS = 16;

export type OnProgress = (done: number, total: number) => void;

/** A folder, as far as opening its files needs it. */
export interface FolderView {
  readonly source: Source;
  readonly path: string;
  /** By the listing, since a disk that ignores case also opens a name that no other system would find. */
  has(name: string): Promise<boolean>;
  /** Undefined if it has none. */
  lock(): Promise<FolderLock | undefined>;
  /** For a base revision: the lock after the change, which knows the files that did not change. */
  readonly laterLock?: FolderView['lock'];
}

type Place = Pick<FolderView, 'source' | 'path' | 'has'>;

export function viewOf(source: Source, path: string, listing: Listing): FolderView {
  const namesIn = ({ files, folders }: Listing) => new Set([...files, ...folders]);
  const listed = new Map([['.', Promise.resolve(namesIn(listing))]]);
  async function has(name: string): Promise<boolean> {
    const parent = folderOf(name);
    if (name === '.') return true;
    if (!(await has(parent))) return false;
    const names = await getOrInsert(listed, parent, () => source.list(joinPath(path, parent)).then(namesIn));
    return names.has(nameOf(name));
  }
  const place: Place = { source, path, has: (name) => has(posix.normalize(name).replace(/\/$/, '')) };
  let lock: Promise<FolderLock | undefined> | undefined;
  return { ...place, lock: () => (lock ??= openLock(place, listing)) };
}

async function openLock(folder: Place, { files }: Listing): Promise<FolderLock | undefined> {
  if (!files.includes(LOCK_NAME)) return undefined;
  const { folderLockOf } = await import('./folder-lock.js');
  return folderLockOf(await readWhole(folder, LOCK_NAME, maxBytesOf(LOCK_NAME)));
}

export interface Opened {
  readonly file: StoredFile;
  readonly content?: Content;
  /** Where it is known without reading the file. */
  readonly sha256?: string;
}

const readAll = (content: Content): Promise<Uint8Array> => content.read(0, content.size);

/** A source that knows the SHA-256 has already looked behind the pointer. */
const mayBePointer = ({ oid, size }: Content & { oid?: string }): boolean => !oid && size > 0 && size < POINTER_BYTES;

async function pointerFor(source: Source, path: string, entry: Entry): Promise<Pointer | undefined> {
  if (entry.kind === 'absent') return dvcEntryFor(source, path);
  if (entry.kind === 'broken-link') return readAnnexLink(entry.target);
  return entry.kind === 'file' && mayBePointer(entry) ? pointerIn(entry) : undefined;
}

/** Keeps a file that may be a pointer in memory, so that telling and then reading it cost one request. */
async function openEntry(source: Source, path: string): Promise<Entry> {
  const entry = await source.open(path);
  if (entry.kind !== 'file' || !mayBePointer(entry)) return entry;
  const bytes = await readAll(entry);
  return { ...entry, read: async (start, length) => bytes.subarray(start, start + length) };
}

async function openFile({ source, path: folder, has }: Place, name: string): Promise<Opened> {
  if (unsafeShardName(name)) return { file: { name, path: name, state: 'refused' } };
  const path = joinPath(folder, name);
  const entry: Entry = (await has(name)) ? await openEntry(source, path) : { kind: 'absent' };
  const standIn = await pointerFor(source, path, entry);
  if (standIn) {
    const { system, size, oid, annexHash } = standIn;
    return { file: { name, path, state: 'stand-in', standIn: system, size, oid }, sha256: oid ?? annexHash };
  }
  switch (entry.kind) {
    case 'file':
      return {
        file: { name, path, state: 'file', size: entry.size, oid: entry.oid },
        content: entry,
        sha256: entry.oid,
      };
    case 'broken-link':
      return { file: { name, path, state: 'broken-link', fault: { code: entry.why, target: entry.target } } };
    case 'absent':
      return { file: { name, path, state: 'absent' } };
    case 'folder':
      return { file: { name, path, state: 'unreadable', fault: { code: 'folder' } } };
    case 'unreadable':
      if (entry.isWithheld) return { file: { name, path, state: 'unreadable', isWithheld: true } };
      return { file: { name, path, state: 'unreadable', fault: { code: 'unreadable', cause: entry.cause } } };
  }
}

/** Adds the content behind those LFS pointers for which it can be had. */
async function followPointers({ source, path }: Place, opened: Opened[], need: 'whole' | 'header') {
  const pointers = opened.flatMap(({ file: { path, state, oid, size } }) =>
    source.openLfs && state === 'stand-in' && oid && size ? [{ path, oid, size }] : [],
  );
  const found = new Map<string, Content | 'missing' | undefined>();
  for (const [owner, owned] of await byRepository(source, path, pointers)) {
    const contents = await source.openLfs?.(
      owner,
      owned.map(({ oid, size }) => ({ oid, size })),
      need,
    );
    for (const pointer of owned) found.set(pointer.path, contents?.get(pointer.oid));
  }
  return opened.map((one): Opened => {
    const { file } = one;
    const content = found.get(file.path);
    if (!content) return one;
    if (content === 'missing') return { ...one, file: { ...file, fault: { code: 'lost' } } };
    return { ...one, file: source.isVersioned ? { ...file, state: 'file', standIn: undefined } : file, content };
  });
}

export const statFile = async (folder: FolderView, name: string): Promise<StoredFile> =>
  (await openFile(folder, name)).file;

/** Each file with its content, where that can be had. Nothing but pointers is read. */
export async function openFiles(folder: FolderView, names: readonly string[]): Promise<Opened[]> {
  const opened = await pMap(names, (name) => openFile(folder, name), { concurrency: CONCURRENT_READS });
  return followPointers(folder, opened, 'header');
}

export async function readWhole(
  folder: Place,
  name: string,
  maxBytes: number,
): Promise<StoredFile & { bytes?: Uint8Array }> {
  const opened = await openFile(folder, name);
  const { size = 0 } = opened.file;
  if (size > maxBytes) return { ...opened.file, state: 'unreadable', fault: { code: 'too-large', size, maxBytes } };
  const [{ file, content } = opened] = await followPointers(folder, [opened], 'whole');
  return content ? { ...file, bytes: await readAll(content) } : file;
}

/** A JSON file by a path that is known to be spelt right. Nothing is kept, so it suits a large index. */
export async function readJsonFile(source: Source, path: string, maxBytes: number): Promise<JsonFile> {
  const { bytes, ...file } = await readWhole(
    { source, path: folderOf(path), has: async () => true },
    nameOf(path),
    maxBytes,
  );
  return bytes ? { ...file, json: readJson(bytes) } : file;
}

/** What the folder's lock has of a file whose content is not at hand. */
export async function fromLock(folder: FolderView, opened: Opened, reader: Reader): Promise<Recorded | undefined> {
  const { content, sha256 } = opened;
  if (!sha256 || (content && !folder.source.prefersLock)) return undefined;
  return (await folder.lock())?.recordOf(opened, reader) ?? (await folder.laterLock?.())?.recordOf(opened, reader);
}

async function readShard(folder: FolderView, opened: Opened): Promise<Omit<Shard, 'listed'>> {
  const { file, content } = opened;
  const locked = await fromLock(folder, opened, formatByName(file.name));
  if (locked) return { ...file, header: locked.header, cause: locked.damage, isLocked: true };
  if (!content?.size) return file;
  const { header, damage: cause } = await readWeights(file.name, content);
  return { ...file, header, cause };
}

/** Opens the named shards of one folder, and reads the headers that can be had. */
export async function readShards(
  folder: FolderView,
  listed: ReadonlyMap<string, readonly string[]>,
  onProgress?: OnProgress,
): Promise<Shard[]> {
  let done = 0;
  if (listed.size) onProgress?.(done, listed.size);
  const read = async (one: Opened): Promise<Shard> => {
    const shard = { ...(await readShard(folder, one)), listed: listed.get(one.file.name) ?? [] };
    onProgress?.(++done, listed.size);
    return shard;
  };
  return pMap(await openFiles(folder, [...listed.keys()].sort()), read, { concurrency: CONCURRENT_READS });
}

/** Files that no index lists tensors for. */
export const readUnlisted = (folder: FolderView, names: readonly string[], onProgress?: OnProgress): Promise<Shard[]> =>
  readShards(folder, new Map(names.map((name) => [name, []])), onProgress);
