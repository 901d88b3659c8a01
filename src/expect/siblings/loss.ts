import type { Block, Parameter } from '../../tensors/model.js';
import { tensorsOf } from '../../tensors/parameters.js';

/** Something that a block lacks. */
export interface Loss {
  readonly block: Block;
  /** The tensor or the whole module, in full. */
  readonly name: string;
  readonly tensors: readonly string[];
  /** Why it should be there: "other layers have". */
  readonly evidence: string;
  /** No sound model is known to look like this. */
  readonly isCertain: boolean;
}

/** The names that `key` would have in `block`, going by a parameter that stands at that key elsewhere. */
export function namesLike(example: Parameter | undefined, block: Block, key: string): string[] {
  if (!example) return [block.prefix + key];
  const outer = block.prefix + key.slice(0, -example.series.key.length);
  return tensorsOf(example).map(({ name }) => outer + name.slice(example.block.prefix.length));
}
