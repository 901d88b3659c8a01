import type { Accepted } from '../../data/entry.js';
import type { Fields } from '../../data/fields.js';
import type { Fix } from '../../engine/fix.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type Config, hasRemoteCode } from '../../formats/config.js';
import { asObject, type JsonPath } from '../../formats/json/json.js';
import { shorten } from '../../util/words.js';

export const acceptedBy = ({ entry }: Fields): Accepted => entry?.config ?? {};

/** What a fix may go by. */
export interface Evidence {
  readonly config: Config;
  /** The tensors are known, and are just those that the config gives. */
  readonly fitsTensors: boolean;
  /** The id of the tokenizer's pad token. */
  readonly padId?: number;
}

/** Something in a config that the loader does not take. */
export interface Refusal {
  readonly key: JsonPath;
  /** The field that is at issue, where `key` is another because that field is left to its default. */
  readonly about?: JsonPath;
  /** The field that a class must read to fail, where some classes do not. */
  readonly reading?: string;
  /** What is wrong. What that does to loading is added later. */
  readonly message: string;
  readonly help: string;
  fix?(evidence: Evidence): Fix | undefined;
  /** `strict`: only the validation that came with transformers 5 refuses it. `use`: the model loads, and then fails. */
  readonly when?: 'strict' | 'use';
  /** No widely used model has it, so it is an error whichever release wrote the config. */
  readonly isRare?: boolean;
  /** It is an unknown name and no typo, so a later release may have added it. */
  readonly mayBeNew?: boolean;
  /** The shapes that the config gives are wrong because of it. */
  readonly skewsShapes?: boolean;
  /** It depends on the default of a size that the file leaves out. Where shapes are known, they show the true size. */
  readonly restsOnDefault?: boolean;
}

export const isMainOfTransformers = ({ isMain, loader }: Checkpoint): boolean => isMain && loader === 'transformers';

export const hasOwnCode = (config: Config): boolean =>
  !!asObject(config.value.auto_map)?.AutoConfig || hasRemoteCode(config);

const withoutDigits = (name: string): string => name.replace(/\d/g, '');

/** As `llama4` is of `llama3`. It looks like a typo, and is how new names are made. */
export const isNextVersion = (name: string, known: string): boolean =>
  /\d/.test(name) && withoutDigits(name) === withoutDigits(known);

export const keyText = (key: JsonPath): string => shorten(key.join('.'), 80);
