export interface Layout {
    readonly dtype: string;
    readonly shape: readonly number[];
    readonly bytes: number;
}
export interface Header {
    readonly names: readonly string[];
    /** In the order of `names`. Equal layouts are one object. */
    readonly layouts: readonly Layout[];
    readonly metadata?: Readonly<Record<string, string>>;
    readonly tensorBytes: number;
    readonly unknownDtypes: readonly string[];
}
/** `damage` continues a sentence that starts with the file's name. A file of the wrong length still has a header. */
interface HeaderReading {
    readonly header?: Header;
    readonly damage?: string;
}
export declare const DTYPE_BITS: ReadonlyMap<string, number>;
/** Reads the header alone, and makes the checks of the reference reader, in its order. */
export declare function readHeader(size: number, read: (start: number, length: number) => Promise<Uint8Array>): Promise<HeaderReading>;
/** What a file is, when it is plainly text where weights should be. */
export declare function textInPlaceOfWeights(start: Uint8Array): string | undefined;
export declare const sameShape: (a: readonly number[], b: readonly number[]) => boolean;
export {};
