/** How the skips of a lint's diff name the old side. */
export declare const THE_BASE = "the base";
/** What a folder holds. Whatever is absent is unknown, or is not there. */
export interface FolderOutline {
    /** These two are of one checkpoint's weights. */
    readonly parameters?: number;
    readonly bytes?: number;
    /** The tokenizer's size, with its added tokens. */
    readonly vocabulary?: number;
    /** By role, such as `eos_token`. */
    readonly specialTokens?: Readonly<Record<string, string>>;
    /** Where `generate` stops. */
    readonly stopTokens?: readonly {
        readonly id: number;
        readonly text?: string;
    }[];
    /** The names of the chat templates. */
    readonly templates?: readonly string[];
    readonly adapter?: {
        readonly method?: string;
        readonly rank?: number;
        /** From `rank_pattern`. */
        readonly otherRanks?: readonly number[];
        readonly alpha?: number;
        readonly targets?: readonly string[];
        readonly base?: string;
    };
    /** The class of a diffusers pipeline. */
    readonly pipeline?: string;
    /** Of a diffusers or sentence-transformers pipeline. */
    readonly parts?: readonly {
        readonly name: string;
        readonly class: string;
    }[];
}
/** A checkpoint in a few figures. Whatever is absent is unknown. */
export interface Outline extends FolderOutline {
    readonly path: string;
    readonly architecture?: string;
    /** "none" for plain weights. */
    readonly scheme?: string;
    readonly tensors?: number;
    readonly shards: number;
    readonly layers?: number;
    readonly experts?: number;
}
export interface Change {
    readonly kind: 'figure' | 'renamed' | 'experts' | 'quantised' | 'added' | 'removed' | 'shape' | 'dtype' | 'storage' | 'config' | 'tokenizer' | 'generation' | 'template' | 'prompt' | 'adapter' | 'part' | 'settings' | 'file';
    /** One line that needs no other. */
    readonly summary: string;
    readonly from?: string;
    readonly to?: string;
    /** Of what the summary counts: tensors, modules, shards, tokens or files. */
    readonly count?: number;
    /** Between two pipelines: the part that it is in. */
    readonly part?: string;
    /** Written with ranges. */
    readonly names?: readonly string[];
}
export interface Diff {
    readonly before: Outline;
    readonly after: Outline;
    readonly changes: readonly Change[];
    /** What could not be compared. */
    readonly skipped: readonly string[];
}
