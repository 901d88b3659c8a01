import { evaluate, holds } from '../../data/expression.js';
import { type GgufArchitecture, ggufNames, type TensorRow } from '../../data/gguf.js';
import type { Layout } from '../../formats/weights/format.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { unique } from '../../util/collections.js';
import { blockNumberOf, kindOf, moduleOf } from './names.js';
import { scopeOf } from './scope.js';

export interface Mismatch {
  readonly name: string;
  readonly shape: readonly number[];
  readonly expected: readonly number[];
  /** The keys that give the sizes which differ, with their values. */
  readonly from: ReadonlyMap<string, unknown>;
}

export interface Comparison {
  /** The blocks that are stored, when they are not the ones that `block_count` asks for. */
  readonly wrongBlocks?: readonly number[];
  readonly missing: readonly string[];
  /** Missing, though only the graph minds. */
  readonly needed: readonly string[];
  readonly unexpected: readonly string[];
  /** Unexpected, with a name that a later release may have. */
  readonly unknown: readonly string[];
  readonly mismatches: readonly Mismatch[];
  /** In half precision, where the CPU backend takes only F32. */
  readonly halves: readonly string[];
  /** The kinds of tensor that the table cannot judge in this model. */
  readonly unjudged: readonly string[];
}

type Layouts = ReadonlyMap<string, Layout>;
type Found = Record<'missing' | 'needed' | 'unexpected' | 'halves' | 'unjudged', string[]>;

/** llama.cpp's own limit. */
const MAX_BLOCKS = 512;
const SCALE = /\.(input_)?scale$/;

const padded = <Size>(sizes: readonly Size[], rank: number, one: Size): Size[] => [
  ...Array<Size>(Math.max(rank - sizes.length, 0)).fill(one),
  ...sizes,
];

/** ggml takes the axes that are left out as 1. Null if a size is unknown and the others are right. */
function mismatchOf(model: GgufModel, tensors: Layouts, name: string, axes: readonly string[]) {
  const { shape } = tensors.get(name) as Layout;
  const [stored, from] = [padded(shape, axes.length, 1), new Map<string, unknown>()];
  let isKnown = true;
  const expected = padded(axes, shape.length, '1').map((formula, axis) => {
    const read = new Map<string, unknown>();
    const size = evaluate(formula, scopeOf(model, { block: Math.max(blockNumberOf(name), 0), tensors, read }));
    isKnown &&= typeof size === 'number';
    if (typeof size !== 'number') return stored[axis] as number;
    if (size !== stored[axis]) for (const [key, value] of read) from.set(key, value);
    return size;
  });
  if (expected.some((size, axis) => size !== stored[axis]))
    return { name, shape, expected: expected.slice(-axes.length), from };
  return isKnown ? undefined : null;
}

/** No architecture has the name, and it is of the sort that llama.cpp adds: a part of a block, or one of a family. */
function mayBeNew(name: string): boolean {
  const [{ modules }, module] = [ggufNames(), moduleOf(name)];
  const familyOf = (text: string) => text.split(/[._]/, 1)[0];
  const isPart = blockNumberOf(name) >= 0 && !module.includes('.');
  return !modules.includes(module) && (isPart || modules.some((other) => familyOf(other) === familyOf(module)));
}

/** The names of a kind that the table can speak of, each with its block. */
const namesOfKind = (kind: string, blocks: readonly number[]): [string, number][] =>
  kind.includes('*') ? blocks.map((block) => [kind.replace('*', String(block)), block]) : [[kind, 0]];

/** Compares the tensors of a whole model with its keys. */
export function compareGguf(model: GgufModel, architecture: GgufArchitecture, tensors: Layouts): Comparison {
  const [count = 0] = model.numbers('block_count');
  const blocks = Array.from({ length: Math.min(count, MAX_BLOCKS) }, (_, block) => block);
  const isUntried = [...architecture.keys].some(([name, { untried }]) => untried && model.key(name));
  const found: Found = { missing: [], needed: [], unexpected: [], halves: [], unjudged: [] };
  const mismatches: Mismatch[] = [];

  function judge(kind: string, row: TensorRow, name: string, block: number): void {
    const scope = scopeOf(model, { block, tensors });
    const [isAsked, layout] = [holds(row.if, scope), tensors.get(name)];
    if (isAsked === undefined) found.unjudged.push(kind);
    else if (!isAsked) {
      if (layout) found.unexpected.push(name);
    } else if (!layout) {
      const isRequired = holds(row.required, scope);
      if (isRequired === undefined) found.unjudged.push(kind);
      else if (isRequired) found.missing.push(name);
      else if (row.needed && holds(row.used, scope) && holds(row.needed, scope)) found.needed.push(name);
    } else if (holds(row.used, scope)) {
      const mismatch = row.shape && (isUntried ? null : mismatchOf(model, tensors, name, row.shape));
      if (mismatch) mismatches.push(mismatch);
      else if (mismatch === null) found.unjudged.push(kind);
      if (row.f32 && /^B?F16$/.test(layout.dtype)) found.halves.push(name);
    }
  }

  for (const [kind, row] of architecture.tensors)
    for (const [name, block] of namesOfKind(kind, blocks)) judge(kind, row, name, block);
  const names = [...tensors.keys()];
  const strangers = names.filter((name) => !architecture.tensors.has(kindOf(name)) && !SCALE.test(name));

  // Only the stack `blk` is as long as block_count says.
  const numberIn = (name: string): number => (name.startsWith('blk.') ? blockNumberOf(name) : -1);
  const stored = new Set(names.map(numberIn).filter((block) => block >= 0));
  const isInLostBlock = (name: string): boolean => numberIn(name) >= 0 && !stored.has(numberIn(name));
  const areWrong = found.missing.some(isInLostBlock) || [...stored].some((block) => block >= count);
  const order = new Map(names.map((name, i) => [name, i]));
  return {
    ...found,
    wrongBlocks: areWrong ? [...stored] : undefined,
    missing: found.missing.filter((name) => !isInLostBlock(name)),
    needed: found.needed.filter((name) => !isInLostBlock(name)),
    unexpected: [...found.unexpected, ...strangers.filter((name) => !mayBeNew(name))],
    unknown: strangers.filter(mayBeNew),
    mismatches: mismatches.sort((a, b) => (order.get(a.name) ?? 0) - (order.get(b.name) ?? 0)),
    unjudged: unique(found.unjudged),
  };
}
