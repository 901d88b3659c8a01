import type { Config } from '../formats/config.js';
import type { JsonText } from '../formats/json/json.js';
import type { Pointer } from '../formats/pointer.js';
import type { ShardIndex } from '../formats/shard-index.js';
import type { Damage } from '../formats/weights/damage.js';
import type { Header } from '../formats/weights/format.js';
import type { Tensors } from '../tensors/model.js';
export type { Config };
/** The least that must be present. */
export type Requirement = 'index' | 'pointers' | 'headers' | 'weights';
/** A file that is a model by itself. `unknown`: its start cannot be read. */
export type Standalone = 'lora' | 'mlx-adapter' | 'diffusion' | 'unknown';
export interface Checkpoint {
    /** The index; or else the first weight file; or else the config or manifest of a folder with no weights. */
    readonly path: string;
    readonly folder: string;
    /** With no weights at all, `single`. */
    readonly form: 'indexed' | 'single' | 'unindexed';
    /** Of its weights. */
    readonly format: 'safetensors' | 'torch' | 'gguf' | 'other' | 'none';
    /** The library whose behaviour decides what is an error. */
    readonly loader: 'transformers' | 'diffusers' | 'peft' | 'other';
    /** MLX wrote it, from a model of transformers. */
    readonly isMlx?: boolean;
    readonly require: Requirement;
    /** It carries the findings about its folder: of those that are linted, it is the one that a loader takes first. */
    readonly isMain: boolean;
    /** It is one file that takes nothing from the folder's config or tokenizer, and so is never the main one. */
    readonly standalone?: Standalone;
}
/** Why the content of a file that is there cannot be had. */
export type FileFault = {
    readonly code: 'dangling' | 'outside' | 'loop';
    readonly target: string;
} | {
    readonly code: 'too-large';
    readonly size: number;
    readonly maxBytes: number;
} | {
    readonly code: 'unreadable';
    readonly cause: string;
} | {
    readonly code: 'folder' | 'lost';
};
export interface StoredFile {
    /** Relative to the checkpoint's folder. */
    readonly name: string;
    readonly path: string;
    /** A name that leaves the folder is `refused`, and never opened. */
    readonly state: 'file' | 'stand-in' | 'absent' | 'broken-link' | 'unreadable' | 'refused';
    /** For a broken link or an unreadable file: why. */
    readonly fault?: FileFault;
    /** It is linked from outside the linted tree, and so `unreadable`, though nothing is wrong with it. */
    readonly isWithheld?: boolean;
    readonly standIn?: Pointer['system'];
    /** Of the real file, also behind a pointer. */
    readonly size?: number;
    /** The SHA-256, where it is known without reading the file. */
    readonly oid?: string;
}
export interface JsonFile extends StoredFile {
    /** Undefined when the content could not be had. */
    readonly json?: JsonText;
}
/** A small file of the folder. Only one that is named `.json` is parsed. */
export interface Document extends JsonFile {
    /** As UTF-8. Undefined when the content could not be had. */
    readonly text?: string;
}
export interface Shard extends StoredFile {
    /** The tensors that the index places here. */
    readonly listed: readonly string[];
    readonly header?: Header;
    /** Why the reader refuses the file. */
    readonly cause?: Damage;
    /** The header and the damage are from the lock, and the file was not read. */
    readonly isLocked?: boolean;
}
export interface Files {
    /** Every file in the checkpoint's folder. */
    readonly names: readonly string[];
    /** The files that the index names; without an index, the weight files themselves. */
    readonly shards: readonly Shard[];
    /** Files numbered like the shards that the index leaves out. */
    readonly unlisted: readonly Shard[];
    /** The weights that are there when none of the shards is: the index is left from another build. */
    readonly substitutes: readonly Shard[];
    /** None of the shards is there, and loaders take other weights in the folder before this index. */
    readonly isSuperseded: boolean;
}
/** What is known of one checkpoint. A rule names the facts that it needs, and is skipped without them. */
export interface Facts {
    /** Its path, folder, `format`, `loader` and `require`, and whether it `isMain` in its folder. Always known. */
    readonly checkpoint: Checkpoint;
    /** The index as a file, readable or not. Its parsed value is left to `index`. */
    readonly indexFile: JsonFile;
    /** The parsed index. */
    readonly index: ShardIndex;
    /** `config.json` as a file, there or not, then any quantization config that stands in for it. */
    readonly configFiles: readonly JsonFile[];
    /** The parsed `config.json`. */
    readonly config: Config;
    /** The folder's listing, and each shard's state, size and object id. */
    readonly files: Files;
    /** The shards whose header was read: at least one. */
    readonly headers: readonly (Shard & {
        readonly header: Header;
    })[];
    /** Every tensor by name, and as stacks of layers and experts, with shapes where a header was read. */
    readonly tensors: Tensors;
    /** The same checkpoint before the change, when there is a base revision. */
    readonly base: SomeFacts;
}
export type SomeFacts = Partial<Facts> & Pick<Facts, 'checkpoint'>;
