import { maxBy } from '../../base/collections.js';
import type { Config } from '../../folder/facts.js';
import type { Block, Stack } from '../../tensors/model.js';
import { isExperts, stackLength } from '../../tensors/parameters.js';
import { isByDesign, isSetApart } from './by-design.js';
import {
  absentModules,
  isOwedToPacking,
  isSequential,
  type Kind,
  lacking,
  MOST_KINDS,
  type Pool,
  parentOf,
} from './kinds.js';
import { type Loss, namesLike } from './loss.js';

/** The depth of each stack that is surely a list of like layers. The others are stages, which differ more. */
type Depths = ReadonlyMap<Stack, number>;

// Scales of the KV cache: calibration may leave some layers out.
const CACHE_SCALE = /\.([kvq]|output|prob)_(scale|zero_point|bias)$/;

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
 * Stages differ in length, and their first and last blocks in structure. So there, a whole module counts as lost
 * only from an inner block, or against many blocks that have it.
 */
function isPlausibleInStage(block: Block, module: string, key: string, reference: Kind): boolean {
  const siblings = block.stack?.blocks ?? [];
  const isInner = block !== siblings[0] && block !== siblings.at(-1);
  if (module === key) return isInner || module.includes('.');
  const isNested = (isInner ? /(^|\.)\d+$/ : /(^|\.)\d+(\.|$)/).test(module);
  return !isNested && module === parentOf(key) && reference.blocks.length >= (isInner ? 3 : 5);
}

function* kindLosses(kind: Kind, kinds: readonly Kind[], depths: Depths, config?: Config): Iterable<Loss> {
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
  // With several kinds of one layer each, the stack is too varied for any of them to prove a loss.
  const isOdd =
    blocks.length === 1 && reference.blocks.length > 1 && kinds.filter((own) => own.blocks.length === 1).length <= 3;
  const isCertain = isUnexplained && isInner && isOdd;
  for (const { key, module } of unreplaced(kind, reference)) {
    if (depth === undefined && !isPlausibleInStage(first, module, key, reference)) continue;
    for (const block of blocks.filter((own) => module === key || isCertain || !isByDesign(own, module, config))) {
      yield {
        block,
        name: block.prefix + module.replace(/\.\*$/, ''),
        tensors: namesLike(reference.contents.get(key), block, key),
        evidence: 'other layers have',
        isCertain: isCertain && !CACHE_SCALE.test(key),
      };
    }
  }
}

/** What one layer lacks of what all others have, however much they differ otherwise. */
function* commonLosses(kinds: readonly Kind[], config?: Config): Iterable<Loss> {
  for (const kind of kinds.length > 2 ? kinds.filter(({ blocks }) => blocks.length === 1) : []) {
    const [example, ...others] = kinds.filter((other) => other !== kind) as [Kind, ...Kind[]];
    const [block] = kind.blocks;
    for (const { key, module } of unreplaced(kind, example)) {
      if (!others.every(({ contents }) => contents.has(key)) || isByDesign(block, module, config)) continue;
      const tensors = namesLike(example.contents.get(key), block, key);
      yield { block, name: block.prefix + module, tensors, evidence: 'other layers have', isCertain: false };
    }
  }
}

/** What a layer lacks of the layers most like it. A set of names that recurs is a kind of layer, not a loss. */
export function* siblingLosses(pools: readonly Pool[], depths: Depths, config?: Config): Iterable<Loss> {
  for (const { stacks, kinds } of pools.filter((pool) => !isExperts(pool.stacks[0]))) {
    const isAnchored = depths.has(stacks[0]);
    if (kinds.length > MOST_KINDS || (!isAnchored && isSequential(kinds))) continue;
    for (const kind of kinds) yield* kindLosses(kind, kinds, depths, config);
    if (isAnchored) yield* commonLosses(kinds, config);
  }
}
