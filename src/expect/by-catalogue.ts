import type { Catalogue } from '../data/catalogue.js';
import type { Fields } from '../data/fields.js';
import { findRenames } from '../tensors/compare-names.js';
import { templateOf, tensorNames } from '../tensors/parameters.js';
import { maxBy } from '../util/collections.js';
import { type Allowed, blockBeyond, type Known, modelName, withAllowances } from './allowances.js';
import { type Causes, type Experiment, fieldCauses } from './causes.js';
import type { Differences } from './comparison.js';
import { destinations } from './conversions.js';
import { catalogueDifferences } from './differences.js';
import { expectationOf, maxBlocksFor } from './expectation.js';
import { comparableIn, differencesOf, type Inventory, type Match, match, type Stored, storedIn } from './match.js';
import type { Model } from './model-class.js';
import { settledClass } from './settled.js';
import { spellingOf } from './spelling.js';
import { typeCause } from './type-cause.js';
import { unwrapped } from './wrappers.js';

/** Tensors that the model has, but under another prefix. */
interface Move {
  readonly from: string;
  readonly to: string;
  readonly tensors: readonly string[];
}

export interface CatalogueDiff extends Differences {
  /** With the wrappers and moves taken off. */
  readonly match: Allowed;
  readonly moves: readonly Move[];
  /** A later release wrote it, and may keep its modules elsewhere. */
  readonly isNewer: boolean;
  readonly normalize: Inventory['normalize'];
  /** Another class of the type, whose head is stored in the place of the one that is missing. */
  readonly storedClass?: string;
}

const inventoryOf = ({ tensors }: Known): Inventory => ({
  stored: storedIn(tensors),
  normalize: unwrapped,
  isComparable: comparableIn(tensors),
});

/** The changes of prefix that turn unexpected names into missing ones. The longest comes first. */
function movesIn(found: Allowed, inventory: Inventory): Move[] {
  if (!found.missing.length || !found.unexpected.length) return [];
  const distinct = (names: readonly string[]) => [...new Set(names.map(templateOf))].map((template) => ({ template }));
  const stacks = new Set(found.placements.map(({ expectedTensor }) => expectedTensor?.loop));
  const missing = found.missing.filter(({ loop }) => !loop || !stacks.has(loop)).flatMap(spellingOf(found, inventory));
  const names = found.unexpected.map(({ stored }) => unwrapped(stored.name));
  const { renames } = findRenames(distinct(names), distinct(missing));
  // Two towers may each have some names of the one that is missing.
  const moves = renames.filter(
    ({ from, to }, i) => !from.includes('*') && renames.findIndex((other) => other.to === to) === i,
  );
  return moves
    .sort((a, b) => b.from.length - a.from.length)
    .map(({ from, to, pairs }) => {
      const templates = new Set(pairs.map(([{ template }]) => template));
      const movedKeys = found.unexpected.filter((_, i) => templates.has(templateOf(names[i] ?? '')));
      return { from, to, tensors: tensorNames(movedKeys.flatMap(({ stored }) => stored.parameters)) };
    });
}

function movedBy(moves: readonly Move[]): Inventory['normalize'] {
  return (wrapped) => {
    const name = unwrapped(wrapped);
    const move = moves.find(({ from }) => name.startsWith(from));
    return move ? move.to + name.slice(move.from.length) : name;
  };
}

/** Published models keep heads that they were trained with, which another class of their type takes. */
function otherHeads({ expectation, unexpected }: Allowed, { entry, fields }: Model): Set<Stored> {
  let left = unexpected
    .filter((placement) => !blockBeyond(expectation, modelName(placement)))
    .map(({ stored }) => stored);
  const heads = new Set(left);
  for (const className of Object.keys(entry.classes ?? {})) {
    if (!left.length || className === expectation.className) continue;
    const other = expectationOf(className, fields);
    const destinationOf = destinations(other);
    left = left.filter(({ name }) => !other.expectedTensors.has(destinationOf(name).names[0] ?? ''));
  }
  for (const stored of left) heads.delete(stored);
  return heads;
}

