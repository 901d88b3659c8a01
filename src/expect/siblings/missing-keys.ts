import type { Config } from '../../facts/checkpoint.js';
import type { Block, Parameter, Stack, Tensors } from '../../tensors/model.js';
import { isExperts, stackLength, tensorsOf } from '../../tensors/parameters.js';
import { groupBy, maxBy } from '../../util/collections.js';
import { pathsTo } from '../../util/dotted.js';
import type { MissingKey } from '../comparison.js';
import {
  absentModules,
  contentsOf,
  isByDesign,
  isOwedToPacking,
  isSequential,
  isSetApart,
  type Kind,
  lacking,
  MAX_KINDS,
  type Pool,
  parentOf,
} from './kinds.js';

/** The depth of each stack that is surely a list of like layers. The others are stages, which differ more. */
type Depths = ReadonlyMap<Stack, number>;

// Scales of the KV cache: calibration may leave some layers out.
const CACHE_SCALE = /\.([kvq]|output|prob)_(scale|zero_point|bias)$/;

/** The names that `key` would have in `block`, going by a parameter that stands at that key elsewhere. */
function namesLike(example: Parameter | undefined, block: Block, key: string): string[] {
  if (!example) return [block.prefix + key];
  const outer = block.prefix + key.slice(0, -example.series.key.length);
  return tensorsOf(example).map(({ name }) => outer + name.slice(example.block.prefix.length));
}

/** Whether blocks form a run at an end of their stack, its two ends, or a steady period. */
function isPattern(blocks: readonly Block[], length: number): boolean {
  const numbers = blocks.map(({ number }) => number);
  const [first = 0, second = 0] = numbers;
  const [step, last] = [second - first, numbers.at(-1) ?? 0];
  if (numbers.some((number, i) => number !== first + i * step)) return false;
  if (step === 1) return first === 0 || last === length - 1;
  // Any two numbers are a period, so two count only as the two ends.
  return numbers.length > 2 ? first <= step && last + step >= length - 1 : step === length - 1;
}

/** The commoner kind that is most like this one, if it is like enough to compare with. */
function referenceFor(kind: Kind, kinds: readonly Kind[], isAnchored: boolean): Kind | undefined {
  const noneRecurs = kinds[0]?.blocks.length === 1;
  const rivals = kinds.filter((other) => other !== kind && (noneRecurs || other.blocks.length > kind.blocks.length));
  const distance = (other: Kind): number => lacking(kind, other).length + lacking(other, kind).length;
  const [supersets, nearest] = [
    rivals.filter((other) => !lacking(other, kind).length),
    maxBy(rivals, (other) => -distance(other)),
  ];
  const superset = maxBy(supersets, (other) => -distance(other));
  if (superset && (isAnchored || superset === nearest)) return superset;
  const shared = nearest ? nearest.contents.size - lacking(kind, nearest).length : 0;
  return nearest && (isAnchored ? shared >= nearest.contents.size / 5 : distance(nearest) <= shared / 4)
    ? nearest
    : undefined;
}

/** The keys of `reference` that `kind` lacks with nothing else in their place, as Mamba is in that of attention. */
function unreplaced(kind: Kind, reference: Kind): { key: string; module: string }[] {
  const keys = lacking(kind, reference);
  const replaced = new Set(absentModules(lacking(reference, kind), reference.contents).map(parentOf));
  const modules = absentModules(keys, kind.contents);
  return keys
    .map((key, i) => ({ key, module: modules[i] ?? key }))
    .filter(({ key, module }) => !replaced.has(parentOf(module)) && !isOwedToPacking(key, kind, reference));
}

/**
 * Stages differ in length, and their first and last blocks in structure. So there, a whole module counts as missing
 * only from an inner block, or against many blocks that have it.
 */
function isPlausibleInStage(block: Block, module: string, key: string, reference: Kind): boolean {
  const siblings = block.stack?.blocks ?? [];
  const isInner = block !== siblings[0] && block !== siblings.at(-1);
  if (module === key) return isInner || module.includes('.');
  const isNested = (isInner ? /(^|\.)\d+$/ : /(^|\.)\d+(\.|$)/).test(module);
  return !isNested && module === parentOf(key) && reference.blocks.length >= (isInner ? 3 : 5);
}

