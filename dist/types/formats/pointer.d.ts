/** What a version control system keeps in place of a large file. */
export interface Pointer {
    readonly system: 'Git LFS' | 'git-annex' | 'DVC' | 'Xet';
    /** Of the real file, where the pointer gives it. */
    readonly size?: number;
    /** The SHA-256 of the real file, for Git LFS. */
    readonly oid?: string;
    /** The same from a key of git-annex, which no LFS store or server knows. */
    readonly annexHash?: string;
}
/** No pointer is longer. */
export declare const POINTER_BYTES = 1024;
/** Recognises a pointer by its content. */
export declare function readPointer(content: string): Pointer | undefined;
export declare function readAnnexLink(target: string): Pointer | undefined;
/** Reads a `.dvc` file. A size counts only when the file tracks one output, and that is not a folder. */
export declare function readDvcEntry(text: string): Pointer | undefined;
/** The pointer that a file holds, if it is small enough to be one. */
export declare const pointerIn: (file: {
    size: number;
    read(start: number, length: number): Promise<Uint8Array>;
}) => Promise<Pointer | undefined>;
