import type { JsonObject } from '../formats/json/json.js';
import type { TokenizerKind } from '../formats/tokenizer/tokenizer-json.js';
import type { VersionRange } from '../util/versions.js';
import { memberOf } from './entry.js';
import { type Group, outside, releasesWith } from './releases.js';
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
interface Differences {
  /** The defaults of the fields that 5 writes inside `rope_parameters`. */
  readonly rope: JsonObject;
  /** The model ignores `rope_scaling`, or reads it with code of its own and not by the library's table. */
  readonly scaling: 'ignored' | 'own';
  /** From a field's name in the newest release to its older name and its default. */
  readonly renamed: Readonly<Record<string, readonly [string, unknown]>>;
  /** What it refuses in the config that the newest writes: that rope type, a `backbone_config`, or tied weights. */
  readonly refuses: 'axial' | 'backbone' | 'tied';
  readonly unread: readonly string[];
  /** The fields of the language model are at the top, and there is no `text_config`. */
  readonly isFlat: true;
  /** From the name of a layer type to its older name. */
  readonly layers: Readonly<Record<string, string>>;
  /** `tie_word_embeddings` defaults to false. */
  readonly isUntied: true;
  /** That flag at the top and in `text_config`, such as "[true, null]", where only newer releases tie the head. */
  readonly untiedBy: readonly string[];
  /** The nested configs that are built by their `model_type`. */
  readonly anyTypeIn: readonly string[];
  /** Names that only newer releases give to tensors, with `*` for numbers and without `prefix`. */
  readonly names: { readonly foreign: readonly string[]; readonly prefix?: string };
}

export interface Ranged<Value> extends VersionRange {
  readonly value: Value;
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

/** The ranges in which a fact holds. They cover only releases that have the type. */
export const typeDifferences = <Fact extends keyof Differences>(
  modelType: unknown,
  fact: Fact,
): readonly Ranged<Differences[Fact]>[] =>
  lookUp<{ [Name in keyof Differences]?: Ranged<Differences[Name]>[] }>('differences', modelType)?.[fact] ?? [];

export type NameKind = 'activation' | 'quantization' | 'rope';

/** The releases that lack a name which the newest takes in a config. */
export function releasesWithoutName(kind: NameKind, name: string): VersionRange[] {
  const group = lookUp<Group[]>('differences-names', kind)?.find(({ names }) => names.includes(name));
  return group && !group.before ? outside(group) : [];
}

/** The feature that stands for a tokenizer, processor or feature extractor. */
export const classFeature = (name: string): string => `class/${withoutFast(name)}`;

export const typeFeature = (modelType: unknown): string => `type/${typeof modelType === 'string' ? modelType : ''}`;

/** Whether any release of transformers has it. */
export const isKnownClass = (name: string): boolean => releasesWith('transformers', classFeature(name)) !== undefined;

/** The names of the files in which tokenizer classes keep a vocabulary. */
export const vocabularyFileNames = (): string[] =>
  Object.values(table<TokenizerClass>('tokenizers')).flatMap(({ files }) => files ?? []);

/** The `rope_theta` that a type takes where its settings have none. Undefined if it has no single one. */
export const defaultRopeBase = (modelType: unknown): number | undefined => lookUp('rope-bases', modelType);

/** What the newest transformers takes in the config of any model type. */
export const commonConfig = (): CommonConfig => readData('tables/transformers/config.json');

/** The classes of the newest diffusers. */
export const diffusersClasses = (): DiffusersClasses => readData('tables/diffusers/classes.json');
