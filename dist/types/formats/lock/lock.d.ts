import type { OnnxModel } from '../onnx/onnx.js';
import type { Damage } from '../weights/damage.js';
import type { Header } from '../weights/format.js';
/** It changes only with the syntax. A new field or reader needs no new version. */
export declare const LOCK_VERSION = 1;
/**
 * What a file's name says that it is, and so how it was read. Raise a revision when its reader records more: a check
 * that needs the addition then skips an entry of a lower one.
 */
export declare const REVISIONS: {
    readonly safetensors: 1;
    readonly torch: 1;
    readonly gguf: 1;
    readonly onnx: 1;
    readonly state: 1;
    readonly other: 1;
};
export type Reader = keyof typeof REVISIONS;
/** What a reader found in a file. */
export interface Recorded {
    readonly header?: Header;
    readonly damage?: Damage;
    readonly onnx?: Omit<OnnxModel, 'damage'>;
}
export interface LockEntry {
    readonly name: string;
    readonly sha256: string;
    readonly size: number;
    /** A later release may have written one that is not a `Reader` here. */
    readonly reader: string;
    readonly revision: number;
    /** The entry as it is written, from its reader on. */
    readonly body: string;
}
export interface StoredEntry extends LockEntry {
    /** Of its first line, in the text of the lock. */
    readonly offset: number;
    readonly tensorCount: number;
    /** Expands the patterns. Undefined if they name a tensor twice, or the kind of damage is not known here. */
    recorded(): Recorded | undefined;
}
export interface LockFault {
    readonly kind: 'damaged' | 'conflicted' | 'newer';
    /** It continues a sentence that starts with the file's name. */
    readonly cause: string;
    readonly offset: number;
}
export interface Lock {
    /** With a fault, these are the entries that are whole by themselves. They serve a repair, and are no evidence. */
    readonly entries: readonly StoredEntry[];
    readonly fault?: LockFault;
}
export declare const isOfLaterRelease: ({ reader, revision }: LockEntry) => boolean;
/** A tensor's line gives its bytes only where they are not these: the first number in a dtype's name counts bits. */
export declare const impliedBytes: (dtype: string, shape: readonly number[]) => number;
/**
 * When both sides of a merge change a file, git may join one's hash with the other's tensors. This line stands next to
 * the hash, so the two stay together, and then no longer fits.
 */
export declare const checksumOf: ({ size, body }: Pick<LockEntry, "size" | "body">) => string;
/** All of a lock is printable ASCII, so no editor, locale or table of Unicode can change it or hide a part. */
export declare const escapeWord: (text: string) => string;
export declare const unescapeWord: (text: string) => string;
/** JSON has no NaN or infinity, which a GGUF key may hold. */
export declare const valueText: (value: unknown) => string;
export declare const parseValue: (text: string) => unknown;
