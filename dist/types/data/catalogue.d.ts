import type { Version } from '../util/versions.js';
import type { Entry } from './entry.js';
export type Library = 'transformers' | 'diffusers';
export interface Catalogue {
    /** The model types of transformers, or the classes of diffusers. */
    types(library?: Library): readonly string[];
    /** `type` may be any text: one that is not listed is never opened. */
    entry(type: string, library?: Library): Entry | undefined;
    /** The entries of transformers that hold each of some words. This reads every file, so it is for explaining a mismatch. */
    search(words: readonly string[]): Entry[];
    /** A plugin gave it, so it describes the model's code wherever that lives. */
    isSupplied(entry: Entry): boolean;
    /** Whether the older release has another form of any entry that was read so far. */
    differsInOlder(): boolean;
}
/** The release of transformers whose entries are kept beside the newest, as differences. */
export declare const olderCatalogueRelease: () => Version;
/**
 * The entries that come with shard-lint, each read when it is first asked for, behind those that plugins supply.
 * They are those of the newest release, unless `release` is the older one.
 */
export declare function openCatalogue(supplied?: readonly Entry[], release?: Version): Catalogue;
