import type { Accepted } from '../../data/entry.js';
import type { Fields } from '../../data/fields.js';
import { newestRelease } from '../../data/releases.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type Config, hasRemoteCode } from '../../formats/config.js';
import { asObject, type JsonPath } from '../../formats/json/json.js';
import { isLaterRelease } from '../../util/versions.js';
import { shorten } from '../../util/words.js';

export const acceptedBy = ({ entry }: Fields): Accepted => entry?.config ?? {};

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
  /** `strict`: only the validation that came with transformers 5 refuses it. `use`: the model loads, and then fails. */
  readonly when?: 'strict' | 'use';
  /** The shapes that the config gives are wrong because of it. */
  readonly skewsShapes?: boolean;
  /** It depends on the default of a size that the file leaves out. Where shapes are known, they show the true size. */
  readonly restsOnDefault?: boolean;
}

export const isMainOfTransformers = ({ isMain, loader }: Checkpoint): boolean => isMain && loader === 'transformers';

export const hasOwnCode = (config: Config): boolean =>
  !!asObject(config.value.auto_map)?.AutoConfig || hasRemoteCode(config);

export const isNewerThanData = ({ value }: Config): boolean =>
  isLaterRelease(value.transformers_version, newestRelease('transformers'));

export const keyText = (key: JsonPath): string => shorten(key.join('.'), 80);