function* missingInKind(kind: Kind, kinds: readonly Kind[], depths: Depths, config?: Config): Iterable<MissingKey> {
  const { blocks } = kind;
  const [first] = blocks;
  const stack = first.stack as Stack;
  const depth = depths.get(stack);
  const reference = referenceFor(kind, kinds, depth !== undefined);
  if (!reference) return;
  const isSubset = !lacking(reference, kind).length;
  const isUnexplained = depth !== undefined && isSubset && !isSetApart(config, blocks);
  const isRare = blocks.length * 4 <= reference.blocks.length && !isPattern(blocks, stackLength(stack));
  if (blocks.length > 1 && !(isUnexplained && isRare)) return;
  const isInner = first.number > 0 && first.number < (depth ?? 0) - 1;
  // With several kinds of one layer each, the stack is too varied for any of them to prove a key missing.
  const isOdd =
    blocks.length === 1 &&
    reference.blocks.length > 1 &&
    kinds.filter((other) => other.blocks.length === 1).length <= 3;
  const isCertain = isUnexplained && isInner && isOdd;
  for (const { key, module } of unreplaced(kind, reference)) {
    if (depth === undefined && !isPlausibleInStage(first, module, key, reference)) continue;
    for (const block of blocks.filter((block) => module === key || isCertain || !isByDesign(block, module, config))) {
      yield {
        name: block.prefix + module.replace(/\.\*$/, ''),
        tensors: namesLike(reference.contents.get(key), block, key),
        witness: 'layers',
        isInLayer: true,
        isCertain: isCertain && !CACHE_SCALE.test(key),
      };
    }
  }
}

/** What one layer lacks of what all others have, however much they differ otherwise. */
function* missingOfCommon(kinds: readonly Kind[], config?: Config): Iterable<MissingKey> {
  for (const kind of kinds.length > 2 ? kinds.filter(({ blocks }) => blocks.length === 1) : []) {
    const [example, ...others] = kinds.filter((other) => other !== kind) as [Kind, ...Kind[]];
    const [block] = kind.blocks;
    for (const { key, module } of unreplaced(kind, example)) {
      if (!others.every(({ contents }) => contents.has(key)) || isByDesign(block, module, config)) continue;
      const tensors = namesLike(example.contents.get(key), block, key);
      yield { name: block.prefix + module, tensors, witness: 'layers', isInLayer: true, isCertain: false };
    }
  }
}

/** What a layer lacks of the layers most like it. A set of names that recurs is a kind of layer, not missing keys. */
export function* missingInSiblings(pools: readonly Pool[], depths: Depths, config?: Config): Iterable<MissingKey> {
  for (const { stacks, kinds } of pools.filter((pool) => !isExperts(pool.stacks[0]))) {
    const isAnchored = depths.has(stacks[0]);
    if (kinds.length > MAX_KINDS || (!isAnchored && isSequential(kinds))) continue;
    for (const kind of kinds) yield* missingInKind(kind, kinds, depths, config);
    if (isAnchored) yield* missingOfCommon(kinds, config);
  }
}

/** What an expert lacks of the commonest kind of expert. */
export function* missingInExperts(pools: readonly Pool[]): Iterable<MissingKey> {
  for (const { stacks, kinds } of pools.filter((pool) => isExperts(pool.stacks[0]) && pool.kinds.length <= MAX_KINDS)) {
    const [usual, ...others] = kinds as [Kind, ...Kind[]];
    // Where most experts lack a tensor, the whole ones are the rarer kind.
    const whole =
      others.find((kind) => !lacking(kind, usual).length && kind.contents.size > usual.contents.size) ?? usual;
    const numbers = new Set(whole.blocks.map(({ number }) => number));
    for (const kind of kinds.filter((kind) => kind !== whole && !lacking(whole, kind).length)) {
      // LongCat pads every layer with the same, smaller experts.
      const blocks = kind.blocks.filter(({ number }) => stacks.length === 1 || numbers.has(number));
      for (const key of lacking(kind, whole).filter((key) => !isOwedToPacking(key, kind, whole))) {
        for (const block of blocks) {
          const tensors = namesLike(whole.contents.get(key), block, key);
          yield { name: block.prefix + key, tensors, witness: 'experts', isInLayer: true, isCertain: whole === usual };
        }
      }
    }
  }
}

