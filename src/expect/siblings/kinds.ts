import type { Config } from '../../facts/checkpoint.js';
import { fieldIn, sectionsOf, textSection } from '../../formats/config.js';
import { asObject, isObject } from '../../formats/json/json.js';
import type { Block, Parameter, Stack } from '../../tensors/model.js';
import { isExperts, stackLength } from '../../tensors/parameters.js';
import { groupBy } from '../../util/collections.js';
import { pathsTo } from '../../util/dotted.js';

/** What a block holds, by name within it. Its experts are one entry, such as `mlp.experts.*`, with no parameter. */
type Contents = ReadonlyMap<string, Parameter | undefined>;

/** The blocks that hold the same names. */
export interface Kind {
  readonly contents: Contents;
  readonly blocks: readonly [Block, ...Block[]];
}

/**
 * Past this, blocks are not of a few kinds, and comparing each kind with each would be slow.
 * @limit Kinds of layer or expert that are compared with each other. The report says if there are more.
 */
export const MAX_KINDS = 64;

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
    .map((alike) => ({ contents: contentsOf(alike[0]), blocks: alike }))
    .sort((a, b) => b.blocks.length - a.blocks.length);
}

/** Stacks whose names differ only in outer numbers, such as the experts of all layers, with their blocks' kinds. */
export interface Pool {
  readonly stacks: readonly [Stack, ...Stack[]];
  readonly kinds: readonly Kind[];
}

export const poolsOf = (stacks: readonly Stack[]): Pool[] =>
  [...groupBy(stacks, ({ template }) => template).values()].map((alike) => ({
    stacks: alike,
    kinds: kindsOf(alike.flatMap(({ blocks }) => blocks)),
  }));

/** The names that `kind` lacks of `other`. */
export const lacking = (kind: Kind, other: Kind): string[] =>
  [...other.contents.keys()].filter((key) => !kind.contents.has(key) && !BUFFER.test(key));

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

// Where the width or resolution changes, or a position bias is shared.
const OCCASIONAL =
  /(^|[._])(down|up)(_?sampl|$)|shortcut|skip|residual|identity|resize|merg|relative_attention|rel_attn/i;
// The embedding's norm serves a first layer, and a last one of two streams finishes only the image's.
const ABSENT_IN_FIRST = /^(attn_norm|pre_ln|pre_norm)$/;
const ABSENT_IN_LAST = /context|add_out/;
const KEYS_AND_VALUES = /\.[kv]_(proj|norm)$/;

/** Architecture search describes each layer's parts, and marks those that it took out. */
export function partsLeftOut(config: Config | undefined, layer: number): 'all' | 'some' | undefined {
  const layers = config?.value.block_configs;
  const parts = Object.values((Array.isArray(layers) && asObject(layers[layer])) || {}).filter(isObject);
  const absent = parts.filter((part) => part.no_op === true).length;
  return absent ? (absent === parts.length ? 'all' : 'some') : undefined;
}

/** Whether sound models go without this module in this block. */
export function isByDesign({ number, stack }: Block, module: string, config?: Config): boolean {
  const fromEnd = stack ? stackLength(stack) - number : 0;
  const sharing = (config && fieldIn(textSection(config), ['num_kv_shared_layers'])?.value) ?? 0;
  return (
    OCCASIONAL.test(module) ||
    partsLeftOut(config, number) !== undefined ||
    (number === 0 && ABSENT_IN_FIRST.test(module)) ||
    (fromEnd === 1 && ABSENT_IN_LAST.test(module)) ||
    (fromEnd <= sharing && KEYS_AND_VALUES.test(module))
  );
}

/**
 * Whether a config names exactly these layers: in a list of layer numbers, or by a value that only they have
 * in a list, or a string, with one item a layer.
 */
export function isSetApart(config: Config | undefined, blocks: readonly Block[]): boolean {
  const stack = blocks[0]?.stack;
  if (!config || !stack) return false;
  if (blocks.every(({ number }) => partsLeftOut(config, number))) return true;
  const numbers = new Set(blocks.map(({ number }) => number));
  const depth = stackLength(stack);
  return sectionsOf(config.value).some(({ value }) =>
    Object.entries(value).some(([name, field]) => {
      const items = typeof field === 'string' && /pattern/.test(name) ? [...field] : field;
      if (!Array.isArray(items)) return false;
      if (/layer/.test(name) && items.length === numbers.size && items.every((item) => numbers.has(item))) return true;
      if (items.length !== depth) return false;
      const labels = items.map((item) => JSON.stringify(item));
      const theirs = new Set(labels.filter((_, i) => numbers.has(i)));
      return labels.every((label, i) => numbers.has(i) || !theirs.has(label));
    }),
  );
}
