import type { Expression } from './entry.js';
import { supports } from './releases.js';
import { readData } from './store.js';

// What llama.cpp asks of a GGUF file, as `npm run data -- gguf` learns it.
// Formulas are in the catalogue's language (docs/formats.md), with these names:
//   ssm.state_size          that key of the architecture; of a list, the block's item; 0 if absent
//   i, first.NAME           the block's number; the value in the first block
//   given.KEY, length.KEY   whether the key is there; the length of its list
//   has.attn_qkv.weight     whether the block stores that tensor
//   key_size, kv_heads, …   the `sizes` in names.json
//   unknown                 no formula was found, so the report has a skip

/** A condition that is left out holds. Any formula may be `unknown`. */
export interface KeyRow {
  /** Such as `u32 u32[] i32[]`. */
  readonly types: string;
  /** Of a list. */
  readonly length?: Expression;
  /** When the loader reads it. */
  readonly if?: Expression;
  /** Left out, it is optional. */
  readonly required?: Expression;
  /** The only value that it may have. */
  readonly equals?: Expression;
  /** It changes shapes in ways that were not learnt. */
  readonly untried?: boolean;
}

/** A condition that is left out holds. Any formula may be `unknown`. */
export interface TensorRow {
  /** When the loader asks for it. It refuses a tensor that it does not ask for. */
  readonly if?: Expression;
  readonly required?: Expression;
  /** Otherwise it is passed over, whatever its shape. */
  readonly used?: Expression;
  /** In torch's order. Left out, more than one will do. */
  readonly shape?: readonly Expression[];
  /** When the graph crashes without a tensor that the loader lets pass. Left out, never. */
  readonly needed?: Expression;
  /** The CPU backend aborts if it is F16. */
  readonly f32?: boolean;
}

export interface GgufArchitecture {
  /** By name, without the architecture's. */
  readonly keys: ReadonlyMap<string, KeyRow>;
  /** By kind, such as `blk.*.attn_q.weight`. Optional scales are left out. */
  readonly tensors: ReadonlyMap<string, TensorRow>;
}

interface Names {
  /** By `tokenizer.ggml.model`: which of `tokens` and `merges` it requires, and whether it reads `pre`. */
  readonly tokenizers: Readonly<Record<string, readonly string[]>>;
  readonly preTokenizers: readonly string[];
  /** The pre-tokenizers that need no merges. */
  readonly withoutMerges: readonly string[];
  /** The types of the keys that belong to no architecture. */
  readonly keys: Readonly<Record<string, string>>;
  /** By `general.file_type`. */
  readonly fileTypes: Readonly<Record<string, string>>;
  /** The formulas that other formulas use by name. */
  readonly sizes: Readonly<Record<string, Expression>>;
  /** The modules that any architecture has, such as `attn_q`. */
  readonly modules: readonly string[];
}

const KEY = 'key ';

export const ggufNames = (): Names => readData('tables/llama.cpp/names.json');

/** The features of Jinja that stop llama-server: `anywhere` in a template, or where a chat has `reached` them. */
export const serverLacks = (): Readonly<Record<'anywhere' | 'reached', readonly string[]>> =>
  readData('tables/llama.cpp/templates.json');

/** Undefined if llama.cpp has none of that name. */
export function ggufArchitecture(name: string): GgufArchitecture | undefined {
  if (!supports('llama.cpp', `architecture/${name}`)) return undefined;
  const rows = Object.entries(readData<object>(`tables/llama.cpp/architectures/${name}.json`));
  return {
    keys: new Map(rows.flatMap(([row, value]) => (row.startsWith(KEY) ? [[row.slice(KEY.length), value]] : []))),
    tensors: new Map(rows.filter(([row]) => !row.startsWith(KEY))),
  };
}
