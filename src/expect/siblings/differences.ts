import type { SomeFacts } from '../../facts/checkpoint.js';
import type { Tensors } from '../../tensors/model.js';
import { isExperts, stackLength } from '../../tensors/parameters.js';
import { isWithin } from '../../util/dotted.js';
import type { Differences, Gap, MissingKey } from '../comparison.js';
import { expertGaps, findAnchors, layerGap, layerSurplus, looseGaps } from './depth.js';
import { MAX_KINDS, poolsOf } from './kinds.js';
import { incompleteModules, missingInExperts, missingInSiblings } from './missing-keys.js';
import { siblingMismatches } from './shapes.js';

/** @limit Missing keys after which the search ends. The report says so. */
export const MAX_MISSING_KEYS = 200_000;

export interface SiblingDifferences extends Differences {
  /** The bounds that the search ran into. */
  readonly limits: readonly ('missingKeys' | 'kinds')[];
}

/** Several searches may find one missing key. The most certain is kept. */
function distinct(missingKeys: readonly MissingKey[], gaps: readonly Gap[]): MissingKey[] {
  const seen = new Set(gaps.flatMap(({ tensors }) => tensors));
  return missingKeys
    .toSorted((a, b) => Number(b.isCertain) - Number(a.isCertain))
    .filter(({ name, tensors }) => {
      if ([name, ...tensors].some((missing) => isWithin(seen, missing))) return false;
      // A quantized module's tensors have other names than the weight that it stands for.
      for (const missing of [`${name}.weight`, ...tensors]) seen.add(missing);
      return true;
    });
}

/** What layers and experts show of each other, for a model or a part of one that the catalogue does not know. */
export function siblingDifferences({ checkpoint, config, headers }: SomeFacts, tensors: Tensors): SiblingDifferences {
  const anchors = findAnchors(tensors, config);
  const depths = new Map(anchors.map(({ stack, field }) => [stack, field?.value ?? stackLength(stack)]));
  const mismatches = headers
    ? siblingMismatches(tensors, new Set(depths.keys()), config, checkpoint.loader === 'transformers')
    : [];
  if (checkpoint.loader === 'peft') {
    // An adapter may touch any subset of the layers, each with a rank of its own.
    const empty = mismatches.filter(({ actual, expected }) => actual.includes(0) || actual.length < expected.length);
    return { gaps: [], surplus: [], missingKeys: [], mismatches: empty, unexpected: [], limits: [] };
  }
  const pools = poolsOf(tensors.stacks);
  const experts = pools.filter(({ stacks }) => isExperts(stacks[0]));
  const gaps = [
    ...anchors.flatMap((anchor) => layerGap(anchor, config)),
    ...pools.filter(({ stacks }) => !depths.has(stacks[0]) && !isExperts(stacks[0])).flatMap(looseGaps),
    ...experts.flatMap((pool) => expertGaps(pool, experts.length === 1, config)),
  ];
  const missingKeys: MissingKey[] = [];
  for (const search of [
    missingInSiblings(pools, depths, config),
    missingInExperts(pools),
    incompleteModules(tensors, pools),
  ]) {
    for (const missingKey of search) if (missingKeys.push(missingKey) > MAX_MISSING_KEYS) break;
  }
  const isPast = {
    missingKeys: missingKeys.length > MAX_MISSING_KEYS,
    kinds: pools.some(({ kinds }) => kinds.length > MAX_KINDS),
  };
  return {
    gaps,
    surplus: anchors.flatMap((anchor) => layerSurplus(anchor, config)),
    missingKeys: distinct(missingKeys, gaps),
    mismatches,
    unexpected: [],
    limits: (['missingKeys', 'kinds'] as const).filter((limit) => isPast[limit]),
  };
}
