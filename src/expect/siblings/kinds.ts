import { groupBy } from '../../base/collections.js';
import type { Block, Parameter, Stack } from '../../tensors/model.js';
import { isExperts } from '../../tensors/parameters.js';

/** What a block holds, by name within it. Its experts are one entry, such as `mlp.experts.*`, with no parameter. */
type Contents = ReadonlyMap<string, Parameter | undefined>;

/** The blocks that hold the same names. */
export interface Kind {
  readonly contents: Contents;
  readonly blocks: readonly [Block, ...Block[]];
}

/** Past this, blocks are not of a few kinds, and comparing each kind with each would be slow. */
export const MOST_KINDS = 64;

// Old versions saved these buffers, some for the first layer only. No loader needs them.
const BUFFER = /(^|\.)(inv_freq|masked_bias|position_ids|_extra_state)$/;

export function contentsOf(block: Block): Contents {
  if (!block.stacks.length) return block.parameters;
  const contents = new Map<string, Parameter | undefined>(block.parameters);
  for (const stack of block.stacks) {
    const path = stack.prefix.slice(block.prefix.length);
    if (isExperts(stack)) contents.set(`${path}*`, undefined);
    else {
      for (const inner of stack.blocks) {
        for (const [key, parameter] of contentsOf(inner)) contents.set(`${path}${inner.number}.${key}`, parameter);
      }
    }
  }
  return contents;
}

/** Commonest first. Keys were added in sorted order, so equal contents list them alike. */
export function kindsOf(blocks: readonly Block[]): Kind[] {
  const signature = (block: Block): string => [...contentsOf(block).keys()].join('\0');
  return [...groupBy(blocks, signature).values()]
    .map((own) => ({ contents: contentsOf(own[0]), blocks: own }))
    .sort((a, b) => b.blocks.length - a.blocks.length);
}

/** Stacks whose names differ only in outer numbers, such as the experts of all layers, with their blocks' kinds. */
export interface Pool {
  readonly stacks: readonly [Stack, ...Stack[]];
  readonly kinds: readonly Kind[];
}

export const poolsOf = (stacks: readonly Stack[]): Pool[] =>
  [...groupBy(stacks, ({ template }) => template).values()].map((own) => ({
    stacks: own,
    kinds: kindsOf(own.flatMap(({ blocks }) => blocks)),
  }));

/** The names that `kind` lacks of `other`. */
export const lacking = (kind: Kind, other: Kind): string[] =>
  [...other.contents.keys()].filter((key) => !kind.contents.has(key) && !BUFFER.test(key));

/** "a.b.c" as "a", "a.b" and "a.b.c". */
export function pathsTo(key: string): string[] {
  const paths: string[] = [];
  for (let dot = key.indexOf('.'); dot >= 0; dot = key.indexOf('.', dot + 1)) paths.push(key.slice(0, dot));
  return [...paths, key];
}

/** For each key, the outermost module that `contents` has nothing of. */
export function absentModules(keys: readonly string[], contents: Contents): string[] {
  const present = new Set([...contents.keys()].flatMap(pathsTo));
  return keys.map((key) => pathsTo(key).find((path) => !present.has(path)) ?? key);
}

export const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('.'), 0));

/** A list of single modules, in which activations leave gaps and no two need be alike. */
export const isSequential = (kinds: readonly Kind[]): boolean =>
  kinds.some(({ contents }) => [...contents.keys()].every((key) => !key.includes('.'))) ||
  kinds.every(({ contents }) => new Set([...contents.keys()].map(parentOf)).size === 1);

/** GPTQ gives the modules that it packs a bias, which one left in float does not have. */
export function isOwedToPacking(key: string, kind: Kind, reference: Kind): boolean {
  const weight = key.replace(/bias$/, 'weight');
  const isPackedIn = (block: Block): boolean => contentsOf(block).get(weight)?.scheme !== undefined;
  return (
    key !== weight && kind.contents.has(weight) && reference.blocks.every(isPackedIn) && !kind.blocks.some(isPackedIn)
  );
}

/** Whether a name, or a module that contains it, is among some names. */
export const isWithin = (names: ReadonlySet<string>, name: string): boolean =>
  pathsTo(name).some((path) => names.has(path));
