import type { Layout } from '../../formats/weights/format.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { unique } from '../../util/collections.js';
import { type Architecture, FUSED } from './architectures.js';
import { type Dimension, dimensionsOf } from './dimensions.js';
import { type Blocks, blockNumberOf, blocksOf, moduleOf } from './names.js';
import { missingBySiblings, type OddShape, oddShapes } from './siblings.js';

export interface Mismatch extends OddShape {
  /** The keys that give the sizes which differ. */
  readonly from: readonly string[];
  /** All that differs is the number of tokens. */
  readonly isVocabulary: boolean;
}

export interface Comparison {
  /** Whether the table has the architecture. If not, `missing` is a guess from the other blocks. */
  readonly isTabled: boolean;
  /** The blocks that are stored, when they are not the ones that `block_count` asks for. */
  readonly wrongBlocks?: readonly number[];
  readonly missing: readonly string[];
  readonly unexpected: readonly string[];
  readonly mismatches: readonly Mismatch[];
  /** Outside the table: the shapes that differ from those in the other blocks. */
  readonly odd: readonly OddShape[];
}

type Layouts = ReadonlyMap<string, Layout>;

/** Their blocks have other names. */
const NO_PLAIN_BLOCKS = ['t5', 't5encoder', 'wavtokenizer-dec'];
/** What every other architecture agrees on. */
const EMBEDDING: ReadonlyMap<string, string> = new Map([['token_embd', 'tokens width']]);
/** ggml gives every tensor four axes, and takes those that are left out as 1. */
const SPARE_AXIS: Dimension = { size: 1, from: ['the architecture'] };

function missingByTable({ top, block }: Architecture, tensors: Layouts, blocks: Blocks): string[] {
  const missingAt = (prefix: string, names: readonly string[]): string[] => {
    const full = (name: string): string => prefix + (name.endsWith('.bias') ? name : `${name}.weight`);
    return names.filter((name) => !tensors.has(full(name)) && !tensors.has(full(FUSED.get(name) ?? name))).map(full);
  };
  return [...missingAt('', top), ...[...blocks.keys()].flatMap((number) => missingAt(`blk.${number}.`, block))];
}

function mismatchesOf(model: GgufModel, shapes: ReadonlyMap<string, string>, tensors: Layouts): Mismatch[] {
  const dimensions = dimensionsOf(model);
  return [...tensors].flatMap(([name, { shape }]) => {
    const ofWeight = shapes.get(moduleOf(name))?.split(' ');
    if (!ofWeight || name.endsWith('scale')) return [];
    // A bias has its weight's shape without the inputs; a norm's has the norm's.
    const axes = name.endsWith('.bias') && ofWeight.length > 1 ? ofWeight.slice(0, -1) : ofWeight;
    const rank = Math.max(axes.length, shape.length);
    const stored = [...Array<number>(rank - shape.length).fill(1), ...shape];
    const wanted = [...Array<Dimension>(rank - axes.length).fill(SPARE_AXIS), ...axes.map((axis) => dimensions[axis])];
    const wrong = wanted.flatMap((dimension, i) => (dimension && dimension.size !== stored[i] ? [dimension] : []));
    if (!wrong.length) return [];
    return {
      name,
      shape,
      expected: stored.map((size, i) => wanted[i]?.size ?? size).slice(-axes.length),
      from: unique(wrong.flatMap(({ from }) => from)),
      isVocabulary: wrong.every((dimension) => dimension === dimensions.tokens),
    };
  });
}

/** Compares the tensors of a whole model with its keys. */
export function compareGguf(model: GgufModel, architecture: Architecture | undefined, all: Layouts): Comparison {
  const stored = [...blocksOf(all.keys()).keys()];
  const [count = Infinity] = model.numbers('block_count');
  // The last blocks may be for predicting further tokens. They differ from the rest, and are also published apart.
  const main = count - (model.numbers('nextn_predict_layers')[0] ?? 0);
  const tensors = new Map([...all].filter(([name]) => blockNumberOf(name) < main));
  const blocks = blocksOf(tensors.keys());
  const nothing = { isTabled: false, missing: [], unexpected: [], mismatches: [], odd: [] };
  if (NO_PLAIN_BLOCKS.includes(model.architecture) || (!blocks.size && stored.length && main < count)) return nothing;
  // Deci has blocks with no attention, and these may hold nothing at all.
  const empty = model.numbers('attention.head_count').filter((heads, number) => !heads && !blocks.has(number)).length;
  const areRight = count === Infinity || (blocks.size + empty >= main && stored.every((number) => number < count));
  const wrongBlocks = areRight ? undefined : stored;
  const mismatches = mismatchesOf(model, architecture?.shapes ?? EMBEDDING, tensors);
  if (!architecture)
    return {
      ...nothing,
      wrongBlocks,
      mismatches,
      missing: missingBySiblings(model, blocks),
      odd: oddShapes(model, tensors),
    };
  const unexpected = [...tensors.keys()].filter((name) => !architecture.modules.has(moduleOf(name)));
  return {
    ...nothing,
    isTabled: true,
    wrongBlocks,
    mismatches,
    unexpected,
    missing: missingByTable(architecture, tensors, blocks),
  };
}
