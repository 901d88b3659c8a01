import type { JsonObject } from '../formats/json/json.js';
import type { TokenizerKind } from '../formats/tokenizer/tokenizer-json.js';
import type { VersionRange } from '../util/versions.js';
import { memberOf } from './entry.js';
import { releasesWith } from './releases.js';
import { readData } from './store.js';

// What transformers and diffusers know, from data/tables/.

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

interface CommonConfig {
  /** From kinds of JSON value to the fields that take only those, both as words. */
  readonly kinds: Readonly<Record<string, string>>;
  readonly choices: Readonly<Record<string, readonly string[]>>;
  readonly rope: {
    readonly places: readonly string[];
    readonly also: readonly string[];
    readonly needs: Readonly<Record<string, readonly string[]>>;
  };
  readonly dtypes: readonly string[];
  readonly activations: readonly string[];
  readonly layerTypes: readonly string[];
  readonly ropeTypes: readonly string[];
}

interface DiffusersClasses {
  /** Parts, with "?" after those that may be left out, and the classes that take them. */
  readonly pipelines: readonly (readonly [string, readonly string[]])[];
  readonly models: readonly string[];
  readonly schedulers: readonly string[];
}

const table = <Row>(name: string): Readonly<Record<string, Row>> => readData(`tables/transformers/${name}.json`);

const lookUp = <Row>(name: string, key: unknown): Row | undefined =>
  typeof key === 'string' ? memberOf(table<Row>(name), key) : undefined;

export const withoutFast = (name: string): string => name.replace(/Fast$/, '');

/** The classes that take tokenizer.json as it is. */
export const isGenericTokenizer = (name: string): boolean =>
  /^(PreTrainedTokenizer|TokenizersBackend|PythonBackend|MistralCommon\w+|BloomTokenizer)$/.test(withoutFast(name));

export const tokenizerClass = (name: string): TokenizerClass | undefined =>
  isGenericTokenizer(name) ? { isFast: true } : lookUp('tokenizers', withoutFast(name));

export const inputsOf = (modelType: unknown): Inputs | undefined => lookUp('inputs', modelType);

/** Only for releases that have the type. */
export const typeDifferences = (modelType: unknown): TypeDifferences[] => lookUp('differences', modelType) ?? [];

/** The feature that stands for a tokenizer, processor or feature extractor. */
export const classFeature = (name: string): string => `class/${withoutFast(name)}`;

export const typeFeature = (modelType: unknown): string => `type/${modelType}`;

/** Whether any release of transformers has it. */
export const isKnownClass = (name: string): boolean => releasesWith('transformers', classFeature(name)) !== undefined;

/** The names of the files in which tokenizer classes keep a vocabulary. */
export const vocabularyFileNames = (): string[] =>
  Object.values(table<TokenizerClass>('tokenizers')).flatMap(({ files }) => files ?? []);

/** What the newest transformers takes in the config of any model type. */
export const commonConfig = (): CommonConfig => readData('tables/transformers/config.json');

/** The classes of the newest diffusers. */
export const diffusersClasses = (): DiffusersClasses => readData('tables/diffusers/classes.json');
