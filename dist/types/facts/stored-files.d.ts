import type { Reader, Recorded } from '../formats/lock/lock.js';
import type { Content, Listing, Source } from '../sources/source.js';
import type { JsonFile, Shard, StoredFile } from './checkpoint.js';
import type { FolderLock } from './folder-lock.js';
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
export declare function viewOf(source: Source, path: string, listing: Listing): FolderView;
export interface Opened {
    readonly file: StoredFile;
    readonly content?: Content;
    /** Where it is known without reading the file. */
    readonly sha256?: string;
}
export declare const statFile: (folder: FolderView, name: string) => Promise<StoredFile>;
/** Each file with its content, where that can be had. Nothing but pointers is read. */
export declare function openFiles(folder: FolderView, names: readonly string[]): Promise<Opened[]>;
export declare function readWhole(folder: Place, name: string, maxBytes: number): Promise<StoredFile & {
    bytes?: Uint8Array;
}>;
/** A JSON file by a path that is known to be spelt right. Nothing is kept, so it suits a large index. */
export declare function readJsonFile(source: Source, path: string, maxBytes: number): Promise<JsonFile>;
/** What the folder's lock has of a file whose content is not at hand. */
export declare function fromLock(folder: FolderView, opened: Opened, reader: Reader): Promise<Recorded | undefined>;
/** Opens the named shards of one folder, and reads the headers that can be had. */
export declare function readShards(folder: FolderView, listed: ReadonlyMap<string, readonly string[]>, onProgress?: OnProgress): Promise<Shard[]>;
/** Files that no index lists tensors for. */
export declare const readUnlisted: (folder: FolderView, names: readonly string[], onProgress?: OnProgress) => Promise<Shard[]>;
export {};
