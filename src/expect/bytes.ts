import type { Parameter } from '../tensors/model.js';
import { plainTensor, withoutWeight } from '../tensors/parameters.js';
import type { Quantization } from '../tensors/quant/types.js';
import { EMBEDDING, FOR_TRAINING, LANGUAGE_HEAD, POOLER, SPARE } from '../tensors/roles.js';
import { getOrInsert, groupBy, maxBy, product, sumOf } from '../util/collections.js';
import { storedShape } from './conversions.js';
import { type Expectation, type ExpectedTensor, type Quantity, shapeOf } from './expectation.js';
import type { Match } from './match.js';

// How many bytes the config implies. Behind pointers, sizes are all that is known of the data.

/** Some tensors, by their number of values. Those of unknown shape count for none. */
export interface Values {
  all: number;
  /** Those of the matrices inside layers, which a cast to FP8 shrinks. */
  matrices: number;
}

/** Sizes in bytes that sound weights can have. */
type Window = readonly [least: number, most: number];

/** The stored tensors of one expected tensor. */
interface Stock {
  readonly expectedTensor: ExpectedTensor;
  readonly values: number;
}

/** Heads from pre-training and old masks, of which a single file's size is the only trace. */
const SPARE_SHARE = 0.25;
/** Norms, routers and other small tensors are often kept wider than the rest. */
const WIDE_SHARE = 0.015;
const MAX_GROUPS = 6;

const isMatrix = ({ row }: ExpectedTensor): boolean => (row.shape?.length ?? 0) > 1;
/** A mask has a dtype of its own, and counts for none. */
const valuesIn = (expectedTensor: ExpectedTensor, shape: readonly Quantity[] | undefined): number =>
  shape && !(isMatrix(expectedTensor) && SPARE.test(expectedTensor.name))
    ? product(shape.map(({ value = 0 }) => value))
    : 0;
const isLayerMatrix = (expectedTensor: ExpectedTensor): boolean =>
  Boolean(expectedTensor.loop) && isMatrix(expectedTensor);
const isCopy = ({ name }: ExpectedTensor, { ties }: Expectation): boolean => (ties.get(name)?.[0] ?? name) !== name;
const total = (stocks: readonly Stock[]): number => sumOf(stocks, ({ values }) => values);

/** The values of the plain tensors that the index places in each shard. A pickle stores a tied tensor once. */
export function valuesByShard({ expectation, placements }: Match, isPickle: boolean): Map<string, Values> {
  const byShard = new Map<string, Values>();
  for (const { expectedTensor, stored, destination } of placements) {
    if (!expectedTensor || expectedTensor.isOptional || (isPickle && isCopy(expectedTensor, expectation))) continue;
    const values = valuesIn(expectedTensor, storedShape(expectedTensor, destination.rule).shape);
    for (const parameter of values ? stored.parameters : []) {
      const shard = plainTensor(parameter)?.listedIn;
      if (!shard) continue;
      const sum = getOrInsert(byShard, shard, () => ({ all: 0, matrices: 0 }));
      sum.all += values;
      if (isLayerMatrix(expectedTensor)) sum.matrices += values;
    }
  }
  return byShard;
}

/** The shard in which the index places all the tensors of a parameter, plain or quantized. */
function shardOf({ members }: Parameter): string | undefined {
  const [first, ...others] = Object.values(members).map((tensor) => tensor?.listedIn);
  return others.every((shard) => shard === first) ? first : undefined;
}

/** The values that each shard must hold, in whatever form. */
export function countsByShard({ expectation, placements }: Match): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { expectedTensor, stored, destination } of placements) {
    if (!expectedTensor || expectedTensor.isOptional || isCopy(expectedTensor, expectation)) continue;
    const values = valuesIn(expectedTensor, storedShape(expectedTensor, destination.rule).shape);
    for (const parameter of values ? stored.parameters : []) {
      const shard = shardOf(parameter);
      if (shard) counts.set(shard, (counts.get(shard) ?? 0) + values);
    }
  }
  return counts;
}

/** The sizes of plain tensors: each tower's layers, and what lies outside them, in 16 or in 32 bits; or in FP8. */
function plainSizes(stocks: readonly Stock[]): { uniform: number[]; mixed: number[] } {
  const all = total(stocks);
  const parts = [
    ...groupBy(
      stocks,
      ({ expectedTensor }) => `${expectedTensor.fields.key[0]} ${isLayerMatrix(expectedTensor)}`,
    ).values(),
  ];
  const groups =
    parts.length > MAX_GROUPS
      ? [...groupBy(stocks, ({ expectedTensor }) => expectedTensor.fields.key[0]).values()]
      : parts;
  // Tensors outside the layers may be wider than the layers, and are never narrower.
  const widened = groups
    .slice(0, MAX_GROUPS)
    .reduce((sizes, group) => sizes.flatMap((size) => [size, size + 2 * total(group)]), [2 * all]);
  const matrices = total(stocks.filter(({ expectedTensor }) => isLayerMatrix(expectedTensor)));
  // A matrix that a class makes by hand, as XLNet does, may stay in 32 bits whatever the model's dtype.
  const bare = total(
    stocks.filter(
      ({ expectedTensor }) => isLayerMatrix(expectedTensor) && !/\.weight$|expert/.test(expectedTensor.name),
    ),
  );
  return {
    uniform: [2 * all, 4 * all],
    mixed: [
      ...widened.filter((size) => groups.length > 2 || size !== 2 * (all + matrices)),
      all,
      2 * all - matrices,
      2 * (all + bare),
    ],
  };
}

