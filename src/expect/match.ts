import type { Parameter, Tensors } from '../tensors/model.js';
import { isExperts, parameterName } from '../tensors/parameters.js';
import { hasFloatPayload, unpackAll } from '../tensors/quant/members.js';
import type { Unpacked } from '../tensors/quant/types.js';
import { getOrInsert, groupBy, product } from '../util/collections.js';
import { type Destination, destinations, isStacking, type StoredShape, storedShape, swapped } from './conversions.js';
import { type Expectation, type ExpectedTensor, isUnknown } from './expectation.js';

/** A stored parameter, or those of one series in all the experts of a layer, which the loader stacks into one. */
export interface Stored {
  /** Of the first. */
  readonly name: string;
  readonly parameters: readonly [Parameter, ...Parameter[]];
}

export interface Placement {
  readonly stored: Stored;
  readonly destination: Destination;
  /** Undefined if the model has no such tensor, or that is unknown. */
  readonly expectedTensor?: ExpectedTensor;
  /** It was found only under a normalized name. */
  readonly isNormalized: boolean;
}

/** Parameters of one shape, which is not the one that the config gives. */
interface Mismatched {
  readonly parameters: readonly Parameter[];
  readonly actual: Unpacked;
  readonly expected: NonNullable<StoredShape['shape']>;
  /** None if the rank is wrong, or only the number of values is known. */
  readonly wrongAxes: readonly number[];
}

/** A tensor of the model that is stored in pieces, but not in the right ones. */
export interface Incomplete {
  readonly expectedTensor: ExpectedTensor;
  /** By the pattern that they match. */
  readonly pieces: readonly (Placement | undefined)[];
  readonly count: StoredShape['pieces'];
}

/** The loader's own report, in the model's names. */
export interface Match {
  readonly expectation: Expectation;
  readonly placements: readonly Placement[];
  readonly missing: readonly ExpectedTensor[];
  readonly incomplete: readonly Incomplete[];
  readonly mismatched: readonly Mismatched[];
  readonly unexpected: readonly Placement[];
  /** Those of which the catalogue cannot say whether the model has them. */
  readonly unchecked: readonly Placement[];
}

export interface Inventory {
  readonly stored: readonly Stored[];
  /** A name with what is known to be wrong with it put right. */
  readonly normalize: (name: string) => string;
  /** Whether the shape that a parameter is stored in says anything of its own. */
  readonly isComparable: (parameter: Parameter) => boolean;
}

/** Packing pads an axis to a whole word. */
const PADDING = 32;
const TRANSPOSED = /\.(c_attn|q_attn|c_fc|c_proj)\.weight$/;

/** Beside a quantization config, an integer "weight" of no known scheme may be packed in any way. */
export const comparableIn =
  ({ quantization }: Tensors) =>
  (parameter: Parameter): boolean =>
    !quantization || parameter.scheme !== undefined || hasFloatPayload(parameter);

const storedAs = (parameters: Stored['parameters']): Stored => ({ name: parameterName(parameters[0]), parameters });

export const storedIn = ({ series }: Tensors): Stored[] =>
  series.flatMap(({ parameters }) => {
    const stack = parameters[0]?.block.stack;
    if (!stack || !isExperts(stack)) return parameters.map((parameter) => storedAs([parameter]));
    return [...groupBy(parameters, ({ block }) => block.stack).values()].map(storedAs);
  });

/** The search for a cause matches the same tensors many times. */
const shapeGroups = new WeakMap<Stored, ReturnType<typeof unpackAll>>();

const byShape = (stored: Stored) => getOrInsert(shapeGroups, stored, ({ parameters }) => unpackAll(parameters));

/** Undefined if it fits. */
export function wrongAxesOf(
  { shape, elements }: Unpacked,
  sizes: readonly (number | undefined)[],
  slack: number,
): number[] | undefined {
  if (elements !== undefined)
    return Math.abs(elements - product(sizes.map((size) => size ?? Number.NaN))) > 1 ? [] : undefined;
  if (!shape) return undefined;
  if (shape.length !== sizes.length) return [];
  const wrong = shape.flatMap((actual, axis) => {
    const size = sizes[axis];
    return (size === undefined ? actual === 0 && shape.length > 1 : actual < size || actual > size + slack)
      ? [axis]
      : [];
  });
  return wrong.length ? wrong : undefined;
}

export const slackOf = ({ scheme }: Parameter): number => (scheme ? PADDING : 0);

function mismatchedOf(placement: Placement, { isComparable }: Inventory): Mismatched[] {
  const { stored, expectedTensor, destination } = placement;
  const groups = byShape(stored).filter(
    ({ actual, parameters }) => (actual.shape || actual.elements !== undefined) && isComparable(parameters[0]),
  );
  const { shape: expected, eitherWay } =
    expectedTensor && !expectedTensor.isOptional && groups.length
      ? storedShape(expectedTensor, destination.rule)
      : ({} as StoredShape);
  if (!expected) return [];
  const sizes = expected.map(({ value }) => value);
  return groups.flatMap(({ actual, parameters }) => {
    const slack = slackOf(parameters[0]);
    const wrongAxes = wrongAxesOf(actual, sizes, slack);
    // Quantizers turn stacked experts and GPT-2's transposed matrices round as they please.
    const isTurnable = slack && (sizes.length === 3 || (sizes.length === 2 && TRANSPOSED.test(stored.name)));
    const axes = eitherWay ?? (isTurnable ? [-2, -1] : undefined);
    const fitsTurned = axes && !wrongAxesOf(actual, swapped(sizes, axes), slack);
    return wrongAxes && !fitsTurned ? [{ parameters, actual, expected, wrongAxes }] : [];
  });
}

