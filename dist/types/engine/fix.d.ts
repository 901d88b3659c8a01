import type { JsonPath } from '../formats/json/json.js';
export { asFloat } from '../formats/json/literals.js';
/** One change to one file. `file` and `to` are paths as the facts give them. */
export type FileEdit = 
/** The file and the objects on the way need not exist. `asFloat` may stand anywhere in the value. */
{
    readonly op: 'set';
    readonly file: string;
    readonly key: JsonPath;
    readonly value: unknown;
} | {
    readonly op: 'unset';
    readonly file: string;
    readonly key: JsonPath;
}
/** The keys of one object, which keep their places. */
 | {
    readonly op: 'rename-keys';
    readonly file: string;
    readonly key: JsonPath;
    nameOf(key: string): string;
}
/** The whole file, which need not exist. The text is made only when the fix is applied. */
 | {
    readonly op: 'write';
    readonly file: string;
    text(): string;
} | {
    readonly op: 'rename';
    readonly file: string;
    readonly to: string;
}
/** In one safetensors file. */
 | {
    readonly op: 'rename-tensors';
    readonly file: string;
    nameOf(tensor: string): string;
}
/** In the `__metadata__` of one safetensors file. */
 | {
    readonly op: 'set-metadata';
    readonly file: string;
    readonly name: string;
    readonly value: string;
};
export interface Fix {
    /** Such as "set hidden_size to 64". */
    readonly title: string;
    /** `safe`: the files leave one right answer. `unsafe`: it chooses, such as the tensors over the config. */
    readonly safety: 'safe' | 'unsafe';
    readonly edits: readonly FileEdit[];
    /** What a diff does not make plain, a line each. */
    readonly details?: readonly string[];
    /** It only lets the loader read what is there, so an error that shows after it is not its doing. */
    readonly uncovers?: boolean;
    /** No library writes what it undoes, so it is made even where only a loader that is no target minds. */
    readonly isForAnyTarget?: boolean;
}
export declare const safeFix: (title: string, ...edits: FileEdit[]) => Fix;
export declare const unsafeFix: (title: string, ...edits: FileEdit[]) => Fix;
export declare const setKey: ({ path }: {
    path: string;
}, key: JsonPath, value: unknown) => FileEdit;
export declare const unsetKey: ({ path }: {
    path: string;
}, key: JsonPath) => FileEdit;
export declare const renameKey: ({ path }: {
    path: string;
}, key: JsonPath, to: string) => FileEdit;