interface Partners {
  readonly has: readonly string[];
  readonly needs: string;
  /** Some models do without it, so it counts only if this one has it elsewhere. */
  readonly isCustomary?: boolean;
}

const weights = (has: string, needs: string, isCustomary = false): Partners => ({
  has: has.split(' ').map((module) => `${module}.weight`),
  needs: `${needs}.weight`,
  isCustomary,
});

/** In any architecture, a module that has the first parts needs the last. */
const PARTNERS: readonly Partners[] = [
  weights('gate_proj up_proj', 'down_proj'),
  weights('gate_proj down_proj', 'up_proj', true),
  weights('k_proj v_proj o_proj', 'q_proj'),
  weights('q_proj v_proj', 'k_proj'),
  weights('key value', 'query'),
  weights('query value', 'key'),
  weights('query key', 'value'),
  weights('to_k to_v', 'to_q'),
  weights('to_q to_v', 'to_k'),
  weights('to_q to_k', 'to_v'),
  weights('w1 w3', 'w2'),
  weights('w2 w3', 'w1'),
  weights('linear_2', 'linear_1'),
  { has: ['experts.gate_up_proj'], needs: 'experts.down_proj' },
  { has: ['gate_up_proj_bias'], needs: 'gate_up_proj' },
  { has: ['running_mean'], needs: 'running_var' },
  { has: ['running_var'], needs: 'running_mean' },
  { has: ['weight_g'], needs: 'weight_v' },
  { has: ['weight_v'], needs: 'weight_g' },
];
// RWKV has a receptance where attention has a query, and a key and value in its feed-forward module too.
const OTHER_NAMES = new Map([
  ['query', ['receptance', 'x_k']],
  ['q_proj', ['r_proj']],
]);
// A tied head keeps only its bias.
const HEAD = /(head|decoder|predictions?|proj|loss|out|output|generator|(lm|vocab)_\w+)\.bias$/;

/** The keys that a block's own modules need and lack. */
function neededKeys(block: Block, used: ReadonlySet<string>): string[] {
  const { parameters } = block;
  const paths = new Set([...contentsOf(block).keys()].flatMap(pathsTo));
  const children = groupBy(paths, parentOf);
  return [...parameters.keys()].flatMap((key) => {
    // Anything else in the module may be the weight under another name.
    const isLoneBias = /(^|\.)bias$/.test(key) && children.get(parentOf(key))?.length === 1;
    if (isLoneBias) return !block.stack && HEAD.test(key) ? [] : [key.replace(/bias$/, 'weight')];
    return PARTNERS.flatMap(({ has, needs, isCustomary }) => {
      const [first = ''] = has;
      if (key !== first && !key.endsWith(`.${first}`)) return [];
      const parent = key.slice(0, -first.length);
      const module = needs.replace('.weight', '');
      const isThere = [module, ...(OTHER_NAMES.get(module) ?? [])].some((name) => paths.has(parent + name));
      const isTorn = !isThere && has.every((part) => parameters.has(parent + part));
      return isTorn && (!isCustomary || used.has(needs)) ? [parent + needs] : [];
    });
  });
}

/** Modules that lack a part which they cannot work without. This needs no sibling to compare with. */
export function* incompleteModules({ root, series }: Tensors, pools: readonly Pool[]): Iterable<MissingKey> {
  const used = new Set(
    PARTNERS.map(({ needs }) => needs).filter((leaf) => series.some(({ key }) => key.endsWith(leaf))),
  );
  // Experts of several kinds are compared with each other, which knows the ones that differ by design.
  const alone = pools.filter(({ stacks, kinds }) => !isExperts(stacks[0]) || kinds.length === 1);
  const alike = [[root] as const, ...alone.flatMap(({ kinds }) => kinds.map(({ blocks }) => blocks))];
  for (const blocks of alike) {
    for (const key of neededKeys(blocks[0], used)) {
      for (const block of blocks) {
        const name = block.prefix + key;
        yield { name, tensors: [name], witness: 'module', isInLayer: true, isCertain: false };
      }
    }
  }
}
