import type { Source } from './source.js';
/** A file that starts with `head`, and is zeros from there to `size`. */
export interface SparseFile {
    readonly head: Uint8Array;
    readonly size: number;
}
export declare function openMemory(files: ReadonlyMap<string, SparseFile>): Source;
