import type { Layout } from '../../formats/weights/format.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { groupBy } from '../../util/collections.js';
import { type Blocks, withinBlock } from './names.js';

// For an architecture that the table lacks, the blocks are compared with each other.

export interface OddShape {
  readonly name: string;
  readonly shape: readonly number[];
  readonly expected: readonly number[];
}

/** The keys that may have a value for each block. Zero means that the block lacks that part. */
const BY_BLOCK = ['attention.head_count', 'attention.head_count_kv', 'feed_forward_length'];
const FIRST_BLOCK_DIFFERS = ['modern-bert', 'rwkv7', 'arwkv7'];
/** Bounds the pairs that are compared. */
const MAX_KINDS = 16;
const MIN_AGREEING = 3;

/** The missing tensors of each block whose names are unique and a strict subset of another block's. */
export function missingBySiblings(model: GgufModel, blocks: Blocks): string[] {
  const lists = BY_BLOCK.map((key) => model.numbers(key));
  const partsOf = (number: number): string => lists.map((list) => list[number] === 0).join();
  const kinds = [...groupBy(blocks, ([number, names]) => `${partsOf(number)} ${[...names].sort()}`).values()]
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_KINDS);
  return kinds.flatMap(([[number, names], ...alike]) => {
    if (alike.length || (number === 0 && FIRST_BLOCK_DIFFERS.includes(model.architecture))) return [];
    const [, fuller = []] =
      kinds
        .map(([first]) => first)
        .find(
          ([other, held]) =>
            held.size > names.size && partsOf(other) === partsOf(number) && [...names].every((name) => held.has(name)),
        ) ?? [];
    return [...fuller].filter((name) => !names.has(name)).map((name) => `blk.${number}.${name}`);
  });
}

/** The tensors whose shape differs in one block only, while the keys give all blocks the same sizes. */
export function oddShapes(model: GgufModel, tensors: Iterable<readonly [string, Layout]>): OddShape[] {
  if (BY_BLOCK.some((key) => new Set(model.numbers(key).filter(Boolean)).size > 1)) return [];
  return [...groupBy(tensors, ([name]) => withinBlock(name)).values()].flatMap((series) => {
    const [odd, usual, ...more] = [...groupBy(series, ([, { shape }]) => shape.join()).values()].sort(
      (a, b) => a.length - b.length,
    );
    if (odd?.length !== 1 || !usual || usual.length < MIN_AGREEING || more.length) return [];
    const [[name, { shape }]] = odd;
    return [{ name, shape, expected: usual[0][1].shape }];
  });
}
