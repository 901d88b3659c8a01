// Tells a stretch of a file that was never written from zeros that a model has on purpose. Those line up with
// the rows and columns of its tensors, and an unwritten stretch does not.

import type { FileValues, TensorValues } from '../../sources/scan/tally.js';
import type { Range } from '../../sources/scan/worker.js';
import { product } from '../../util/collections.js';
import { kindOf } from './kinds.js';

export interface Hole {
  readonly range: Range;
  readonly isTail: boolean;
  readonly isCertain: boolean;
  /** All that it touches. */
  readonly tensors: readonly TensorValues[];
}

/** A few zero bytes beside a row of zeros are chance. */
const MIN_DEPTH_BYTES = 16;
const MIN_CHANCE = 1e-9;
/** Beyond this share of zeros elsewhere, a matrix is sparse, triangular or the like. */
const MAX_BACKGROUND = 0.25;
/** A shorter last axis is that of a convolution's kernel. */
const MIN_ROW_VALUES = 16;

const endOf = ({ start, layout }: TensorValues): number => start + layout.bytes;
const isDense = (tensor: TensorValues): boolean => ['matrix', 'tokens'].includes(kindOf(tensor));

function rowUnits({ name, layout: { shape }, unitValues }: TensorValues): number {
  // MXFP4 splits each row into groups.
  if (name.endsWith('_blocks')) return product(shape.slice(-2));
  const last = shape.at(-1) ?? 1;
  return (last < MIN_ROW_VALUES ? product(shape.slice(1)) : last) / unitValues;
}

/** Whether one end of a run lies within a row, further in than the tensor's other zeros would explain. */
function cutsRow(tensor: TensorValues, [from, to]: Range, side: 'start' | 'end', isTail: boolean): boolean {
  const { start, layout, units, counts } = tensor;
  const offset = side === 'start' ? from : to;
  if (offset <= start || offset >= endOf(tensor) || !isDense(tensor)) return false;
  const unitBytes = layout.bytes / units;
  // bitsandbytes flattens a matrix, and with it the rows.
  const isFlat = rowUnits(tensor) === 1 && tensor.unitValues === 1;
  if (isFlat && !isTail) return false;
  const row = isFlat ? units : rowUnits(tensor);
  const intoRow = ((offset - start) / unitBytes) % row;
  const depth = side === 'start' ? (row - intoRow) % row : intoRow;
  const inRun = (Math.min(to, endOf(tensor)) - Math.max(from, start)) / unitBytes;
  const background = Math.max(0, counts.zero - inRun) / Math.max(1, units - inRun);
  const isPadding = depth <= 1.1 * background * row;
  const isChance = depth * unitBytes < MIN_DEPTH_BYTES || background ** depth > MIN_CHANCE;
  return background < MAX_BACKGROUND && !isPadding && !isChance;
}

function holeAt(range: Range, all: readonly TensorValues[], dataEnd: number): Hole | undefined {
  const [from, to] = range;
  const tensors = all.filter((tensor) => tensor.start < to && endOf(tensor) > from);
  const [first, last] = [tensors[0], tensors.at(-1)];
  if (!first || !last) return undefined;
  const isTail = to >= dataEnd;
  const cutRows = Number(cutsRow(first, range, 'start', isTail)) + Number(cutsRow(last, range, 'end', isTail));
  const whole = tensors.filter((tensor) => tensor.start >= from && endOf(tensor) <= to);
  const matrices = whole.filter(isDense);
  // Experts that pad a layer to a round number may be zeros, and may come last.
  const isMissingTail =
    isTail &&
    matrices.length > 0 &&
    (whole.length === all.length
      ? whole.length > 1
      : matrices.filter(({ name }) => !/experts\.\d/.test(name)).length > 1);
  if (!cutRows && !isMissingTail) return undefined;
  return { range, isTail, tensors, isCertain: isTail || cutRows === 2 || matrices.length > 0 };
}

export function holesIn({ tensors, zeroRuns }: FileValues): Hole[] {
  const dataEnd = tensors.reduce((end, tensor) => Math.max(end, endOf(tensor)), 0);
  return zeroRuns.flatMap((range) => holeAt(range, tensors, dataEnd) ?? []);
}
