// Builds `.bin` and GGUF files for the tests and the benchmark, as chunks: a Buffer, or a count of zero bytes.
import { closeSync, ftruncateSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';

export const sizeOf = (chunks) => chunks.reduce((sum, chunk) => sum + (chunk.length ?? chunk), 0);

export const joined = (chunks) =>
  Buffer.concat(chunks.map((chunk) => (Buffer.isBuffer(chunk) ? chunk : Buffer.alloc(chunk))));

export function writeSparse(path, chunks) {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, 'w');
  let at = 0;
  for (const chunk of chunks) at += Buffer.isBuffer(chunk) ? writeSync(file, chunk, 0, chunk.length, at) : chunk;
  ftruncateSync(file, at);
  closeSync(file);
}

const uint = (width) => (value) =>
  Buffer.from(
    BigInt(value)
      .toString(16)
      .padStart(2 * width, '0'),
    'hex',
  ).reverse();
export const [u16, u32, u64] = [2, 4, 8].map(uint);

/** Joins Buffers, and strings whose characters are bytes. */
export const raw = (...parts) =>
  Buffer.concat(parts.flat(Infinity).map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)));

const elementsOf = (shape) => shape.reduce((a, b) => a * b, 1);

/** Pickle opcodes for values of protocol 2. */
export const py = {
  int: (value) => (value < 2 ** 31 ? raw('J', u32(value)) : raw('\x8a\x08', u64(value))),
  text: (value) => raw('X', u32(Buffer.byteLength(value)), Buffer.from(value)),
  tuple: (...items) => raw('(', items, 't'),
  global: (name) => raw(`c${name.replace(/\.(\w+)$/, '\n$1')}\n`),
  call: (name, ...args) => raw(py.global(name), py.tuple(...args), 'R'),
  dict: (entries) =>
    raw(
      py.call('collections.OrderedDict'),
      '(',
      entries.map(([key, value]) => [py.text(key), value]),
      'u',
    ),
  pickle: (value) => raw('\x80\x02', value, '.'),
};

const STORAGES = {
  F32: ['Float', 4],
  F16: ['Half', 2],
  BF16: ['BFloat16', 2],
  I32: ['Int', 4],
  I8: ['Char', 1],
  U8: ['Byte', 1],
};

/** A tensor as torch pickles it: by default, the whole of the storage `key`. */
export function pickledTensor(key, [dtype, shape], view = {}) {
  const { offset = 0, elements = elementsOf(shape), isLegacy = false } = view;
  const strides = view.strides ?? shape.map((_, axis) => elementsOf(shape.slice(axis + 1)));
  const type = py.global(`torch.${STORAGES[dtype][0]}Storage`);
  const storage = py.tuple(
    py.text('storage'),
    type,
    py.text(key),
    py.text('cpu'),
    py.int(elements),
    isLegacy ? 'N' : '',
  );
  const sizes = [shape, strides].map((list) => py.tuple(...list.map(py.int)));
  return py.call('torch._utils._rebuild_tensor_v2', raw(storage, 'Q'), py.int(offset), ...sizes, '\x89', py.dict([]));
}

export const stateDict = (tensors, view = {}) =>
  py.dict(Object.entries(tensors).map(([name, tensor], i) => [name, pickledTensor(String(i), tensor, view)]));

const storageBytes = ([dtype, shape]) => elementsOf(shape) * STORAGES[dtype][1];

/** A zip of `[name, chunk, method]` with the zip64 records that torch writes, and no checksums, which it does not read. */
export function zip(records, { wideFrom = 0xffffffff } = {}) {
  const [chunks, directory] = [[], []];
  let at = 0;
  for (const [name, chunk, method = 0] of records) {
    const size = sizeOf([chunk]);
    const wide = [size, size, at].filter((value) => value >= wideFrom);
    const narrow = (value) => u32(value >= wideFrom ? 0xffffffff : value);
    const extra = wide.length ? raw(u16(1), u16(8 * wide.length), wide.map(u64)) : raw();
    const shared = [u32(0), u16(method), u64(0), narrow(size), narrow(size), u16(name.length)];
    const padding = (64 - ((at + 34 + name.length) % 64)) % 64;
    const local = raw('PK\x03\x04', shared, u16(4 + padding), name, 'FB', u16(padding), 'Z'.repeat(padding));
    directory.push(raw('PK\x01\x02', u16(0), shared, u16(extra.length), u16(0), u64(0), narrow(at), name, extra));
    chunks.push(local, chunk);
    at += local.length + size;
  }
  const [length, count] = [sizeOf(directory), records.length];
  const end64 = raw('PK\x06\x06', u64(44), u16(45), u16(45), u64(0), [count, count, length, at].map(u64));
  const locator = raw('PK\x06\x07', u32(0), u64(at + length), u32(1));
  const end = raw('PK\x05\x06', u32(0), [count, count].map(u16), u32(length), u32(Math.min(at, 0xffffffff)), u16(0));
  return [...chunks, raw(directory, end64, locator, end)];
}

/** The records of a `torch.save` of `{ name: [dtype, shape] }`, or of another `value` with those storages. */
export const torchRecords = (tensors, value = stateDict(tensors)) => [
  ['archive/data.pkl', py.pickle(value)],
  ...Object.values(tensors).map((tensor, i) => [`archive/data/${i}`, storageBytes(tensor)]),
  ['archive/version', raw('3\n')],
];

