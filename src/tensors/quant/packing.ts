import type { Layout } from '../../formats/weights/format.js';
import { DTYPE_BITS } from '../../formats/weights/safetensors.js';
import { product } from '../../util/collections.js';
import type { Contradiction, Packing, Recipe } from './types.js';

const wordBits = ({ dtype }: Layout): number => DTYPE_BITS.get(dtype) ?? Number.NaN;

/** Writers round a remainder up or down. */
const isNear = (actual: number, exact: number): boolean => Math.abs(actual - exact) < 1;

const stored = (member: string, shape: readonly number[]) => ({ member, shape });

function wrongGroups(inputs: number, groups: number, { groupSize }: Recipe): Contradiction | undefined {
  if (groupSize === undefined || isNear(groups, groupSize < 0 ? 1 : inputs / groupSize)) return undefined;
  return { code: 'group size', said: groupSize, found: inputs / groups };
}

function wrongBits(packed: number, word: number, values: number, bits: number): Contradiction | undefined {
  if (isNear(packed, (values * bits) / word)) return undefined;
  return { code: 'bits', said: bits, found: (packed * word) / values };
}

/** `qweight` is [inputs packed, outputs], `qzeros` is [groups, outputs packed]. */
export const gptq: Packing = (layoutOf, recipe) => {
  const [weight, zeros] = [layoutOf('qweight'), layoutOf('qzeros')];
  const [groups, outputs] = layoutOf('scales')?.shape ?? [];
  const [words, width] = weight?.shape ?? [];
  const packed = zeros?.shape[1];
  if (!weight || !zeros || !recipe.bits || !groups || !outputs || !words || !packed) return {};
  if (width !== outputs) {
    const [payload, scale] = [stored('qweight', weight.shape), stored('scales', [groups, outputs])];
    return { contradiction: { code: 'columns', payload, scale } };
  }
  const inputs = layoutOf('g_idx')?.shape[0] ?? (words * wordBits(weight)) / recipe.bits;
  const contradiction =
    wrongBits(packed, wordBits(zeros), outputs, recipe.bits) ??
    wrongBits(words, wordBits(weight), inputs, recipe.bits) ??
    wrongGroups(inputs, groups, recipe);
  return contradiction ? { contradiction } : { shape: [outputs, inputs] };
};

/** `qweight` is [inputs, outputs packed], `scales` is [groups, outputs]. */
export const awq: Packing = (layoutOf, recipe) => {
  const weight = layoutOf('qweight');
  const [inputs, packed] = weight?.shape ?? [];
  const [groups, outputs] = layoutOf('scales')?.shape ?? [];
  if (!weight || !recipe.bits || !inputs || !packed || !groups || !outputs) return {};
  const contradiction =
    wrongBits(packed, wordBits(weight), outputs, recipe.bits) ?? wrongGroups(inputs, groups, recipe);
  return contradiction ? { contradiction } : { shape: [outputs, inputs] };
};

/** The payload is [..., outputs, inputs packed], and the scale has one column a group. */
export const rows =
  (payload: string, scale: string, fixedBits?: number): Packing =>
  (layoutOf, recipe) => {
    const [weight, scales] = [layoutOf(payload), layoutOf(scale)];
    const bits = fixedBits ?? recipe.bits;
    const words = weight?.shape.at(-1);
    if (!weight || !bits || !words || weight.shape.length < 2) return {};
    const perWord = wordBits(weight) / bits;
    const groups = scales?.shape.length === weight.shape.length ? scales.shape.at(-1) : undefined;
    const { groupSize = -1 } = recipe;
    // Some writers waste the bits of a word that hold no whole value.
    const fits = (per: number): boolean => isNear(groups ?? 0, (words * per) / groupSize);
    if (scales && groups && groupSize > 0 && !fits(perWord) && !fits(Math.floor(perWord))) {
      const members = { payload: stored(payload, weight.shape), scale: stored(scale, scales.shape) };
      return {
        contradiction: { code: 'groups', ...members, said: fixedBits ? { ...recipe, bits: undefined } : recipe },
      };
    }
    const inputs = (words * wordBits(weight)) / bits;
    return Number.isInteger(fixedBits ? inputs : perWord) ? { shape: [...weight.shape.slice(0, -1), inputs] } : {};
  };

/** An 8-bit weight in its own shape, with one scale a block, group, row or tensor. */
export const bytes =
  (...scaleNames: string[]): Packing =>
  (layoutOf, recipe) => {
    const weight = layoutOf('weight');
    const scale = scaleNames.find(layoutOf) ?? '';
    const { blockSize } = recipe;
    // Under FP8 an integer weight holds two FP4 values a byte.
    if (!weight || (blockSize && !weight.dtype.startsWith('F8'))) return {};
    if (!blockSize) return wordBits(weight) === 8 ? rows('weight', scale, 8)(layoutOf, recipe) : {};
    const blocks = layoutOf(scale)?.shape;
    const fits = (size: number, axis: number): boolean => isNear(blocks?.[axis] ?? 0, size / (blockSize[axis] ?? 1));
    if (blocks?.length !== 2 || weight.shape.length !== 2 || weight.shape.every(fits)) return { shape: weight.shape };
    const members = { payload: stored('weight', weight.shape), scale: stored(scale, blocks) };
    return { contradiction: { code: 'blocks', ...members, said: recipe } };
  };

export const unpacked: Packing = (layoutOf) => ({ shape: layoutOf('weight')?.shape });

/** Two values a byte, flattened. */
export const nibbles: Packing = (layoutOf) => {
  const weight = layoutOf('weight');
  return weight ? { elements: weight.bytes * 2 } : {};
};

/** `_blocks` is [..., groups, 16 bytes], and `_scales` is the same without the last axis. */
export const fp4Blocks =
  (payload: string, scale: string): Packing =>
  (layoutOf) => {
    const [blocks, scales] = [layoutOf(payload)?.shape, layoutOf(scale)?.shape];
    if (!blocks || !scales) return {};
    if (String(blocks.slice(0, -1)) === String(scales)) return { elements: product(blocks) * 2 };
    return { contradiction: { code: 'pair', payload: stored(payload, blocks), scale: stored(scale, scales) } };
  };
