import type { JsonObject } from '../formats/json/json.js';
import { CLASSES_4, TYPES_4 } from '../generated/transformers-4.js';
import { CLASSES_5, INPUTS, TOKENIZERS } from '../generated/transformers-5.js';

// What the two major versions of transformers know, from the tables that `npm run libraries` writes.

/** How text is cut before the vocabulary is consulted. */
export type TokenizerKind = 'byte-level' | 'SentencePiece' | 'WordPiece';

export interface TokenizerClass {
  /** Its vocabulary, where it does not read tokenizer.json. */
  readonly files?: readonly string[];
  /** It runs on the `tokenizers` library, and so prefers tokenizer.json. */
  readonly isFast?: boolean;
  /** What transformers 5 builds around the vocabulary, whatever tokenizer.json says. */
  readonly kind?: TokenizerKind;
  /** Special tokens by key, such as `eos_token`, for those that no file sets. */
  readonly defaults?: Readonly<Record<string, string>>;
}

/** What a model type takes in. */
interface Inputs {
  readonly text?: boolean;
  readonly image?: boolean;
  readonly audio?: boolean;
  /** Its tokenizer class. */
  readonly tokenizer?: string;
  /** transformers 5 takes that class even when the folder names another. */
  readonly isForced?: boolean;
}

export interface TypeIn4 {
  /** Of the fields that 5 writes elsewhere or under other names. */
  readonly defaults?: JsonObject;
  /** From a field's name in 5 to its name in 4. */
  readonly renamed?: Readonly<Record<string, string>>;
  /** `tie_word_embeddings` defaults to false. */
  readonly isUntied?: boolean;
  /** The nested configs that are built by their `model_type`. */
  readonly anyTypeIn?: readonly string[];
  /** Names that only 5 gives to tensors, with `*` for numbers and without `prefix`. */
  readonly foreign?: readonly string[];
  readonly prefix?: string;
}

function lookUp<Facts>(table: string, key: unknown): Facts | undefined {
  if (typeof key !== 'string' || !/^[\w-]+$/.test(key)) return undefined;
  if (table.includes(`\n${key}\n`)) return {} as Facts;
  const start = table.indexOf(`\n${key} `);
  return start < 0 ? undefined : JSON.parse(table.slice(start + key.length + 2, table.indexOf('\n', start + 1)));
}

export const withoutFast = (name: string): string => name.replace(/Fast$/, '');

/** The classes that take tokenizer.json as it is. */
export const isGenericTokenizer = (name: string): boolean =>
  /^(PreTrainedTokenizer|TokenizersBackend|PythonBackend|MistralCommon\w+|BloomTokenizer)$/.test(withoutFast(name));

export const tokenizerClass = (name: string): TokenizerClass | undefined =>
  isGenericTokenizer(name) ? { isFast: true } : lookUp(TOKENIZERS, withoutFast(name));

export const inputsOf = (modelType: unknown): Inputs | undefined => lookUp(INPUTS, modelType);

export const typeIn4 = (modelType: unknown): TypeIn4 | undefined => lookUp(TYPES_4, modelType);

/** Whether that major version has a tokenizer, processor or feature extractor of this name. */
export const hasClass = (major: 4 | 5, name: string): boolean =>
  lookUp(major === 4 ? CLASSES_4 : CLASSES_5, withoutFast(name)) !== undefined;

export const isKnownClass = (name: string): boolean => hasClass(5, name) || hasClass(4, name);
