import pMap from 'p-map';
import { entryOf } from '../base/collections.js';
import { folderOf, isHubPath, joinPath, nameOf } from '../base/paths.js';
import { byteSize, shorten } from '../base/words.js';
import { decode, readJson } from '../formats/json/json.js';
import { unsafeShardName } from '../formats/shard-index.js';
import { POINTER_BYTES, readAnnexLink, readDvcEntry, readPointer, type StandIn } from '../formats/stand-in.js';
import { describeDamage } from '../formats/weights/damage.js';
import { readWeights } from '../formats/weights/read.js';
import type { Content, Entry, Source } from '../sources/source.js';
import type { JsonFile, Shard, StoredFile } from './facts.js';

/** Bounds both the requests to a server and the headers held unparsed. */
const CONCURRENT_READS = 16;
const MOST_DVC_BYTES = 100_000;
const LINK_PROBLEMS = {
  dangling: 'is a dangling symlink',
  outside: 'is a symlink that leaves the repository',
  loop: 'is a symlink in a loop',
};

export type OnProgress = (done: number, total: number) => void;

interface Opened {
  readonly file: StoredFile;
  readonly content?: Content;
}

const readAll = (content: Content): Promise<Uint8Array> => content.read(0, content.size);

/** A source that knows the SHA-256 has already looked behind the pointer. */
const mayBePointer = ({ oid, size }: Content & { oid?: string }): boolean => !oid && size > 0 && size < POINTER_BYTES;

/** The shards of a checkpoint share their folders, which are looked up once. */
const dvcFolders = new WeakMap<Source, Map<string, Promise<StandIn | undefined>>>();

/** DVC leaves the file absent, and a `.dvc` file beside it or beside a folder above it. */
async function dvcEntryFor(source: Source, path: string): Promise<StandIn | undefined> {
  if (path === '.' || path.endsWith('..') || isHubPath(path)) return undefined;
  const entry = await source.open(`${path}.dvc`);
  if (entry.kind === 'file' && entry.size < MOST_DVC_BYTES) return readDvcEntry(decode(await readAll(entry)));
  const known = dvcFolders.get(source) ?? new Map();
  dvcFolders.set(source, known);
  return entryOf(known, folderOf(path), (folder) => dvcEntryFor(source, folder));
}

async function standInFor(source: Source, path: string, entry: Entry): Promise<StandIn | undefined> {
  if (entry.kind === 'absent') return dvcEntryFor(source, path);
  if (entry.kind === 'broken-link') return readAnnexLink(entry.target);
  return entry.kind === 'file' && mayBePointer(entry) ? readPointer(decode(await readAll(entry))) : undefined;
}

/** Keeps a file that may be a pointer in memory, so that telling and then reading it cost one request. */
async function openEntry(source: Source, path: string): Promise<Entry> {
  const entry = await source.open(path);
  if (entry.kind !== 'file' || !mayBePointer(entry)) return entry;
  const bytes = await readAll(entry);
  return { ...entry, read: async (start, length) => bytes.subarray(start, start + length) };
}

async function openFile(source: Source, folder: string, name: string): Promise<Opened> {
  const path = joinPath(folder, name);
  const entry = await openEntry(source, path);
  const standIn = await standInFor(source, path, entry);
  if (standIn) {
    return { file: { name, path, state: 'stand-in', standIn: standIn.system, size: standIn.size, oid: standIn.oid } };
  }
  switch (entry.kind) {
    case 'file':
      return { file: { name, path, state: 'file', size: entry.size, oid: entry.oid }, content: entry };
    case 'broken-link': {
      const problem = `${LINK_PROBLEMS[entry.why]} (to ${shorten(entry.target, 160)})`;
      return { file: { name, path, state: 'broken-link', problem } };
    }
    case 'absent':
      return { file: { name, path, state: 'absent' } };
    default:
      return {
        file: { name, path, state: 'unreadable', problem: entry.kind === 'folder' ? 'is a folder' : entry.cause },
      };
  }
}

/** Adds the content behind those LFS pointers for which it can be had. */
async function followPointers(source: Source, folder: string, opened: Opened[], need: 'whole' | 'header') {
  const objects = opened.flatMap(({ file: { state, oid, size } }) =>
    state === 'stand-in' && oid && size ? [{ oid, size }] : [],
  );
  const found = objects.length ? await source.openLfs?.(folder, objects, need) : undefined;
  return opened.map((own): Opened => {
    const content = own.file.state === 'stand-in' ? found?.get(own.file.oid ?? '') : undefined;
    if (!content) return own;
    if (content === 'lost')
      return { file: { ...own.file, problem: 'is an LFS pointer whose object is not on the server' } };
    return { file: source.isVersioned ? { ...own.file, state: 'file', standIn: undefined } : own.file, content };
  });
}

export async function readJsonFile(source: Source, path: string, mostBytes: number): Promise<JsonFile> {
  const folder = folderOf(path);
  const opened = await openFile(source, folder, nameOf(path));
  const { size = 0 } = opened.file;
  if (size > mostBytes) {
    const problem = `is ${byteSize(size)}, past the limit of ${byteSize(mostBytes)}`;
    return { ...opened.file, state: 'unreadable', problem };
  }
  const [{ file, content } = opened] = await followPointers(source, folder, [opened], 'whole');
  return content ? { ...file, json: readJson(await readAll(content)) } : file;
}

async function readShard({ file, content }: Opened): Promise<Omit<Shard, 'listed'>> {
  if (!content?.size) return file;
  const { header, damage: cause } = await readWeights(file.name, content);
  return { ...file, header, cause, damage: cause && describeDamage(cause) };
}

/** Opens the named shards of one folder, and reads the headers that can be had. */
export async function readShards(
  source: Source,
  folder: string,
  listed: ReadonlyMap<string, readonly string[]>,
  onProgress?: OnProgress,
): Promise<Shard[]> {
  const open = async (name: string): Promise<Opened> =>
    unsafeShardName(name) ? { file: { name, path: name, state: 'refused' } } : openFile(source, folder, name);
  const opened = await pMap([...listed.keys()].sort(), open, { concurrency: CONCURRENT_READS });
  let done = 0;
  if (opened.length) onProgress?.(done, opened.length);
  const read = async (own: Opened): Promise<Shard> => {
    const shard = { ...(await readShard(own)), listed: listed.get(own.file.name) ?? [] };
    onProgress?.(++done, opened.length);
    return shard;
  };
  return pMap(await followPointers(source, folder, opened, 'header'), read, { concurrency: CONCURRENT_READS });
}
