import type { GgufModel } from '../../formats/weights/gguf/model.js';

/** A size that the keys imply, with the keys that give it. */
export interface Dimension {
  readonly size: number;
  readonly from: readonly string[];
}

type Known = Dimension | undefined;

const combine = (a: Known, b: Known, operation: (a: number, b: number) => number): Known =>
  a && b && { size: operation(a.size, b.size), from: [...a.from, ...b.from] };

const times = (a: Known, b: Known): Known => combine(a, b, (x, y) => x * y);
const plus = (a: Known, b: Known): Known => combine(a, b, (x, y) => x + y);

/** Each dimension by the name that the table of architectures gives it. One that differs by block is unknown. */
export function dimensionsOf(model: GgufModel): Readonly<Record<string, Known>> {
  const key = (name: string): Known => {
    const sizes = new Set(model.numbers(name));
    const [size] = sizes;
    return size && sizes.size === 1 ? { size, from: [`${model.architecture}.${name} ${size}`] } : undefined;
  };
  const keyOr = (name: string, fallback: Known): Known => (model.key(name) ? key(name) : fallback);
  const width = key('embedding_length');
  const inner = key('feed_forward_length');
  const heads = key('attention.head_count');
  const keyHeads = keyOr('attention.head_count_kv', heads);
  const share = combine(width, heads, (x, y) => Math.floor(x / y));
  const head = keyOr('attention.key_length', share);
  const [queries, keys] = [times(heads, head), times(keyHeads, head)];
  const values = times(keyHeads, keyOr('attention.value_length', share));
  const tokens = model.tokens?.length;
  return {
    tokens: tokens ? { size: tokens, from: [`a token list of ${tokens}`] } : undefined,
    width,
    inner,
    twiceInner: plus(inner, inner),
    heads,
    head,
    queries,
    keys,
    values,
    fused: plus(queries, plus(keys, values)),
    experts: key('expert_count'),
    expertInner: key('expert_feed_forward_length'),
  };
}
