import { entryOf, groupBy, unique } from '../../base/collections.js';
import type { Layout } from '../../formats/weights/format.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { type Architecture, FUSED, moduleOf } from './architectures.js';
import { dimensionsOf } from './dimensions.js';

export interface Misfit {
  readonly name: string;
  readonly shape: readonly number[];
  readonly expected: readonly number[];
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
  readonly unused: readonly string[];
  readonly misfits: readonly Misfit[];
}

type Blocks = ReadonlyMap<number, ReadonlySet<string>>;

const BLOCK = /^blk\.(0|[1-9]\d{0,8})\.(.*)/s;
/** Its blocks have other names, or its first one lacks something by design. */
const NO_PLAIN_BLOCKS = ['t5', 't5encoder', 'wavtokenizer-dec'];
const FIRST_BLOCK_DIFFERS = ['modern-bert', 'rwkv7', 'arwkv7'];
const BY_BLOCK = ['attention.head_count', 'attention.head_count_kv', 'feed_forward_length'];

const shortName = (name: string): string => (BLOCK.exec(name)?.[2] ?? name).replace(/\.weight$/, '');
const fullName = (short: string): string => (moduleOf(short) === short ? `${short}.weight` : short);

/** The names within each block. */
function blocksOf(names: Iterable<string>): Blocks {
  const blocks = new Map<number, Set<string>>();
  for (const name of names) {
    const [, number, rest] = BLOCK.exec(name) ?? [];
    if (rest !== undefined) entryOf(blocks, Number(number), () => new Set()).add(rest);
  }
  return blocks;
}

function missingByTable({ top, block }: Architecture, names: ReadonlyMap<string, unknown>, blocks: Blocks): string[] {
  const lacks = (prefix: string) => (short: string) =>
    [short, FUSED.get(short) ?? short].some((form) => names.has(prefix + fullName(form)))
      ? []
      : prefix + fullName(short);
  return [...top.flatMap(lacks('')), ...[...blocks.keys()].flatMap((number) => block.flatMap(lacks(`blk.${number}.`)))];
}

/** A block that is like no other, and holds only part of what the blocks of some kind hold. */
function missingBySiblings(model: GgufModel, blocks: Blocks): string[] {
  const lists = BY_BLOCK.map((key) => model.numbers(key));
  const kindOf = ([number, names]: [number, ReadonlySet<string>]): string =>
    `${lists.map((list) => list[number] === 0)} ${[...names].sort()}`;
  const kinds = [...groupBy(blocks, kindOf).values()].sort((a, b) => b.length - a.length).slice(0, 16);
  return kinds.flatMap(([[number, names], ...alike]) => {
    if (alike.length || (number === 0 && FIRST_BLOCK_DIFFERS.includes(model.architecture))) return [];
    const fuller = kinds.find(
      ([[other, held]]) =>
        held.size > names.size &&
        [...names].every((name) => held.has(name)) &&
        lists.every((list) => (list[other] === 0) === (list[number] === 0)),
    );
    return [...(fuller?.[0][1] ?? [])].filter((name) => !names.has(name)).map((name) => `blk.${number}.${name}`);
  });
}

function misfitsOf(
  model: GgufModel,
  shapes: ReadonlyMap<string, string>,
  tensors: Iterable<[string, Layout]>,
): Misfit[] {
  const dimensions = dimensionsOf(model);
  return [...tensors].flatMap(([name, { shape }]) => {
    const short = shortName(name);
    const ofWeight = shapes.get(moduleOf(short))?.split(' ');
    // A bias has its weight's shape without the inputs; a norm's has the norm's.
    const axes = short.endsWith('.bias') && ofWeight ? ofWeight.slice(0, Math.max(ofWeight.length - 1, 1)) : ofWeight;
    if (!axes || short.endsWith('scale')) return [];
    // ggml gives every tensor four axes, and takes those that are left out as 1.
    const rank = Math.max(axes.length, shape.length);
    const stored = [...Array(rank - shape.length).fill(1), ...shape];
    const wanted = [
      ...Array(rank - axes.length).fill({ size: 1, from: ['the architecture'] }),
      ...axes.map((axis) => dimensions[axis]),
    ];
    const wrong = wanted.filter((dimension, i) => dimension && dimension.size !== stored[i]);
    const expected = wanted.map((dimension, i) => dimension?.size ?? stored[i]).slice(-axes.length);
    const isVocabulary = wrong.every((dimension) => dimension === dimensions.tokens);
    return wrong.length
      ? [{ name, shape, expected, from: unique(wrong.flatMap(({ from }) => from)), isVocabulary }]
      : [];
  });
}

/** What every architecture agrees on. */
const EMBEDDING: ReadonlyMap<string, string> = new Map([['token_embd', 'tokens width']]);

/** Holds the tensors of a whole model against its keys. */
export function compareGguf(
  model: GgufModel,
  architecture: Architecture | undefined,
  tensors: ReadonlyMap<string, Layout>,
): Comparison {
  const stored = blocksOf(tensors.keys());
  const [count = Infinity] = model.numbers('block_count');
  // The last blocks may be for predicting further tokens. They differ from the rest, and are also published apart.
  const main = count - (model.numbers('nextn_predict_layers')[0] ?? 0);
  const blocks = new Map([...stored].filter(([number]) => number < main));
  if (NO_PLAIN_BLOCKS.includes(model.architecture) || (!blocks.size && stored.size && main < count))
    return { isTabled: false, missing: [], unused: [], misfits: [] };
  // Deci has blocks with no attention, and these may hold nothing at all.
  const hollow = model.numbers('attention.head_count').filter((heads, number) => !heads && !blocks.has(number)).length;
  const areRight = blocks.size + hollow >= main && [...stored.keys()].every((number) => number < count);
  const judged = [...tensors].filter(([name]) => Number(BLOCK.exec(name)?.[1] ?? -1) < main);
  return {
    isTabled: architecture !== undefined,
    wrongBlocks: areRight || count === Infinity ? undefined : [...stored.keys()],
    missing: architecture ? missingByTable(architecture, tensors, blocks) : missingBySiblings(model, blocks),
    unused: judged
      .map(([name]) => name)
      .filter((name) => architecture?.modules.has(moduleOf(shortName(name))) === false),
    misfits: misfitsOf(model, architecture?.shapes ?? EMBEDDING, judged),
  };
}
