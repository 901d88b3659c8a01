import { expect, test } from '@jest/globals';
import { ggufFile, ggufLlama, joined, raw, sizeOf, u32, u64 } from '../../scripts/weight-files.js';
import { patched, tableOf } from '../support/weights.js';

const KEYS = { one: ['u32', 7], two: ['string', ['a', 'é']] };
const TENSORS = { first: ['F32', [3]], other: ['Q8_0', [2, 64]] };
const file = (keys = {}, tensors = TENSORS) => ggufFile({ keys: { ...KEYS, ...keys }, tensors });
const reading = (chunks) => tableOf('model.gguf', chunks);
const text = (...parts) => raw(parts).toString('latin1');
const counts = (tensors, keys) => [raw('GGUF', u32(3), u64(tensors), u64(keys)), 5e9];

test('reads keys, and tensors in the order of torch', async () => {
  const chunks = file({ 'general.alignment': ['u32', 256], constructor: ['bool', true] });
  const { header, damage, places } = await reading(chunks);
  expect(damage).toBeUndefined();
  expect(await places()).toEqual([
    { name: 'first', layout: { dtype: 'F32', shape: [3], bytes: 12 }, start: 256 },
    { name: 'other', layout: { dtype: 'Q8_0', shape: [2, 64], bytes: 136 }, start: 512 },
  ]);
  expect(header.keys.get('one')).toEqual({ type: 'u32', value: 7 });
  expect(header.keys.get('constructor')).toEqual({ type: 'bool', value: true });
  expect(header.keys.get('two').list.items).toEqual(['a', 'é']);
});

test.each([
  ['version 2', patched(file(), 'GGUF\x03', 'GGUF\x02')],
  ['trailing bytes', [...file(), 10]],
  ['no tensors, and no padding', file({}, {}).slice(0, 1)],
])('accepts %s', async (_, chunks) => {
  expect(await reading(chunks)).toMatchObject({ header: expect.anything(), damage: undefined });
});

test('an unknown type is noted, and reaches the next tensor', async () => {
  const { header, damage } = await reading(file({}, { fork: ['FORK', [64]], ...TENSORS }));
  expect([header.unknownDtypes, header.layouts[0].bytes, damage]).toEqual([['type 140'], 64, undefined]);
});

test.each([
  ['a cut in the data', joined(file()).subarray(0, -3), 'is cut short by 3 bytes'],
  ['a cut in the header', joined(file()).subarray(0, 60), 'cut short inside its header'],
  ['version 1', patched(file(), 'GGUF\x03', 'GGUF\x01'), 'version 1'],
  ['big-endian', patched(file(), 'GGUF\x03\0\0\0', 'GGUF\0\0\0\x03'), 'big-endian'],
  ['a key twice', patched(file(), 'two', 'one'), 'gives one twice'],
  ['a tensor twice', patched(file(), 'other', 'first'), 'holds first twice'],
  ['an unknown type of key', patched(file(), 'one\x04', 'one\x0d'), 'the key "one" a type'],
  ['an array of arrays', patched(file(), 'two\x09\0\0\0\x08', 'two\x09\0\0\0\x09'), 'the key "two" a type'],
  ['an alignment of 48', file({ 'general.alignment': ['u32', 48] }), 'alignment of 48'],
  [
    'an alignment of 0',
    patched(file({ 'general.alignment': ['u32', 1] }), 'ment\x04\0\0\0\x01', 'ment\x04\0\0\0\0'),
    'alignment of 0',
  ],
  ['a signed alignment', file({ 'general.alignment': ['i32', 32] }), 'alignment of type i32'],
  ['a wrong offset', patched(file(), text(u32(8), u64(32)), text(u32(8), u64(64))), 'puts other at offset 64'],
  ['part of a block', file({}, { a: ['Q4_K', [256, 32]] }), 'rows of 32 values, but Q4_K stores blocks of 256'],
  ['a negative size', patched(file(), text(u32(1), u64(3)), text(u32(1), u64(2n ** 64n - 1n))), 'too large'],
  ['the format before GGUF', raw('tjgg\x03\0\0\0'), 'a GGML file'],
  ['a web page', raw('<html><body>'), 'HTML page'],
])('refuses %s', async (_, chunks, cause) => {
  expect((await reading(chunks)).words).toContain(cause);
});

test.each([
  ['tensors', counts(2n ** 63n, 0), 'more tensors than the limit'],
  ['keys', counts(0, 100_001), 'more keys than the limit'],
  ['a text', counts(0, 1).toSpliced(1, 0, u64(4e9)), 'the limit is 100,000,000'],
  ['a list', counts(0, 1).toSpliced(1, 0, raw(u64(0), u32(9), u32(8), u64(2 ** 40))), 'more items in a list'],
])('%s past the limit: refused after one read', async (_, chunks, cause) => {
  expect(await reading(chunks)).toMatchObject({ words: expect.stringContaining(cause), reads: [100_000] });
});

test.each([5000, 32_000, 150_000])('%d tokens take at most 1.5 times the header, in 4 reads', async (tokens) => {
  const chunks = ggufFile(ggufLlama({ tokens }));
  const { damage, reads } = await reading(chunks);
  expect(damage).toBeUndefined();
  expect(sizeOf(reads)).toBeLessThanOrEqual(1.5 * chunks[0].length);
  expect(reads.length).toBeLessThanOrEqual(4);
});

test('the keys of a large vocabulary are small, plain JSON', async () => {
  const { header } = await reading(ggufFile(ggufLlama({ tokens: 20_000 })));
  const text = JSON.stringify([...header.keys]);
  expect(text.length).toBeLessThan(2000);
  expect(new Map(JSON.parse(text))).toEqual(header.keys);
  expect(header.keys.get('tokenizer.ggml.tokens').list).toMatchObject({
    length: 20_000,
    tokens: { texts: { 0: '<|im_start|>', 1: '<|im_end|>' }, byteTokens: 0 },
  });
});
