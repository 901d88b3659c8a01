import type { Setting } from '../data/fields.js';
import type { Stack } from '../tensors/model.js';
import {
  blockName,
  gapsIn,
  isExperts,
  parameterName,
  stackLength,
  templateOf,
  tensorNames,
} from '../tensors/parameters.js';
import { getOrInsert, groupBy } from '../util/collections.js';
import { pathsTo } from '../util/dotted.js';
import { runsWithout } from '../util/ranges.js';
import { type Allowed, blockBeyond, modelName } from './allowances.js';
import type { Causes } from './causes.js';
import { blockNames, type Differences, type Gap, type Mismatch, type MissingKey, type Surplus } from './comparison.js';
import { isStacking, savedNames } from './conversions.js';
import type { ExpectedTensor, Loop, Quantity } from './expectation.js';
import { settingsBehind } from './field-changes.js';
import type { Incomplete, Inventory } from './match.js';
import { spellingOf, storedName } from './spelling.js';

// Groups the loader's report into whole layers and modules, under their names on disk.

const SPARSE = /expert|switch_mlp|\.(gate|router)\./;

/** The field that a count comes from: one that the file states, if there is one. */
function counterOf(count: Quantity | undefined): Setting | undefined {
  const settings = count
    ? settingsBehind(count).filter(({ value }) => value !== null && typeof value !== 'boolean')
    : [];
  return settings.find(({ stated }) => stated !== undefined) ?? settings[0];
}

/** What is missing of the experts of one layer, and what there is too much of. */
function expertDifferences({ expectedTensor, pieces, count }: Incomplete, stack: Stack, causes: Causes, alike: number) {
  const cause = causes.get(`missing ${expectedTensor.name}`);
  const [{ prefix }, length, counter] = [stack, count?.value ?? stackLength(stack), counterOf(count)];
  const runs = gapsIn(stack, length);
  const isInner = runs.some(([, last]) => last < stackLength(stack) - 1);
  const gap: Gap = {
    unit: 'expert',
    prefix,
    runs,
    length,
    counter,
    tensors: blockNames(prefix, runs, alike),
    isInner,
    isCertain: true,
    cause,
  };
  const extra = pieces.flatMap((piece) => piece?.stored.parameters ?? []).filter(({ block }) => block.number >= length);
  const tensors = [...new Set(extra.map(({ block }) => blockName(block)))];
  const surplus: Surplus[] =
    counter && extra.length && !runs.length ? [{ unit: 'expert', counter, tensors, isCertain: true, cause }] : [];
  return { gap: runs.length ? gap : undefined, surplus, length };
}

/** LLaVA and its like never run their tower's last layer, so some saves leave it out. */
function isUnrunLayer(
  { runs: [run], length, counter }: Pick<Gap, 'runs' | 'length' | 'counter'>,
  { expectation }: Allowed,
): boolean {
  const taken = expectation.fields.setting('vision_feature_layer').value;
  return counter?.key[0] === 'vision_config' && run?.[0] === length - 1 && typeof taken === 'number' && taken < -1;
}