function tornOf(expectedTensor: ExpectedTensor, placements: readonly Placement[]): Incomplete[] {
  const rule = placements[0]?.destination.rule;
  const isJoined = rule?.steps?.some(([step]) => step === 'stack' || step === 'concat');
  if (!rule || !isJoined || expectedTensor.isOptional || placements.some(({ destination }) => !destination.rule))
    return [];
  const pieces = rule.from.map((_, i) => placements.find(({ destination }) => destination.piece === i));
  const { pieces: count } = storedShape(expectedTensor, rule);
  const length = isStacking(rule)
    ? (count?.value ?? Math.max(...pieces.map((piece) => piece?.stored.parameters.length ?? 0)))
    : 0;
  const isWhole = (parameters: readonly Parameter[]): boolean =>
    parameters.length === length && parameters.every(({ block }) => block.number < length);
  const isNumbered = ({ stored }: Placement): boolean =>
    Boolean(stored.parameters[0].block.stack && isExperts(stored.parameters[0].block.stack));
  return pieces.every((piece) => piece && (!length || !isNumbered(piece) || isWhole(piece.stored.parameters)))
    ? []
    : [{ expectedTensor, pieces, count }];
}

function placementsOf(expectation: Expectation, { stored: all, normalize }: Inventory): Placement[] {
  const destinationOf = destinations(expectation);
  const placed = (stored: Stored, name: string): Placement => {
    const destination = destinationOf(name);
    return {
      stored,
      destination,
      expectedTensor: expectation.expectedTensors.get(destination.names[0] ?? ''),
      isNormalized: name !== stored.name,
    };
  };
  function place(stored: Stored): Placement | Placement[] {
    const asItIs = placed(stored, stored.name);
    const normalized = asItIs.expectedTensor ? stored.name : normalize(stored.name);
    const placement = normalized === stored.name ? asItIs : placed(stored, normalized);
    const isOne = stored.parameters.length === 1 || isStacking(placement.destination.rule);
    return isOne ? placement : stored.parameters.flatMap((parameter) => place(storedAs([parameter])));
  }
  return all.flatMap(place);
}

/** Matches stored tensors to expected ones as the loader would, to find missing, unexpected and mismatched keys. */
export function match(expectation: Expectation, inventory: Inventory): Match {
  const { expectedTensors, ties, ignoreMissing, ignoreUnused } = expectation;
  const placements = placementsOf(expectation, inventory);
  const filled = new Map<string, Placement[]>();
  for (const placement of placements)
    for (const name of placement.destination.names) getOrInsert(filled, name, () => []).push(placement);
  const isThere = (name: string): boolean =>
    filled.has(name) || (!expectedTensors.has(name) && isUnknown(expectation, name));
  const isForgiven = (patterns: readonly RegExp[], name = ''): boolean =>
    patterns.some((pattern) => pattern.test(name));
  const missing = [...expectedTensors.values()].filter(({ name, isOptional }) => {
    if (isOptional || filled.has(name)) return false;
    const group = (ties.get(name) ?? [name]).filter(
      (other) => !isForgiven(ignoreMissing, other) && expectedTensors.has(other),
    );
    return group[0] === name && !ties.get(name)?.some(isThere);
  });
  const isOpen = ({ expectedTensor, destination: { names } }: Placement): boolean =>
    expectedTensor?.isOptional ?? isUnknown(expectation, names[0] ?? '');
  return {
    expectation,
    placements,
    missing,
    incomplete: [...filled].flatMap(([name, pieces]) => {
      const expectedTensor = pieces[0]?.destination.rule && expectedTensors.get(name);
      return expectedTensor ? tornOf(expectedTensor, pieces) : [];
    }),
    mismatched: placements.flatMap((placement) => mismatchedOf(placement, inventory)),
    unexpected: placements.filter(
      (placement) =>
        !placement.expectedTensor && !isOpen(placement) && !isForgiven(ignoreUnused, placement.destination.names[0]),
    ),
    unchecked: placements.filter(isOpen),
  };
}

/** One value for each difference, by which two matches can be compared. */
export const differencesOf = ({ missing, incomplete, mismatched, unexpected }: Match): string[] => [
  ...missing.map(({ name }) => `missing ${name}`),
  ...incomplete.map(({ expectedTensor }) => `missing ${expectedTensor.name}`),
  ...mismatched.flatMap(({ parameters: [first] }) => (first ? `mismatched ${parameterName(first)}` : [])),
  ...unexpected.map(({ stored }) => `unexpected ${stored.name}`),
];
