// What llama.cpp's convert_hf_to_gguf.py takes. scripts/data/convert learns it.
import type { JsonObject } from '../formats/json/json.js';
import { memberOf } from './entry.js';
import { readData } from './store.js';

/** `pieces` has tokenizer.model. The others have only tokenizer.json: with byte fallback, or byte-level. */
export type TokenizerKind = 'pieces' | 'fallback' | 'bytes' | 'gpt2' | 'none';

/**
 * How a vocabulary gets into the GGUF. `hash`: through transformers, if the pre-tokenizer is known. `pieces`: from
 * tokenizer.model, without what only tokenizer.json adds. `padded` and `unpadded`: with that, and with or without
 * tokens for the spare rows.
 */
export type Route = 'hash' | 'pieces' | 'padded' | 'unpadded' | 'fails';

/** A setting that the GGUF cannot express. */
export interface Break {
  readonly effect: 'fails' | 'loads-wrong';
  /** The value with which the GGUF is right. */
  readonly usual?: unknown;
}

/** Only `architecture` is known of a class that transformers lacks. Names have `*` for their numbers. */
export interface ConverterClass {
  /** In the GGUF. */
  readonly architecture: string;
  /** The `model_type` with which the rest was learnt. */
  readonly type?: string;
  /** The keys that it demands and transformers has no default for, each with its other names. */
  readonly keys?: readonly (readonly [string, ...string[]])[];
  /** Those of them that the newest transformers takes out of a config that has them. */
  readonly lostKeys?: readonly string[];
  readonly routes?: Readonly<Partial<Record<TokenizerKind, Route>>>;
  /** The added tokens that it looks up by name. */
  readonly tokens?: readonly string[];
  /** It refuses a tensor that it has no name for. */
  readonly isStrict?: boolean;
  /** It has no name for a layer past the count either. Other classes leave that out, or were not tried. */
  readonly refusesLaterLayers?: boolean;
  /** The model's names that it takes by code of its own, and those that transformers saves and it refuses. */
  readonly takes?: readonly string[];
  readonly refuses?: readonly string[];
  /** Parts of other names that its code looks for. */
  readonly handles?: readonly string[];
  /** The field that counts the multi-token-prediction layers, where the GGUF holds those. */
  readonly mtp?: string;
  /** By the name of a change in scripts/data/convert/settings.py. */
  readonly breaks?: Readonly<Record<string, Break>>;
  /** A tiny model was converted and loaded. Unless it is an encoder, its logits were compared with transformers'. */
  readonly tried?: 'loads' | 'matches' | 'differs';
}

interface Shared {
  /** The text whose ids are hashed, and the pre-tokenizer for each hash. */
  readonly probe: string;
  readonly hashes: Readonly<Record<string, string>>;
  /** The values of `quant_method` that it can dequantize. */
  readonly methods: readonly string[];
  /** What only the newest converter has. */
  readonly newer: { readonly classes: readonly string[]; readonly hashes: readonly string[] };
  /** A pattern for the names that it leaves out. */
  readonly dropped: string;
  /** The stored names of each tensor of a GGUF, and the tensors of each architecture. Spaces part them. */
  readonly spellings: Readonly<Record<string, string>>;
  readonly tensors: Readonly<Record<string, string>>;
  /** The normalizer and pre-tokenizer that a class of transformers builds, by its value of `add_prefix_space`. */
  readonly steps: Readonly<Record<string, Readonly<Record<string, JsonObject>>>>;
}

export const converterClass = (name: string): ConverterClass | undefined =>
  memberOf(readData<Record<string, ConverterClass>>('tables/llama.cpp/convert-classes.json'), name);

export const converterData = (): Shared => readData('tables/llama.cpp/convert-shared.json');
