import { differingStarts } from '../tensors/compare-names.js';
import { templateOf } from '../tensors/parameters.js';
import { maxBy } from '../util/collections.js';
import { pathsTo } from '../util/dotted.js';
import { type Allowed, modelName } from './allowances.js';
import { savedNames } from './conversions.js';
import type { ExpectedTensor } from './expectation.js';
import type { Inventory, Placement } from './match.js';

export const storedName = ({ stored, isNormalized }: Placement, { normalize }: Inventory): string =>
  isNormalized ? normalize(stored.name) : stored.name;

/** Spells the model's names as this checkpoint would: of the names that load, the one most like those that it has. */
export function spellingOf(
  { expectation, placements }: Allowed,
  inventory: Inventory,
): (expectedTensor: ExpectedTensor) => string[] {
  const { prefix } = expectation;
  const saved = savedNames(expectation);
  const used = placements.filter(({ expectedTensor }) => expectedTensor);
  const known = new Set(used.flatMap((placement) => pathsTo(templateOf(storedName(placement, inventory)))));
  const isMostly = (way: string): boolean =>
    used.filter(({ destination }) => destination.prefix === way).length * 2 > used.length;
  const [isBare, isPrefixed] = [isMostly('added'), isMostly('stripped')];
  const respelt = (name: string): string =>
    isPrefixed ? prefix + name : isBare && name.startsWith(prefix) ? name.slice(prefix.length) : name;
  // Older layouts load too, and saving does not bring them back.
  const starts = [
    ...new Map(used.map((placement) => differingStarts(modelName(placement), storedName(placement, inventory)))),
  ];
  function likeOthers(name: string): string {
    const [built = '', stored = ''] =
      maxBy(
        starts.filter(([start]) => name.startsWith(start)),
        ([start]) => start.length,
      ) ?? [];
    return stored + name.slice(built.length);
  }
  const likeness = ([name = '']: readonly string[]): number => {
    const paths = pathsTo(templateOf(name));
    const shared = paths.filter((path) => known.has(path)).length;
    return shared === paths.length ? Infinity : shared;
  };
  return ({ name }) => {
    const usual = saved(name);
    return maxBy([usual.map(respelt), usual, [respelt(name)], [likeOthers(name)]], likeness) ?? usual;
  };
}
