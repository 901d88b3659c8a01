import type { Damage } from './damage.js';
export interface Layout {
    readonly dtype: string;
    readonly shape: readonly number[];
    readonly bytes: number;
}
/** Gives a function that returns one object for all equal layouts. */
export declare const layoutSharer: () => ((layout: Layout) => Layout);
export type Scalar = number | string | boolean;
/** What is kept of a GGUF token list. */
export interface TokenSummary {
    /** By id: the tokens that a key names, that the template holds, or that may end an answer, and the space and newline. */
    readonly texts: Readonly<Record<number, string>>;
    /** How many of `<0x00>` to `<0xFF>` it has. */
    readonly byteTokens: number;
    /** The ids of the first token that is listed twice. */
    readonly repeated?: readonly [number, number];
}
/** A short list has its items. A long one, and each list of the tokenizer, has a hash in their place. */
export interface List {
    readonly length: number;
    readonly items?: readonly Scalar[];
    readonly hash?: string;
    /** Only in `tokenizer.ggml.tokens`. */
    readonly tokens?: TokenSummary;
}
/** What a GGUF key holds: a value or a list. It is plain JSON, and small whatever the size of the vocabulary. */
export interface KeyValue {
    /** Such as `u32`, `string` or `f32[]`. */
    readonly type: string;
    readonly value?: Scalar;
    readonly list?: List;
}
export interface Header {
    readonly names: readonly string[];
    /** In the order of `names`. Equal layouts are one object. */
    readonly layouts: readonly Layout[];
    readonly metadata?: Readonly<Record<string, string>>;
    readonly tensorBytes: number;
    readonly unknownDtypes: readonly string[];
    /** Only in GGUF. */
    readonly keys?: ReadonlyMap<string, KeyValue>;
}
/** A tensor's values are the `layout.bytes` bytes of the file from `start`. */
export interface Place {
    readonly name: string;
    readonly layout: Layout;
    readonly start: number;
}
/** A file that is read by ranges, each of which lies within it. */
export interface Ranges {
    readonly size: number;
    read(start: number, length: number): Promise<Uint8Array>;
}
/** A damaged file may still have a header, as when it is cut in its data. */
export interface Table {
    readonly header?: Header;
    readonly damage?: Damage;
    /** Where the values lie. It comes with the header, and may cost further reads. */
    readonly places?: () => Promise<Place[]>;
}
export interface WeightFormat {
    /** Reads no tensor data, and makes the checks of the format's own reader. It may throw `Refusal`. */
    readTable(file: Ranges): Promise<Table>;
}
export declare const sameShape: (a: readonly number[], b: readonly number[]) => boolean;
