import type { Source } from '../sources/source.js';
import type { Document, JsonFile, StoredFile } from './checkpoint.js';
import { type FolderView } from './stored-files.js';
/** A folder of any source. Each file is read once, within the size limit of its role, and through its LFS pointer. */
export interface ModelFolder extends FolderView {
    /** Its files, sorted. */
    readonly names: readonly string[];
    readonly folders: readonly string[];
    /** The state and size of a file, which is not read. Here and below, a name may lead into a subfolder. */
    file(name: string): Promise<StoredFile>;
    bytes(name: string): Promise<StoredFile & {
        readonly bytes?: Uint8Array;
    }>;
    text(name: string): Promise<Document>;
    json(name: string): Promise<JsonFile>;
    /** Another folder of the same tree, by a relative path that may start with "..". Empty if there is none. */
    at(path: string): Promise<ModelFolder>;
    /** By path, the text of all that was read here and through `at`, which gives findings their lines. */
    readonly texts: ReadonlyMap<string, string>;
}
export declare const openFolder: (source: Source, path: string) => Promise<ModelFolder>;
/** A folder before a change. The change may be the one that adds the lock. */
export declare const openEarlierFolder: (source: Source, path: string, later: ModelFolder) => Promise<ModelFolder>;
/** A folder that a model merely refers to. */
export declare const openNeighbour: (source: Source, path: string) => Promise<ModelFolder>;
