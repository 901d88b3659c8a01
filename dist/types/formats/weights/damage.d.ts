type OfTensor = {
    tensor: string;
};
/** Each kind of damage with its data, and the words that continue a sentence that starts with the file's name. */
declare const WORDS: {
    'web-page': () => string;
    'damaged-pointer': () => string;
    'conflicted-pointer': () => string;
    text: ({ start }: {
        start: string;
    }) => string;
    'other-format': ({ found, expected }: {
        found: string;
        expected: string;
    }) => string;
    'unknown-format': ({ expected }: {
        expected: string;
    }) => string;
    zeros: () => string;
    tiny: ({ size }: {
        size: number;
    }) => string;
    'cut-header': ({ size, needed }: {
        size: number;
        needed: number;
    }) => string;
    cut: ({ bytes }: {
        bytes: number;
    }) => string;
    trailing: ({ bytes }: {
        bytes: number;
    }) => string;
    'huge-header': ({ length, limit }: {
        length: string;
        limit: number;
    }) => string;
    'too-many': ({ things, limit }: {
        things: string;
        limit: number;
    }) => string;
    'long-name': () => string;
    'huge-shape': ({ tensor }: OfTensor) => string;
    gap: ({ tensor }: OfTensor) => string;
    overlap: ({ tensor }: OfTensor) => string;
    backwards: ({ tensor }: OfTensor) => string;
    'wrong-bytes': ({ tensor, layout, needed, }: OfTensor & {
        layout: {
            dtype: string;
            shape: readonly number[];
            bytes: number;
        };
        needed: number;
    }) => string;
    'not-utf8': () => string;
    'not-json': () => string;
    'nul-padding': () => string;
    'json-limit': ({ limit }: {
        limit: string;
    }) => string;
    fraction: () => string;
    'huge-number': () => string;
    'bad-metadata': () => string;
    'bad-entry': ({ tensor }: OfTensor) => string;
    'repeated-field': ({ field, tensor }: {
        field: string;
        tensor?: string;
    }) => string;
    'lone-surrogate': ({ text }: {
        text: string;
    }) => string;
    'cut-zip': () => string;
    'bad-zip': () => string;
    deflated: () => string;
    'absent-record': ({ record }: {
        record: string;
    }) => string;
    'short-record': ({ record, bytes, needed }: {
        record: string;
        bytes: number;
        needed: number;
    }) => string;
    'bad-pickle': ({ offset }: {
        offset: number;
    }) => string;
    'bad-storage': () => string;
    'bad-view': ({ tensor }: OfTensor) => string;
    'meta-tensor': ({ tensor }: OfTensor) => string;
    'untyped-legacy': () => string;
    'plain-pickle': () => string;
    torchscript: () => string;
    'no-state-dict': () => string;
    nested: ({ key }: {
        key: string;
    }) => string;
    'refused-global': ({ globals }: {
        globals: readonly string[];
    }) => string;
    'refused-opcode': ({ opcode }: {
        opcode: string;
    }) => string;
    'cut-protobuf': () => string;
    'bad-protobuf': ({ offset }: {
        offset: number;
    }) => string;
    'absent-part': ({ part }: {
        part: string;
    }) => string;
    'gguf-version': ({ version }: {
        version: number;
    }) => string;
    'big-endian': () => string;
    'bad-key-type': ({ key }: {
        key: string;
    }) => string;
    'bad-alignment': ({ given }: {
        given: string;
    }) => string;
    'repeated-tensor': ({ tensor }: OfTensor) => string;
    'wrong-offset': ({ tensor, offset, expected }: OfTensor & {
        offset: number;
        expected: number;
    }) => string;
    'partial-block': ({ tensor, row, dtype, block }: OfTensor & {
        row: number;
        dtype: string;
        block: number;
    }) => string;
};
type Words = typeof WORDS;
/** Why a file's reader refuses it: a code with data. */
export type Damage = {
    [Code in keyof Words]: {
        readonly code: Code;
    } & (Parameters<Words[Code]> extends [infer Data] ? Data : unknown);
}[keyof Words];
export declare const describeDamage: (damage: Damage) => string;
/** For damage that was stored: its code is known here, and its data fit. A lock keeps both, so neither may be renamed. */
export declare function isDamage(stored: Damage): boolean;
/** Ends the reading of a file. */
export declare class Refusal extends Error {
    readonly damage: Damage;
    constructor(damage: Damage);
}
export {};
