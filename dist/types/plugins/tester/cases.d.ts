import type { Severity } from '../../engine/report.js';
import type { Requirement } from '../../facts/checkpoint.js';
import type { JsonObject, JsonPath } from '../../formats/json/json.js';
import type { SparseFile } from '../../sources/memory.js';
/** By path. A file is text, bytes, what `safetensors` gives, or else a value that is written as JSON. */
export type Folder = Readonly<Record<string, string | Uint8Array | SparseFile | object>>;
export type Edit = {
    readonly op: 'set';
    readonly file: string;
    readonly key: JsonPath;
    readonly value: unknown;
} | {
    readonly op: 'write';
    readonly file: string;
    readonly content: Folder[string];
} | {
    readonly op: 'replace';
    readonly file: string;
    readonly text: string | RegExp;
    readonly by: string;
} | {
    readonly op: 'rename';
    readonly file: string;
    readonly to: string;
} | {
    readonly op: 'remove';
    readonly file: string;
};
export declare const edit: {
    set: (file: string, key: string | JsonPath, value: unknown) => Edit;
    unset: (file: string, key: string | JsonPath) => Edit;
    write: (file: string, content: Folder[string]) => Edit;
    replace: (file: string, text: string | RegExp, by: string) => Edit;
    rename: (file: string, to: string) => Edit;
    remove: (file: string) => Edit;
};
/** A file of tensors, each given as `[dtype, shape]`. Their values are zeros, and take no memory. */
export declare function safetensors(tensors: Readonly<Record<string, readonly [string, readonly number[]]>>): SparseFile;
/** What a case may set, and what all the cases of a check may share. */
interface Setup {
    /** Files by path: text, bytes, `safetensors(…)`, or a value to write as JSON. */
    readonly from?: Folder;
    /** The folder as a base revision has it. */
    readonly base?: Folder;
    readonly require?: Requirement;
    readonly target?: string | readonly string[];
    readonly deep?: boolean;
    /** The findings of the other checks, each as "error missing-shard". Default: they are not looked at. */
    readonly others?: readonly string[];
}
export interface Case extends Setup {
    readonly name?: string;
    /** `edit.set(file, key, value)`, `unset`, `write`, `replace(file, text, by)`, `rename` and `remove`. */
    readonly change?: readonly Edit[];
    /** Part of the reason of a skip that the rule must give. */
    readonly skipped?: string | RegExp;
}
/** The fields after `subjects` describe the first finding. A text need only be a part of the message or help. */
export interface InvalidCase extends Case {
    /** Those of the findings, in order. */
    readonly subjects: readonly string[];
    /** Default: the rule's. */
    readonly severity?: Severity;
    readonly message?: string | RegExp;
    readonly help?: string | RegExp;
    readonly file?: string;
    readonly line?: number;
    readonly tensors?: readonly string[];
    /** Its fix, after which the rule must no longer find what it had a fix for. False: it has none. */
    readonly fix?: 'safe' | 'unsafe' | false;
    /** By path, what a file is after the fixes: its text, a pattern, some of its JSON fields, its tensors' names, or null for gone. */
    readonly fixed?: Readonly<Record<string, string | RegExp | JsonObject | readonly string[] | null>>;
}
export interface Cases extends Setup {
    /** The rule must find nothing here. */
    readonly from: Folder;
    readonly valid?: readonly Case[];
    readonly invalid: readonly InvalidCase[];
}
export {};
