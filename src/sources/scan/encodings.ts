// How each dtype's values are told apart by their bits.
import { GGML_TYPES } from '../../formats/weights/gguf/ggml-types.js';
import { DTYPE_BITS } from '../../formats/weights/safetensors.js';

/** A number of 64 bits is classified by its upper half, with the lowest bit set if the other half has any. */
interface NumberBits {
  readonly bytes: number;
  /** The bits that are all clear in a zero. The one left over, if any, is the sign. */
  readonly magnitude: number;
  /** Magnitudes. */
  readonly infinity?: number;
  readonly nan?: readonly [least: number, most: number];
  /** Its four nibbles are the top ones of four 16-bit words. */
  readonly isScattered?: boolean;
}

/** A tensor is a row of units: plain values, or blocks of which only the scales are numbers. */
export interface Encoding {
  readonly unitBytes: number;
  readonly unitValues: number;
  readonly number: NumberBits;
  /** Where the numbers lie within a unit. */
  readonly offsets: readonly number[];
  /** The masks for `countNonZero` in count.wat, where that can be used. */
  readonly masks?: readonly [topBit: number, countedTopBit: number, headroom: number];
}

const ieee = (bytes: number, magnitude: number, infinity: number): NumberBits => ({
  bytes,
  magnitude,
  infinity,
  nan: [infinity + 1, magnitude],
});
const integer = (bytes: number): NumberBits => ({ bytes, magnitude: 2 ** (8 * Math.min(bytes, 4)) - 1 });

const F16 = ieee(2, 0x7fff, 0x7c00);
const F32 = ieee(4, 0x7fffffff, 0x7f800000);
const E8M0: NumberBits = { bytes: 1, magnitude: 0xff, nan: [0xff, 0xff] };
/** These have no negative zero, and use its pattern for NaN. */
const FNUZ: NumberBits = { bytes: 1, magnitude: 0xff, nan: [0x80, 0x80] };

const FLOATS = new Map<string, NumberBits>([
  ['F64', ieee(8, 0x7fffffff, 0x7ff00000)],
  ['F32', F32],
  ['C64', F32],
  ['F16', F16],
  ['BF16', ieee(2, 0x7fff, 0x7f80)],
  ['F8_E5M2', ieee(1, 0x7f, 0x7c)],
  ['F8_E4M3', { bytes: 1, magnitude: 0x7f, nan: [0x7f, 0x7f] }],
  ['F8_E8M0', E8M0],
  ['F8_E4M3FNUZ', FNUZ],
  ['F8_E5M2FNUZ', FNUZ],
]);

/** The scales within ggml's blocks. */
const BLOCK_SCALES: readonly (readonly [types: string, number: NumberBits, offsets: number[]])[] = [
  ['Q1_0 Q4_0 Q5_0 Q8_0 IQ1_S IQ2_XXS IQ2_XS IQ2_S IQ3_XXS IQ3_S IQ4_NL IQ4_XS', F16, [0]],
  ['Q4_1 Q5_1 Q8_1 Q4_K Q5_K', F16, [0, 2]],
  ['Q2_K', F16, [80, 82]],
  ['Q3_K', F16, [108]],
  ['Q6_K', F16, [208]],
  ['Q8_K', F32, [0]],
  ['TQ1_0', F16, [52]],
  ['TQ2_0', F16, [64]],
  ['IQ1_M', { ...F16, isScattered: true }, [48]],
  ['MXFP4', E8M0, [0]],
  // ggml reads each of these four bytes as a finite number.
  ['NVFP4', integer(4), [0]],
];

function masksOf({ bytes, magnitude, infinity, nan }: NumberBits): Encoding['masks'] {
  const top = 2 ** (8 * bytes - 1);
  const minSpecial = infinity ?? nan?.[0] ?? top;
  const hasSign = magnitude < top;
  if (bytes > 4 || (nan && !hasSign)) return undefined;
  const repeat = 0xffffffff / (2 * top - 1);
  return [top * repeat, hasSign ? 0 : top * repeat, (top - minSpecial) * repeat];
}

function plain(dtype: string, bits: number): Encoding {
  // Floats of 4 and 6 bits are all finite, so they count as bytes.
  const number = FLOATS.get(dtype) ?? integer(Math.ceil(bits / 8));
  return {
    unitBytes: number.bytes,
    unitValues: (8 * number.bytes) / bits,
    number,
    offsets: [0],
    masks: masksOf(number),
  };
}

function blocks({ name, block, bytes }: { name: string; block: number; bytes: number }): [string, Encoding][] {
  const [, number, offsets = []] = BLOCK_SCALES.find(([types]) => types.split(' ').includes(name)) ?? [];
  return number ? [[name, { unitBytes: bytes, unitValues: block, number, offsets }]] : [];
}

/** By dtype. */
export const ENCODINGS: ReadonlyMap<string, Encoding> = new Map([
  ...[...DTYPE_BITS].map(([dtype, bits]): [string, Encoding] => [dtype, plain(dtype, bits)]),
  ...[...GGML_TYPES.values()].flatMap(blocks),
]);
