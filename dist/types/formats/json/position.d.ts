import type { JsonPath } from './json.js';
export interface Span {
    readonly offset: number;
    readonly length: number;
}
/**
 * Where each path's key and value stand, from one pass over the text. Of duplicate keys the last counts,
 * as it does on loading. A path that is not there gives its nearest parent.
 */
export declare function findSpans(text: string, paths: readonly JsonPath[]): {
    key?: Span;
    value?: Span;
}[];
export declare const countKeys: (value: unknown) => number;
/** Each repeat of a key within one object, which `JSON.parse` hides. `keys` is the number that it found. */
export declare function findDuplicateKeys(text: string, keys: number): (Span & {
    readonly key: string;
})[];
/**
 * Turns offsets into lines and columns, counted from 1; the column in UTF-16 code units, as editors and SARIF count.
 * Offsets must come in ascending order, so that any number of them costs one pass.
 */
export declare function lineCounter(text: string): (offset: number) => {
    line: number;
    column: number;
};
/** The values at some keys as the text spells them, since Python tells 4.0 from 4. Empty where there is none. */
export declare const spellingsAt: (text: string, keys: readonly JsonPath[]) => string[];
