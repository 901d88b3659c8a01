import type { Lock, Reader, Recorded, StoredEntry } from '../formats/lock/lock.js';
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
export declare function folderLockOf({ bytes, ...file }: StoredFile & {
    bytes?: Uint8Array;
}): FolderLock;
export {};
