import type { LoaderId } from '../data/releases.js';
import type { VersionRange } from '../util/versions.js';
import type { JsonFile, SomeFacts } from './checkpoint.js';
/** Advice that the command, the hook and the Action each word in their own way. */
export type Remedy = {
    readonly code: 'fetch';
    readonly what: 'index' | 'headers';
} | {
    readonly code: 'kept-elsewhere';
} | {
    readonly code: 'base-model';
};
/** Why a fact, or a part of one, could not be had. The engine words the skip. */
export interface Unread<Part = undefined> {
    readonly unread: string;
    /** What goes unchecked. Default: the `what` of the check. */
    readonly what?: string;
    readonly remedy?: Remedy;
    /** The data does not cover this class, method or scheme, so no target can be said to load it. */
    readonly isUnlearnt?: boolean;
    /** It holds for these releases alone, and is a skip only where one of them is a target. */
    readonly releases?: readonly (VersionRange & {
        readonly loader: LoaderId;
    })[];
    /** The part that was read, on which a check still runs. */
    readonly known?: Part;
}
export declare const isUnread: (answer: unknown) => answer is Unread<unknown>;
export declare const WITHHELD = "is linked from outside the linted tree";
export declare const SHOW_LINKED = "name a folder that holds both the link and its target";
/** Only a pointer is at hand, or the file is withheld. */
export declare const isUnfetched: (file?: JsonFile) => boolean;
/** There is an index, and its text could not be had. */
export declare const isIndexUnread: ({ indexFile }: SomeFacts) => boolean;
/** Why the content of a small file could not be had. */
export declare const unreadFile: (file: JsonFile, what?: string) => Unread;
/** Why some or all shard headers were not read, and how to have them. */
export declare function unreadHeaders({ files, headers }: Pick<SomeFacts, 'files' | 'headers'>): Unread | undefined;