/** Whether a whole series is wrong, as when the weights are another architecture's. One missing tensor is no sign of that. */
function isSystematic({ missing, unexpected, placements, expectation }: Allowed): boolean {
  const storedRows = new Set(placements.map(({ expectedTensor }) => expectedTensor?.row));
  return (
    missing.some(({ row, loop }) => loop && !storedRows.has(row)) ||
    unexpected.some((placement) => !blockBeyond(expectation, modelName(placement)))
  );
}

/** No model has so many tensors or kinds of them, so no head, field or type explains them, and each try would match them all. */
const MAX_UNEXPECTED_SERIES = 2000;
const MAX_UNEXPECTED = 100_000;

const isExplicable = ({ unexpected }: Match): boolean =>
  unexpected.length <= MAX_UNEXPECTED &&
  new Set(unexpected.map(({ stored }) => stored.parameters[0].series)).size <= MAX_UNEXPECTED_SERIES;

const doubted = <Difference>(differences: readonly Difference[]): Difference[] =>
  differences.map((difference) => ({ ...difference, isCertain: false }));

/** Holds the stored tensors against what the model's class holds, and looks for the cause of any difference. */
export function byCatalogue(facts: Known, model: Model, catalogue: Catalogue): CatalogueDiff {
  const maxBlocks = maxBlocksFor(facts.tensors);
  const asStored = inventoryOf(facts);
  const isNewer = model.trust === 'newer';
  let heads = new Set<Stored>();
  const compareWith =
    (inventory: Inventory) =>
    (className: string, fields: Fields): Allowed => {
      const found = withAllowances(match(expectationOf(className, fields, maxBlocks), inventory), facts, model);
      return { ...found, unexpected: found.unexpected.filter(({ stored }) => !heads.has(stored)) };
    };
  const experiment = (inventory: Inventory): Experiment => ({
    model,
    config: facts.config.value,
    catalogue,
    inventory,
    compare: compareWith(inventory),
  });

  // Where the config leaves the class open, a difference counts only if the best of them has it.
  const fit = ({ missing, incomplete, mismatched, unexpected, unchecked }: Allowed): number =>
    -(missing.length + incomplete.length + mismatched.length) * 1e9 - unexpected.length - unchecked.length;
  const first = maxBy(
    model.classes.map((name) => compareWith(asStored)(name, model.fields)),
    fit,
  ) as Allowed;
  const { className } = first.expectation;
  const moves = movesIn(first, asStored);
  const inventory = moves.length ? { ...asStored, normalize: movedBy(moves) } : asStored;
  const moved = moves.length ? compareWith(inventory)(className, model.fields) : first;
  const isSearched = isExplicable(moved);
  const storedClass = isSearched
    ? settledClass(moved, model, (name) => compareWith(inventory)(name, model.fields))
    : undefined;
  if (isSearched) heads = otherHeads(moved, model);
  const found = { ...moved, unexpected: moved.unexpected.filter(({ stored }) => !heads.has(stored)) };

  const byField: Causes = isSearched ? fieldCauses(found, experiment(inventory)) : new Map();
  const isSolved = (): boolean => !moves.length && differencesOf(found).every((difference) => byField.has(difference));
  const byType =
    isSearched && !isSolved() && ['sure', 'newer'].includes(model.trust) && isSystematic(first)
      ? typeCause(first, experiment(asStored))
      : undefined;
  if (byType) {
    const causes: Causes = new Map(differencesOf(first).map((difference) => [difference, byType]));
    return {
      ...catalogueDifferences(first, asStored, causes),
      match: first,
      moves: [],
      isNewer,
      normalize: asStored.normalize,
    };
  }
  const differences = catalogueDifferences(found, inventory, byField);
  const { gaps, surplus, missingKeys, mismatches } = differences;
  const doubts = model.trust === 'doubtful' && {
    gaps: doubted(gaps),
    surplus: doubted(surplus),
    missingKeys: doubted(missingKeys),
    mismatches: doubted(mismatches),
  };
  return { ...differences, ...doubts, match: found, moves, isNewer, normalize: inventory.normalize, storedClass };
}