function missingIn(
  found: Allowed,
  inventory: Inventory,
  causes: Causes,
): Pick<Differences, 'gaps' | 'surplus' | 'missingKeys'> {
  const { expectation, placements, missing, incomplete, doubtful } = found;
  const spell = spellingOf(found, inventory);
  const unexpected = new Set(found.unexpected);
  const used = placements.filter((placement) => !unexpected.has(placement));
  const present = new Set(used.flatMap((placement) => pathsTo(storedName(placement, inventory))));
  const built = new Set(used.flatMap(({ destination }) => destination.names.flatMap(pathsTo)));
  const examples = new Map(used.map(({ expectedTensor, stored }) => [expectedTensor?.row, stored.parameters[0]]));
  const stacked = used.filter(({ destination }) => isStacking(destination.rule));
  const expertStacks = new Map(
    stacked.map(({ expectedTensor, stored }) => [
      pathsTo(expectedTensor?.name ?? '').at(-2),
      stored.parameters[0].block.stack,
    ]),
  );
  // With no expert and no router anywhere, they are one absent component.
  const isDense =
    !used.some(({ stored }) => SPARSE.test(stored.name)) && missing.some(({ name }) => name.includes('experts'));
  const missingKeys = new Map<string, MissingKey & { tensors: string[] }>();
  const absentBlocks = new Map<Loop, { prefix: string; numbers: Set<number>; expectedTensor: ExpectedTensor }>();

  function addMissing(
    expectedTensor: ExpectedTensor,
    name: string,
    module = pathsTo(name).find((path) => !present.has(path)) ?? name,
  ): void {
    const example = examples.get(expectedTensor.row);
    const members = example?.scheme && name.endsWith('.weight') ? Object.keys(example.members) : undefined;
    const isCertain = !doubtful.has(expectedTensor);
    const missingKey = getOrInsert(missingKeys, `${isCertain} ${module}`, () => ({
      name: module,
      tensors: [],
      witness: 'class' as const,
      isInLayer: Boolean(expectedTensor.loop) && templateOf(module) !== module && !(isDense && SPARSE.test(name)),
      section: expectedTensor.fields.key,
      isCertain,
      cause: causes.get(`missing ${expectedTensor.name}`),
    }));
    missingKey.tensors.push(
      ...(members?.map((member) => name.replace(/weight$/, member)) ?? [name.replace(/\.\*.*/, '')]),
    );
  }

  /** The pieces of a stacked tensor that its experts lack. */
  function addMissingPieces(
    expectedTensor: ExpectedTensor,
    stack: Stack,
    keys: readonly string[],
    length: number,
  ): void {
    for (const { prefix, parameters } of stack.blocks.filter(({ number }) => number < length)) {
      for (const key of keys.filter((key) => !parameters.has(key)))
        addMissing(expectedTensor, prefix + key, prefix + key);
    }
  }

  const pieceKeys = (expectedTensor: ExpectedTensor): string[] =>
    savedNames(expectation)(expectedTensor.name).flatMap((name) => name.split('*.')[1] ?? []);
  for (const expectedTensor of missing) {
    const names = spell(expectedTensor);
    const stack = expertStacks.get(pathsTo(expectedTensor.name).at(-2));
    const [, outer = '', number] =
      /^(.*?)(\d+)$/.exec(pathsTo(expectedTensor.name).find((path) => !built.has(path)) ?? '') ?? [];
    const [, prefix] = /^(.*?)\d+$/.exec(pathsTo(names[0] ?? '').find((path) => !present.has(path)) ?? '') ?? [];
    const loop = expectation.loops.get(outer);
    if (loop && prefix)
      getOrInsert(absentBlocks, loop, () => ({ prefix, numbers: new Set<number>(), expectedTensor })).numbers.add(
        Number(number),
      );
    else if (stack && pieceKeys(expectedTensor).length)
      addMissingPieces(expectedTensor, stack, pieceKeys(expectedTensor), Infinity);
    else for (const name of names) addMissing(expectedTensor, name);
  }

  const gaps = new Map<string, Gap>();
  const surplus: Surplus[] = [];
  for (const item of incomplete) {
    const { expectedTensor, pieces } = item;
    const stack = expertStacks.get(pathsTo(expectedTensor.name).at(-2));
    if (!stack || !pieceKeys(expectedTensor).length) {
      for (const name of savedNames(expectation)(expectedTensor.name).filter((_, i) => !pieces[i]))
        addMissing(expectedTensor, name);
      continue;
    }
    const differences = expertDifferences(item, stack, causes, incomplete.length);
    if (differences.gap && differences.length > (gaps.get(stack.prefix)?.length ?? 0))
      gaps.set(stack.prefix, differences.gap);
    surplus.push(...differences.surplus);
    addMissingPieces(
      expectedTensor,
      stack,
      pieceKeys(expectedTensor).map((key, i) => pieces[i]?.stored.parameters[0].series.key ?? key),
      differences.length,
    );
  }

  for (const [loop, { prefix, numbers, expectedTensor }] of absentBlocks) {
    const [length, counter] = [loop.count.value ?? 0, counterOf(loop.count)];
    const there = Array.from({ length: loop.length }, (_, number) => number).filter((number) => !numbers.has(number));
    const runs = runsWithout(there, length);
    gaps.set(prefix, {
      unit: isExperts({ prefix }) ? 'expert' : 'layer',
      prefix,
      runs,
      length,
      counter,
      tensors: blockNames(prefix, runs, Math.max(absentBlocks.size, 10)),
      isInner: runs.some(([, last]) => last < length - 1),
      isCertain: !isUnrunLayer({ runs, length, counter }, found),
      cause: causes.get(`missing ${expectedTensor.name}`),
    });
  }
  return { gaps: [...gaps.values()], surplus, missingKeys: [...missingKeys.values()] };
}

function unexpectedIn(
  { expectation, unexpected }: Allowed,
  causes: Causes,
): Pick<Differences, 'surplus' | 'unexpected'> {
  const all = unexpected.map((placement) => {
    const { name, parameters } = placement.stored;
    const beyond = blockBeyond(expectation, modelName(placement));
    const block = beyond && pathsTo(name).find((path) => /\d+$/.exec(path)?.[0] === String(beyond.number));
    return {
      name,
      tensors: tensorNames(parameters),
      isCertain: false,
      cause: causes.get(`unexpected ${name}`),
      loop: block ? beyond.loop : undefined,
      block,
    };
  });
  const groups = [...groupBy(all, ({ loop }) => loop)].map(([loop, differences]) => ({
    counter: counterOf(loop?.count),
    differences,
  }));
  return {
    surplus: groups.flatMap(({ counter, differences }) => {
      const tensors = [...new Set(differences.map(({ block = '' }) => block))];
      return counter
        ? [{ unit: 'layer' as const, counter, tensors, isCertain: false, cause: differences[0].cause }]
        : [];
    }),
    unexpected: groups.flatMap(({ counter, differences }) => (counter ? [] : differences)),
  };
}

function mismatchesOf({ mismatched }: Allowed, causes: Causes): Mismatch[] {
  return mismatched.flatMap(({ parameters, actual: { shape, elements = 0 }, expected: sizes, wrongAxes }) => {
    const wrong = sizes.filter((_, axis) => !shape || wrongAxes.includes(axis));
    const settings = wrong.flatMap(settingsBehind).filter(({ value }) => value !== null);
    const [actual, expected] = [shape ?? [elements], sizes.map(({ value }) => value)];
    const cause = parameters[0] && causes.get(`mismatched ${parameterName(parameters[0])}`);
    return parameters.map((parameter) => ({
      parameter,
      actual,
      expected,
      settings,
      tensors: tensorNames([parameter]),
      isCertain: true,
      cause,
    }));
  });
}

export function catalogueDifferences(found: Allowed, inventory: Inventory, causes: Causes): Differences {
  const lacks = found.missing.length || found.incomplete.length;
  const { gaps, surplus, missingKeys } = lacks
    ? missingIn(found, inventory, causes)
    : { gaps: [], surplus: [], missingKeys: [] };
  const spare = unexpectedIn(found, causes);
  return {
    gaps,
    surplus: [...surplus, ...spare.surplus],
    missingKeys,
    mismatches: mismatchesOf(found, causes),
    unexpected: spare.unexpected,
  };
}
