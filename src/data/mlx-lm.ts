import type { Version } from '../util/versions.js';
import { type Expression, memberOf, type Table } from './entry.js';
import { factsIn, type RangedFacts } from './releases.js';
import { readData } from './store.js';

/**
 * A stored tensor. In its name `~` is the root, `*` a number of the model's tensor and `#` that of an expert.
 * Where its shape is another, that is given by the axes `a`, `b` and `c` of the model's tensor.
 */
export type Piece = readonly [template: string, shape?: readonly (Expression | number | null)[]];

/** What becomes of a stored head. One that it `takes` may be absent too, and with `fails` nothing loads. */
export type Tying = 'needs' | 'takes' | 'drops' | 'refuses' | 'fails';

export interface MlxRope {
  /** The keys that the base is read from. The first that is there wins. */
  readonly base: readonly string[];
  /** Where none of them is there, it fails or takes this. */
  readonly needsBase?: boolean;
  readonly default?: number;
  readonly scaling: readonly string[];
  /** The one key by which `rope_scaling` must name its kind. */
  readonly namedBy?: string;
  /** The kinds of scaling that it does not compute as transformers does. */
  readonly kinds?: Table<'fails' | 'wrong'>;
}

/** What one release of mlx-lm does with one model type. Fields go by their dotted path in config.json. */
export interface MlxType {
  readonly needs?: readonly string[];
  /** Where no sample loaded: the templates that transformers saves, and that it has no place for. */
  readonly refuses?: readonly string[];
  /** The class of transformers that it was held against. Without this, nothing below is known. */
  readonly class?: string;
  /** Both gave the same logits. */
  readonly agrees?: boolean;
  /** Those that are not transformers'. */
  readonly defaults?: Table<unknown>;
  /** Fields that it fails on as transformers saves them, each with `null` or `number` after a space. */
  readonly mistyped?: readonly string[];
  /** Top-level fields that win over those of `text_config`. */
  readonly overrides?: readonly string[];
  /** By field of the language model, the values that transformers follows and it does not. */
  readonly fixed?: Table<{ readonly is?: unknown; readonly isNot?: string; readonly fails?: boolean }>;
  readonly rope?: MlxRope;
  /** By `tie_word_embeddings` at the top and then in any `text_config`, such as "true absent". */
  readonly tying?: Table<Tying>;
  /** How the names of the language model start in the catalogue, and how they may start on disk. */
  readonly root?: string;
  readonly roots?: readonly string[];
  /** The same for the head. */
  readonly head?: string;
  readonly heads?: readonly string[];
  /** The templates that are stored as the catalogue has them, with spaces between. */
  readonly plain?: string;
  /** For the others, each way to store them. One with no pieces may be left out. */
  readonly spellings?: Table<readonly (readonly Piece[])[]>;
  /** Patterns of the names that it drops. */
  readonly forgives?: readonly string[];
  /** Those of them that it refuses among MLX's own names, or takes for a sign that it must convert the values again. */
  readonly inOwnLayout?: Table<'fails' | 'wrong'>;
  /** It drops layers past the count. */
  readonly forgivesLayers?: boolean;
  /** It has code of its own for weights that another tool quantized. */
  readonly unpacks?: boolean;
}

/** `name` is a model type, and then that of any `text_config`. Releases that treat it alike share one object. */
export const mlxType = (name: string, release: Version): MlxType | undefined =>
  factsIn(memberOf(readData<Table<RangedFacts>>('tables/mlx-lm/types.json'), name) ?? {}, release);
