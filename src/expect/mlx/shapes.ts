import type { Parameter } from '../../tensors/model.js';
import { unpack } from '../../tensors/quant/members.js';

/** Undefined where a size, or the whole shape, is not known. */
export type Sizes = readonly (number | undefined)[] | undefined;

const BITS = [2, 3, 4, 5, 6, 8];
const GROUP_SIZES = [16, 32, 64, 128];

/** The last axes of a weight and its scales, if MLX packed it. */
export function packedAxes({ members: { weight, scales } }: Parameter): { words: number; groups: number } | undefined {
  const [words, groups] = [weight?.layout?.shape.at(-1), scales?.layout?.shape.at(-1)];
  return words && groups ? { words, groups } : undefined;
}

/** The bits and the group size that a packed weight has, if it has so many inputs. */
export function packingOf(parameter: Parameter, inputs: number): { bits: number; group_size: number } | undefined {
  const { words = 0, groups = 0 } = packedAxes(parameter) ?? {};
  const [bits, group_size] = [(32 * words) / inputs, inputs / groups];
  return BITS.includes(bits) && GROUP_SIZES.includes(group_size) ? { bits, group_size } : undefined;
}

export const storedShapeOf = (parameter: Parameter): readonly number[] | undefined =>
  packedAxes(parameter) ? parameter.members.weight?.layout?.shape : unpack(parameter).shape;

/** A packed weight fits if some bits and group size explain it. */
export function fitsShape(parameter: Parameter, wanted: Sizes): boolean {
  const actual = storedShapeOf(parameter);
  if (!actual || !wanted) return true;
  const isPacked = (axis: number): boolean => axis === actual.length - 1 && packedAxes(parameter) !== undefined;
  const fits = (size: number | undefined, axis: number): boolean =>
    size === undefined || (isPacked(axis) ? packingOf(parameter, size) !== undefined : actual[axis] === size);
  return actual.length === wanted.length && wanted.every(fits);
}
