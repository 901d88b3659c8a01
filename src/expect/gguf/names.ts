import { getOrInsert } from '../../util/collections.js';

/** The names within each block, by its number. */
export type Blocks = ReadonlyMap<number, ReadonlySet<string>>;

const BLOCK = /^blk\.(0|[1-9]\d{0,8})\.(.*)/s;

/** -1 outside the blocks. */
export const blockNumberOf = (name: string): number => Number(BLOCK.exec(name)?.[1] ?? -1);

export const withinBlock = (name: string): string => BLOCK.exec(name)?.[2] ?? name;

export const moduleOf = (name: string): string => withinBlock(name).replace(/\.(weight|bias|scale|input_scale)$/, '');

export function blocksOf(names: Iterable<string>): Blocks {
  const blocks = new Map<number, Set<string>>();
  for (const name of names) getOrInsert(blocks, blockNumberOf(name), () => new Set()).add(withinBlock(name));
  blocks.delete(-1);
  return blocks;
}
