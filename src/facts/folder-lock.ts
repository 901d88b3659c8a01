import { LIMITS } from '../formats/limits.js';
import type { Lock, Reader, Recorded, StoredEntry } from '../formats/lock/lock.js';
import { readLock } from '../formats/lock/read.js';
import { decode } from '../formats/text.js';
import { getOrInsert, groupBy } from '../util/collections.js';
import type { StoredFile } from './checkpoint.js';

interface Hashed {
  readonly file: StoredFile;
  readonly sha256?: string;
}

/** A folder's `shard-lint.lock`, readable or not. */
export interface FolderLock extends Lock {
  readonly file: StoredFile;
  /** Undefined when the content could not be had. */
  readonly text?: string;
  /** By hash and size, so a file may have been renamed. */
  entryFor(file: Hashed, reader?: Reader): StoredEntry | undefined;
  /** Undefined where the lock is no evidence. */
  recordOf(file: Hashed, reader: Reader): Recorded | undefined;
}

export function folderLockOf({ bytes, ...file }: StoredFile & { bytes?: Uint8Array }): FolderLock {
  const text = bytes && decode(bytes);
  const { entries, fault }: Lock = text === undefined ? { entries: [] } : readLock(text);
  const byHash = groupBy(entries, ({ sha256, size }) => `${sha256} ${size}`);
  const entryFor: FolderLock['entryFor'] = ({ file: { size }, sha256 }, reader) =>
    byHash.get(`${sha256} ${size}`)?.find((entry) => !reader || entry.reader === reader);
  const records = new Map<string, Recorded | null>();
  // Any number of pointers may name one entry.
  let tensorsLeft: number = LIMITS.lockTensors;
  const expand = (entry?: StoredEntry): Recorded | null => {
    tensorsLeft -= entry?.tensorCount ?? 0;
    return (tensorsLeft >= 0 && entry?.recorded()) || null;
  };
  return {
    ...{ file, text, entries, fault, entryFor },
    recordOf: (one, reader) =>
      getOrInsert(records, `${reader} ${one.sha256} ${one.file.size} ${one.file.name}`, () =>
        fault ? null : expand(entryFor(one, reader)),
      ) ?? undefined,
  };
}
