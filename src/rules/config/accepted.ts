import type { Accepted } from '../../data/entry.js';
import type { Fields } from '../../data/fields.js';
import type { JsonPath } from '../../formats/json/json.js';
import { shorten } from '../../util/words.js';

export const acceptedBy = ({ entry }: Fields): Accepted => entry?.config ?? {};

/** Something in a config that the loader does not take. */
export interface Refusal {
  readonly key: JsonPath;
  /** The field that a class must read to fail, where some classes do not. */
  readonly reading?: string;
  /** What is wrong. What that does to loading is added later. */
  readonly fault: string;
  readonly help: string;
  /** `strict`: only transformers 5 is known to refuse it. `use`: the model loads, and then fails. */
  readonly when?: 'strict' | 'use';
  /** The shapes that the config gives are wrong because of it. */
  readonly skewsShapes?: boolean;
  /** It blames a size that the file leaves out. Saving writes that size, so the weights are hardly made for the default. */
  readonly restsOnDefault?: boolean;
}

export const keyText = (key: JsonPath): string => shorten(key.join('.'), 80);
