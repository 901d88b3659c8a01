/** How the skips of a lint's diff name the old side. */
export declare const THE_BASE = "the base";
/** What a folder holds. Whatever is absent is unknown, or is not there. */
export interface FolderOutline {
    /**
     * The stored values of one checkpoint, with buffers, quantized weights unpacked and no scales. Without every header
     * and a known scheme, the index's `total_parameters`.
     */
    readonly parameters?: number;
    /** Of that checkpoint's weights. */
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
    /** The quantization: "none" for plain weights, and for GGUF its `general.file_type`, such as `Q4_K_M`. */
    readonly scheme?: string;
    readonly tensors?: number;
    readonly shards: number;
    /** The stored layers of the first stack. */
    readonly layers?: number;
    readonly experts?: number;
}
export interface Change {
    /**
     * `figure`: a count, the size, architecture, format or scheme. `renamed`: a changed prefix; any other new name is
     * `removed` and `added`. `experts`: fused or split. `storage`: shards and index entries. `generation`: the stop
     * tokens. `part`: of a pipeline or an embedder. `settings`: a field of another small JSON file. `file`: any other
     * file.
     */
    readonly kind: 'figure' | 'renamed' | 'experts' | 'quantised' | 'added' | 'removed' | 'shape' | 'dtype' | 'storage' | 'config' | 'tokenizer' | 'generation' | 'template' | 'prompt' | 'adapter' | 'part' | 'settings' | 'file';
    /** One line that needs no other. */
    readonly summary: string;
    /** For `prompt`, this and `to` are the first sample chat that differs; a side that fails is absent. */
    readonly from?: string;
    readonly to?: string;
    /** Of what the summary counts: tensors, modules, shards, tokens or files. */
    readonly count?: number;
    /** Between two pipelines: the part that it is in. */
    readonly part?: string;
    /** Written with ranges. For `prompt`, the sample chats that differ. */
    readonly names?: readonly string[];
}
export interface Diff {
    readonly before: Outline;
    readonly after: Outline;
    readonly changes: readonly Change[];
    /** What could not be compared. */
    readonly skipped: readonly string[];
}
