import type { SomeFacts } from '../../facts/checkpoint.js';
import type { Tensors } from '../../tensors/model.js';
import { isExperts, stackLength } from '../../tensors/parameters.js';
import { isWithin } from '../../util/dotted.js';
import type { Faults, Gap, Loss } from '../comparison.js';
import { expertGaps, findAnchors, layerGap, layerSurplus, looseGaps } from './depth.js';
import { MAX_KINDS, poolsOf } from './kinds.js';
import { expertLosses, siblingLosses, tornModules } from './losses.js';
import { siblingMismatches } from './shapes.js';

export const MAX_LOSSES = 200_000;

export interface SiblingFaults extends Faults {
  /** The bounds that the search ran into. */
  readonly limits: readonly ('losses' | 'kinds')[];
}

/** Several searches may see one loss. It is kept once, from the surest. */
function distinct(losses: readonly Loss[], gaps: readonly Gap[]): Loss[] {
  const seen = new Set(gaps.flatMap(({ tensors }) => tensors));
  return losses
    .toSorted((a, b) => Number(b.isCertain) - Number(a.isCertain))
    .filter(({ name, tensors }) => {
      if ([name, ...tensors].some((lost) => isWithin(seen, lost))) return false;
      // A quantized module's tensors have other names than the weight that it stands for.
      for (const lost of [`${name}.weight`, ...tensors]) seen.add(lost);
      return true;
    });
}

/** What layers and experts show of each other, for a model or a part of one that the catalogue does not know. */
export function siblingFaults({ checkpoint, config, headers }: SomeFacts, tensors: Tensors): SiblingFaults {
  const anchors = findAnchors(tensors, config);
  const depths = new Map(anchors.map(({ stack, field }) => [stack, field?.value ?? stackLength(stack)]));
  const mismatches = headers
    ? siblingMismatches(tensors, new Set(depths.keys()), config, checkpoint.loader === 'transformers')
    : [];
  if (checkpoint.loader === 'peft') {
    // An adapter may touch any subset of the layers, each with a rank of its own.
    const empty = mismatches.filter(({ actual, expected }) => actual.includes(0) || actual.length < expected.length);
    return { gaps: [], surplus: [], losses: [], mismatches: empty, unused: [], limits: [] };
  }
  const pools = poolsOf(tensors.stacks);
  const experts = pools.filter(({ stacks }) => isExperts(stacks[0]));
  const gaps = [
    ...anchors.flatMap((anchor) => layerGap(anchor, config)),
    ...pools.filter(({ stacks }) => !depths.has(stacks[0]) && !isExperts(stacks[0])).flatMap(looseGaps),
    ...experts.flatMap((pool) => expertGaps(pool, experts.length === 1, config)),
  ];
  const losses: Loss[] = [];
  for (const search of [siblingLosses(pools, depths, config), expertLosses(pools), tornModules(tensors, pools)]) {
    for (const loss of search) if (losses.push(loss) > MAX_LOSSES) break;
  }
  const isPast = { losses: losses.length > MAX_LOSSES, kinds: pools.some(({ kinds }) => kinds.length > MAX_KINDS) };
  return {
    gaps,
    surplus: anchors.flatMap((anchor) => layerSurplus(anchor, config)),
    losses: distinct(losses, gaps),
    mismatches,
    unused: [],
    limits: (['losses', 'kinds'] as const).filter((limit) => isPast[limit]),
  };
}
