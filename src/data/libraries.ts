import type { JsonObject } from '../formats/json/json.js';
import type { TokenizerKind } from '../formats/tokenizer/tokenizer-json.js';
import { MODEL_CLASSES, PIPELINES, SCHEDULER_CLASSES } from '../generated/pipelines.js';
import { TRANSFORMERS } from '../generated/transformers.js';
import { TYPES_4 } from '../generated/transformers-4.js';
import { INPUTS, TOKENIZERS } from '../generated/transformers-5.js';
import type { VersionRange } from '../util/versions.js';
import { releasesWith } from './releases.js';

// What the two major versions of transformers know, from the tables that `npm run libraries` writes.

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

/** How some older releases read a model type unlike the newest. */
export interface TypeDifferences extends VersionRange {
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

/** Only for releases that have the type. */
export function typeDifferences(modelType: unknown): TypeDifferences[] {
  const differences = lookUp<TypeDifferences>(TYPES_4, modelType);
  return differences ? [{ ...differences, before: '5.0' }] : [];
}

/** The feature that stands for a tokenizer, processor or feature extractor. */
export const classFeature = (name: string): string => `class/${withoutFast(name)}`;

export const typeFeature = (modelType: unknown): string => `type/${modelType}`;

/** Whether any release of transformers has it. */
export const isKnownClass = (name: string): boolean => releasesWith('transformers', classFeature(name)) !== undefined;

/** The names of the files in which tokenizer classes keep a vocabulary. */
export const vocabularyFileNames = (): string[] =>
  TOKENIZERS.match(/(?<="files":)\[.*?\]/g)?.flatMap((list) => JSON.parse(list)) ?? [];

/** What the newest transformers takes in the config of any model type. */
export const commonConfig = (): Omit<typeof TRANSFORMERS, 'version' | 'modelTypes'> => TRANSFORMERS;

/** The classes of the newest diffusers. A row of `pipelines` has parts, with "?" if optional, and the classes that have them. */
export const diffusersClasses = () => ({ pipelines: PIPELINES, models: MODEL_CLASSES, schedulers: SCHEDULER_CLASSES });
