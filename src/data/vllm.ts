import { getOrInsert } from '../util/collections.js';
import type { Version } from '../util/versions.js';
import { memberOf, type Table } from './entry.js';
import { factsIn, type RangedFacts } from './releases.js';
import { readData } from './store.js';

/** One step of a class's `hf_to_vllm_mapper`. A name that is mapped to null is dropped. */
export type Rename = readonly [kind: 'regex' | 'substr' | 'prefix' | 'suffix', from: string, to: string | null];

/**
 * Tensors that transformers' class does not have: an unknown one at the `top`, in a `layer`, or as a `leaf` or `bias`
 * of a linear layer; a `next-layer` past the count; `nextn`, one that `num_nextn_predict_layers` declares; `mtp.*`;
 * `rotary_emb.inv_freq`; a `tied` head; and `k_scale` with no quantization, a `cache-scale`.
 */
export type Extra =
  'top' | 'layer' | 'leaf' | 'bias' | 'next-layer' | 'nextn' | 'mtp' | 'inv-freq' | 'tied' | 'cache-scale';

/**
 * A layer that asks the quantization config how it is stored: the `name` that it asks by, the `modules` that are loaded
 * into it, and the last names of the `pieces` that the config is also asked about.
 */
export type QuantizableLayer = readonly [
  kind: 'linear' | 'experts' | 'head',
  name: string,
  modules: readonly string[],
  ...pieces: string[],
];

/** What one release of vLLM does with one name in `architectures`. Tensors are named as stored, with `*` for numbers. */
export interface VllmClass {
  /** The name is registered, and is served through transformers' class, which `model_type` picks. */
  readonly backend?: boolean;
  readonly multimodal?: boolean;
  /** With default flags it is run as an embedder or a classifier. */
  readonly pooling?: boolean;
  /** In the order in which they apply. */
  readonly renames?: readonly Rename[];
  /** By the last name of a fused layer, those of its pieces. */
  readonly packed?: Table<readonly string[]>;
  /** Whether it can be started with `--enable-lora`. */
  readonly lora?: boolean;
  /** The last names that an adapter's modules may have. Those of experts start at `experts`. */
  readonly loraNames?: readonly string[];
  /** By vLLM's name of their parent, the modules that take a LoRA. */
  readonly loraLayers?: Table<readonly string[]>;
  /** The stored modules of the language model that take none, after the renames. */
  readonly loraLacks?: readonly string[];
  /** Where the names of the language model start, and those of the towers and connectors. */
  readonly loraLanguage?: string;
  readonly loraTowers?: readonly string[];
  /** A flag makes the towers take a LoRA too. */
  readonly loraInTowers?: boolean;
  /** Parts of names that it passes over in an adapter. */
  readonly loraSkips?: readonly string[];
  /** A whole checkpoint was loaded into it. Without this, nothing below is known. */
  readonly learnt?: boolean;
  /** Modules and tensors that transformers loads, in some spelling, and that it has no place for. */
  readonly refuses?: readonly string[];
  /** Tensors that it loads, and transformers does not. */
  readonly takes?: readonly string[];
  /** Modules and tensors that transformers loads, and that it leaves out by design. */
  readonly drops?: readonly string[];
  /** Those that it passes over. It refuses the others. */
  readonly forgives?: readonly Extra[];
  /** Fields that transformers does without, by their dotted path in config.json, with a value that works. */
  readonly needs?: Table<unknown>;
  /** By dotted path, the values that transformers follows and it does not. */
  readonly fixed?: Table<readonly (readonly [value: unknown, outcome: 'fails' | 'wrong'])[]>;
  readonly quantizable?: readonly QuantizableLayer[];
  /** Matrices that it builds plain under every method. */
  readonly unquantized?: readonly string[];
  /** What it does to the entries of a quantization config's lists. */
  readonly listRenames?: readonly Rename[];
}

/** A long value that several classes have is stored once, and a name that starts with `#` stands for it. */
function spelledOut(value: unknown): unknown {
  if (typeof value === 'string' && value.startsWith('#'))
    return spelledOut(memberOf(readData<Table<unknown>>('tables/vllm/shared.json'), value));
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(spelledOut);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, spelledOut(member)]));
}

const rows = new Map<string, RangedFacts>();
const classes = new Map<string, VllmClass | undefined>();

/** Releases that treat a class alike share one object. Undefined if nothing is known of it. */
export function vllmClass(architecture: string, release: Version): VllmClass | undefined {
  const stored = memberOf(readData<Table<unknown>>('tables/vllm/classes.json'), architecture);
  if (!stored) return undefined;
  return getOrInsert(classes, `${architecture} ${release}`, () => {
    const row = getOrInsert(rows, architecture, () => spelledOut(stored) as RangedFacts);
    return factsIn(row, release);
  });
}