/** The fewest bits that a quantized value can take, if the method tells. */
function bitsOf({ recipe, overrideFor, expertBits }: Quantization, module: string): number {
  if (expertBits && module.includes('.experts.')) return expertBits;
  const { bits, schemes } = overrideFor?.(module) ?? recipe;
  const named = schemes.map((scheme) => (/4bit|fp4|w4/.test(scheme) ? 4 : /8bit|fp8/.test(scheme) ? 8 : 0));
  return bits ?? (named.length ? Math.min(...named) : 0);
}

/** The least that quantized weights take. Which modules stayed in float is unknown, so there is no most. */
function packedSize(stocks: readonly Stock[], quantization: Quantization): number {
  const sparesEmbedding = /^(gptq|awq|bitsandbytes|fp8|fbgemm_fp8|mxfp4)$/.test(quantization.method);
  const sparesHead = /^(gptq|awq)$/.test(quantization.method) && quantization.settings.lm_head !== true;
  return sumOf(stocks, ({ expectedTensor, values }) => {
    const module = withoutWeight(expectedTensor.name);
    const isFloat =
      !isMatrix(expectedTensor) ||
      (sparesHead && LANGUAGE_HEAD.test(module)) ||
      (!expectedTensor.loop &&
        sparesEmbedding &&
        (EMBEDDING.test(module) || quantization.exclusions?.demands?.(module)));
    return (values * (isFloat ? 16 : Math.min(bitsOf(quantization, module), 16))) / 8;
  });
}

export interface ExpectedSize {
  /** The number of values, not counting tied copies. */
  readonly values: number;
  readonly windows: readonly Window[];
}

const isWhollyKnown = ({ unknown, loops }: Expectation, stocks: readonly Stock[]): boolean =>
  !unknown.size &&
  [...loops.values()].every(({ count, length }) => (count.value ?? 0) <= length) &&
  stocks.every(
    ({ expectedTensor }) =>
      !expectedTensor.isOptional && shapeOf(expectedTensor)?.every(({ value }) => value !== undefined),
  );

function expectedSize(
  stocks: readonly Stock[],
  isComplete: boolean,
  quantization: Quantization | undefined,
  windowsOf: (sizes: ReturnType<typeof plainSizes>) => Window[],
): ExpectedSize {
  const values = total(stocks);
  if (quantization) return { values, windows: [[packedSize(stocks, quantization), Infinity]] };
  const sizes = plainSizes(stocks);
  const windows = windowsOf(sizes);
  return { values, windows: isComplete ? windows : [...windows, [2 * values, Infinity]] };
}

const upTo =
  (share: number) =>
  (size: number): Window => [size, size * (1 + share)];

/** Of weights whose names are known: all of them, or those that lie wholly in some `shards`. */
export function sizeOfListed(
  { expectation, placements }: Match,
  isPickle: boolean,
  quantization?: Quantization,
  shards?: ReadonlySet<string | undefined>,
): ExpectedSize {
  const all = placements.flatMap(({ expectedTensor, stored: { parameters }, destination }) => {
    if (!expectedTensor) return [];
    const counted = shards ? parameters.filter((parameter) => shards.has(shardOf(parameter))) : parameters;
    const values = counted.length * valuesIn(expectedTensor, storedShape(expectedTensor, destination.rule).shape);
    return { expectedTensor, values };
  });
  const stocks = all.filter(
    ({ expectedTensor }) => !expectedTensor.isOptional && !(isPickle && isCopy(expectedTensor, expectation)),
  );
  const isComplete =
    stocks.length === placements.length && isWhollyKnown(expectation, all) && all.every(({ values }) => values);
  return expectedSize(stocks, isComplete, quantization, ({ uniform, mixed }) => [
    // A pickle keeps the whole storage of a tensor that is only a view.
    ...uniform.map(upTo(isPickle ? SPARE_SHARE : WIDE_SHARE)),
    ...mixed.map(upTo(WIDE_SHARE)),
  ]);
}

/** Of a single file whose names are unknown. It may lack what no use needs, and hold copies of its embedding. */
export function sizeOfWhole(expectation: Expectation, quantization?: Quantization): ExpectedSize {
  const all = [...expectation.expectedTensors.values()].map((expectedTensor) => ({
    expectedTensor,
    values: valuesIn(expectedTensor, shapeOf(expectedTensor)),
  }));
  const isSpare = ({ name }: ExpectedTensor): boolean =>
    POOLER.test(name) || FOR_TRAINING.test(name) || expectation.ignoreMissing.some((pattern) => pattern.test(name));
  const stocks = all.filter(
    ({ expectedTensor }) =>
      !expectedTensor.isOptional && !isCopy(expectedTensor, expectation) && !isSpare(expectedTensor),
  );
  const spare =
    total(all.filter(({ expectedTensor }) => isSpare(expectedTensor) && !isCopy(expectedTensor, expectation))) /
    total(stocks);
  const embedding = maxBy(
    stocks.filter(({ expectedTensor }) => !expectedTensor.loop),
    ({ values }) => values,
  );
  const copies = Math.max(expectation.ties.get(embedding?.expectedTensor.name ?? '')?.length ?? 0, 2) - 1;
  const copied = Array.from({ length: copies }, (_, i) => 1 + ((i + 1) * (embedding?.values ?? 0)) / total(stocks));
  return expectedSize(stocks, isWhollyKnown(expectation, all), quantization, ({ uniform, mixed }) => [
    ...uniform.map(upTo(spare + SPARE_SHARE)),
    ...uniform.flatMap((size) => copied.map((factor) => size * factor)).map(upTo(spare + 2 * WIDE_SHARE)),
    ...mixed.map(upTo(spare + WIDE_SHARE)),
  ]);
}
