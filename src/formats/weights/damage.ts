import { count, digits, list, shapeText, shorten } from '../../util/words.js';
import { NAME_LIMIT } from '../limits.js';

type OfTensor = { tensor: string };

/** Each kind of damage with its data, and the words that continue a sentence that starts with the file's name. */
const WORDS = {
  'web-page': () => 'is an HTML page, not weights',
  'damaged-pointer': () => 'is a damaged Git LFS pointer',
  'conflicted-pointer': () => 'is a Git LFS pointer with merge conflict markers',
  text: ({ start }: { start: string }) => `is text, not weights: "${shorten(start, 40)}"`,
  'other-format': ({ found, expected }: { found: string; expected: string }) => `is ${found}, not ${expected}`,
  'unknown-format': ({ expected }: { expected: string }) => `does not start as ${expected} does`,
  zeros: () => 'starts with zeros where its header should be',
  tiny: ({ size }: { size: number }) => `is only ${count(size, 'byte')} long, too short for a header`,
  'cut-header': ({ size, needed }: { size: number; needed: number }) =>
    `is cut short inside its header: ${digits(size)} of at least ${count(needed, 'byte')}`,
  cut: ({ bytes }: { bytes: number }) => `is cut short by ${count(bytes, 'byte')}`,
  trailing: ({ bytes }: { bytes: number }) => `has ${count(bytes, 'trailing byte')} after its last tensor`,
  'huge-header': ({ length, limit }: { length: string; limit: number }) =>
    `declares a header of ${length} bytes, and the limit is ${digits(limit)}`,
  'too-many': ({ things, limit }: { things: string; limit: number }) =>
    `has more ${things} than the limit of ${digits(limit)}`,
  'long-name': () => `has a tensor name past ${NAME_LIMIT}`,
  'huge-shape': ({ tensor }: OfTensor) => `has a shape too large to count for ${tensor}`,

  // safetensors
  gap: ({ tensor }: OfTensor) => `has wrong data_offsets: ${tensor} starts after a gap`,
  overlap: ({ tensor }: OfTensor) => `has wrong data_offsets: ${tensor} overlaps the tensor before it`,
  backwards: ({ tensor }: OfTensor) => `has data_offsets that run backwards for ${tensor}`,
  'wrong-bytes': ({
    tensor,
    layout,
    needed,
  }: OfTensor & { layout: { dtype: string; shape: readonly number[]; bytes: number }; needed: number }) =>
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
    `gives ${shorten(field, 80)} twice ${tensor === undefined ? 'in its header' : `for ${tensor}`}`,
  'lone-surrogate': ({ text }: { text: string }) =>
    `has half of a surrogate pair in its header: ${shorten(JSON.stringify(text), 80)}`,

  // PyTorch
  'cut-zip': () => 'is cut short: the zip directory at its end is gone',
  'bad-zip': () => 'has a zip directory that does not match its content',
  deflated: () => 'is a compressed zip archive, whose tensors loaders map into memory as if they were not',
  'absent-record': ({ record }: { record: string }) => `has no ${shorten(record, 80)}, which torch.load needs`,
  'short-record': ({ record, bytes, needed }: { record: string; bytes: number; needed: number }) =>
    `has ${count(bytes, 'byte')} in ${shorten(record, 80)}, where its pickle declares ${digits(needed)}`,
  'bad-pickle': ({ offset }: { offset: number }) => `has a pickle that is damaged at byte ${digits(offset)}`,
  'bad-storage': () => 'has a pickle that declares a storage wrongly',
  'bad-view': ({ tensor }: OfTensor) => `gives ${tensor} a shape, strides or an offset that its storage cannot hold`,
  'meta-tensor': ({ tensor }: OfTensor) => `has no values for ${tensor}, which was saved from the meta device`,
  'untyped-legacy': () => 'holds FP8 or another recent dtype in the legacy format, which torch cannot read back',
  'plain-pickle': () => 'is a pickle that torch.save did not write',
  torchscript: () => 'is a TorchScript archive, not a state dict',
  'no-state-dict': () => 'holds something other than a dictionary of tensors',
  nested: ({ key }: { key: string }) =>
    `keeps its tensors under "${shorten(key, 80)}", where loaders do not look, so every weight stays random`,
  'refused-global': ({ globals }: { globals: readonly string[] }) =>
    `has a pickle that names ${list(globals.map((name) => shorten(name, 80)))}, which weights_only loading refuses`,
  'refused-opcode': ({ opcode }: { opcode: string }) =>
    `has a pickle with the opcode ${opcode}, which weights_only loading refuses`,

  // ONNX
  'cut-protobuf': () => 'is cut short in the middle of a field',
  'bad-protobuf': ({ offset }: { offset: number }) => `has a protocol buffer that is damaged at byte ${digits(offset)}`,
  'absent-part': ({ part }: { part: string }) => `has no ${part}`,

  // GGUF
  'gguf-version': ({ version }: { version: number }) => `is GGUF version ${version}, and llama.cpp reads 2 and 3`,
  'big-endian': () => 'is big-endian, so it loads only on such machines',
  'bad-key-type': ({ key }: { key: string }) => `gives the key "${shorten(key, 80)}" a type that llama.cpp refuses`,
  'bad-alignment': ({ given }: { given: string }) => `has a general.alignment of ${given}, not a u32 power of two`,
  'repeated-tensor': ({ tensor }: OfTensor) => `holds ${tensor} twice`,
  'wrong-offset': ({ tensor, offset, expected }: OfTensor & { offset: number; expected: number }) =>
    `puts ${tensor} at offset ${digits(offset)}, but the tensors before it end at ${digits(expected)}`,
  'partial-block': ({ tensor, row, dtype, block }: OfTensor & { row: number; dtype: string; block: number }) =>
    `gives ${tensor} rows of ${count(row, 'value')}, but ${dtype} stores blocks of ${block}`,
};

type Words = typeof WORDS;

/** Why a file's reader refuses it: a code with data. */
export type Damage = {
  [Code in keyof Words]: { readonly code: Code } & (Parameters<Words[Code]> extends [infer Data] ? Data : unknown);
}[keyof Words];

export const describeDamage = (damage: Damage): string => (WORDS[damage.code] as (data: Damage) => string)(damage);

/** For damage that was stored: its code is known here, and its data fit. A lock keeps both, so neither may be renamed. */
export function isDamage(stored: Damage): boolean {
  try {
    return Object.hasOwn(WORDS, stored.code) && Boolean(describeDamage(stored));
  } catch {
    return false;
  }
}

/** Ends the reading of a file. */
export class Refusal extends Error {
  constructor(readonly damage: Damage) {
    super(damage.code);
  }
}