export const torchFile = (tensors, value = undefined) => zip(torchRecords(tensors, value));

export function legacyTorchFile(tensors) {
  const magic = raw('\x8a\x0a', Buffer.from('6cfc9c46f9206aa85019', 'hex'));
  const keys = raw(
    '](',
    Object.keys(tensors).map((_, i) => py.text(String(i))),
    'e',
  );
  const head = raw([magic, py.int(1001), '}', stateDict(tensors, { isLegacy: true }), keys].map(py.pickle));
  return [head, ...Object.values(tensors).flatMap((tensor) => [u64(elementsOf(tensor[1])), storageBytes(tensor)])];
}

const ggufText = (value) => raw(u64(Buffer.byteLength(value)), Buffer.from(value));
const VALUE_TYPES = {
  u16: [2, u16],
  u32: [4, u32],
  i32: [5, u32],
  f32: [6, (value) => Buffer.from(Float32Array.of(value).buffer)],
  bool: [7, (value) => Buffer.of(Number(value))],
  string: [8, ggufText],
};
/** An id, the values in a block, and its bytes. llama.cpp does not know FORK. */
const GGML_TYPES = { F32: [0, 1, 4], F16: [1, 1, 2], Q8_0: [8, 32, 34], Q4_K: [12, 256, 144], FORK: [140, 32, 20] };

function ggufKey([key, [type, value]]) {
  const [id, pack] = VALUE_TYPES[type];
  const packed = Array.isArray(value) ? [u32(9), u32(id), u64(value.length), value.map(pack)] : [u32(id), pack(value)];
  return raw(ggufText(key), packed);
}

/** `keys` are `{ key: [type, value] }` and `tensors` `{ name: [dtype, shape] }`, in torch's order. */
export function ggufFile({ keys, tensors }) {
  const alignment = keys['general.alignment']?.[1] ?? 32;
  const padded = (length) => Math.ceil(length / alignment) * alignment;
  let end = 0;
  const infos = Object.entries(tensors).map(([name, [dtype, shape]]) => {
    const [id, block, bytes] = GGML_TYPES[dtype];
    const offset = padded(end);
    end = offset + Math.ceil(elementsOf(shape) / block) * bytes;
    return [ggufText(name), u32(shape.length), shape.toReversed().map(u64), u32(id), u64(offset)];
  });
  const pairs = Object.entries(keys).filter(([, value]) => value);
  const head = raw('GGUF', u32(3), u64(infos.length), u64(pairs.length), pairs.map(ggufKey), infos);
  return [head, padded(head.length) - head.length + end];
}

/** A Llama for `ggufFile`. */
export function ggufLlama({ blocks = 3, width = 64, inner = 96, tokens = 40, dtype = 'Q8_0' } = {}) {
  const texts = ['<|im_start|>', '<|im_end|>', ...Array.from({ length: tokens - 2 }, (_, i) => `tok${i}`)];
  const keys = {
    'general.architecture': ['string', 'llama'],
    'llama.block_count': ['u32', blocks],
    'llama.context_length': ['u32', 128],
    'llama.embedding_length': ['u32', width],
    'llama.feed_forward_length': ['u32', inner],
    'llama.attention.head_count': ['u32', 4],
    'llama.attention.head_count_kv': ['u32', 2],
    'llama.attention.layer_norm_rms_epsilon': ['f32', 1e-5],
    'tokenizer.ggml.model': ['string', 'gpt2'],
    'tokenizer.ggml.tokens': ['string', texts],
    'tokenizer.ggml.token_type': ['i32', texts.map((_, id) => (id < 2 ? 3 : 1))],
    'tokenizer.ggml.merges': ['string', texts.slice(2).map((text) => text.replace('k', 'k '))],
    'tokenizer.ggml.bos_token_id': ['u32', 0],
    'tokenizer.ggml.eos_token_id': ['u32', 1],
  };
  const block = {
    attn_norm: [width],
    attn_q: [width, width],
    attn_k: [width / 2, width],
    attn_v: [width / 2, width],
    attn_output: [width, width],
    ffn_norm: [width],
    ffn_gate: [inner, width],
    ffn_up: [inner, width],
    ffn_down: [width, inner],
  };
  const shapes = { token_embd: [tokens, width], output_norm: [width], output: [tokens, width] };
  for (let i = 0; i < blocks; i++) for (const name in block) shapes[`blk.${i}.${name}`] = block[name];
  const tensors = Object.entries(shapes).map(([name, shape]) => [`${name}.weight`, [shape[1] ? dtype : 'F32', shape]]);
  return { keys, tensors: Object.fromEntries(tensors) };
}

/** The model as `llama-gguf-split` cuts it. */
export function ggufSplits({ keys, tensors }, count) {
  const entries = Object.entries(tensors);
  const size = Math.ceil(entries.length / count);
  return Array.from({ length: count }, (_, i) => ({
    keys: {
      ...(i ? {} : keys),
      'split.no': ['u16', i],
      'split.count': ['u16', count],
      'split.tensors.count': ['i32', entries.length],
    },
    tensors: Object.fromEntries(entries.slice(i * size, (i + 1) * size)),
  }));
}
