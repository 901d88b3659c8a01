import { count, digits, shapeText, shorten } from '../../base/words.js';
import { NAME_LIMIT } from '../limits.js';
import type { Layout } from './format.js';

type OfTensor = { tensor: string };

/** Each kind of damage with its data, and the words that continue a sentence that starts with the file's name. */
const WORDS = {
  'web-page': () => 'is an HTML page, not weights',
  'damaged-pointer': () => 'is a damaged Git LFS pointer',
  text: ({ start }: { start: string }) => `is text, not weights: "${shorten(start, 40)}"`,
  'other-format': ({ found, expected }: { found: string; expected: string }) => `is ${found}, not ${expected}`,
  zeros: () => 'starts with zeros where its header should be',
  tiny: ({ size }: { size: number }) => `is only ${count(size, 'byte')} long, too short for a header`,
  'cut-header': ({ size, needed }: { size: number; needed: number }) =>
    `is cut short inside its header: ${digits(size)} of at least ${count(needed, 'byte')}`,
  cut: ({ bytes }: { bytes: number }) => `is cut short by ${count(bytes, 'byte')}`,
  trailing: ({ bytes }: { bytes: number }) => `has ${count(bytes, 'trailing byte')} after its last tensor`,
  'huge-header': ({ length, limit }: { length: string; limit: number }) =>
    `declares a header of ${length} bytes, and the limit is ${digits(limit)}`,
  'long-name': () => `has a tensor name past ${NAME_LIMIT}`,
  'huge-shape': ({ tensor }: OfTensor) => `has a shape too large to count for ${tensor}`,
  gap: ({ tensor }: OfTensor) => `has wrong data_offsets: ${tensor} starts after a gap`,
  overlap: ({ tensor }: OfTensor) => `has wrong data_offsets: ${tensor} overlaps the tensor before it`,
  backwards: ({ tensor }: OfTensor) => `has data_offsets that run backwards for ${tensor}`,
  'wrong-bytes': ({ tensor, layout, needed }: OfTensor & { layout: Layout; needed: number }) =>
    `gives ${tensor} ${count(layout.bytes, 'byte')}, but ${layout.dtype} ${shapeText(layout.shape)} needs ${digits(needed)}`,
  'not-utf8': () => 'has a header that is not UTF-8',
  'not-json': () => 'has a header that is not a JSON object',
  'nul-padding': () => 'has a header that is padded with NUL bytes, where the reader takes only spaces',
  'json-limit': ({ limit }: { limit: string }) => `has a header that ${limit}`,
  fraction: () => 'has a shape or offset that is not a whole number',
  'huge-number': () => 'has a number in its header that is out of range',
  'bad-metadata': () => 'has a __metadata__ value that is not a string',
  'bad-entry': ({ tensor }: OfTensor) => `has no valid dtype, shape and data_offsets for ${tensor}`,
  'repeated-field': ({ field, tensor }: { field: string; tensor?: string }) =>
    `gives ${field} twice ${tensor === undefined ? 'in its header' : `for ${tensor}`}`,
  'lone-surrogate': ({ text }: { text: string }) =>
    `has half of a surrogate pair in its header: ${shorten(JSON.stringify(text), 80)}`,
};

type Words = typeof WORDS;

/** Why a file's reader refuses it: a code with data. */
export type Damage = {
  [Code in keyof Words]: { readonly code: Code } & (Parameters<Words[Code]> extends [infer Data] ? Data : unknown);
}[keyof Words];

export const describeDamage = (damage: Damage): string => (WORDS[damage.code] as (data: Damage) => string)(damage);

/** Ends the reading of a file. */
export class Refusal extends Error {
  constructor(readonly damage: Damage) {
    super(damage.code);
  }
}
