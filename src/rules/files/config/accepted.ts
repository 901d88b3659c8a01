import { shorten } from '../../../base/words.js';
import type { Fields } from '../../../catalogue/fields.js';
import type { JsonPath } from '../../../formats/json/json.js';

type Table<Value> = Readonly<Record<string, Value>>;

export interface Multiple {
  readonly field: string;
  readonly of: string;
  readonly unless?: readonly string[];
  readonly inUse?: boolean;
}

/** The `config` of a catalogue entry. docs/catalogue.md gives the meaning of each key. */
interface Accepted {
  readonly kinds?: Table<string>;
  readonly choices?: Table<readonly string[]>;
  readonly activations?: Table<readonly string[]>;
  readonly layerTypes?: { readonly count?: string; readonly also?: readonly string[] };
  readonly rope?: {
    readonly also?: readonly string[];
    readonly places?: readonly string[];
    readonly needs?: Table<readonly string[]>;
  };
  readonly multiples?: readonly Multiple[];
  readonly padRows?: string;
  readonly ignoredBy?: Table<readonly string[]>;
}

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
  /** It blames a size that the file leaves out. Saving writes that size, so the weights are hardly made for the default. */
  readonly restsOnDefault?: boolean;
}

export const keyText = (key: JsonPath): string => shorten(key.join('.'), 80);
