import { expect, test } from '@jest/globals';
import { headerBytes } from '../../scripts/checkpoints.js';
import { readHeader } from '../../src/formats/weights/safetensors.js';

const entry = (dtype, shape, begin, end) => `{"dtype":"${dtype}","shape":[${shape}],"data_offsets":[${begin},${end}]}`;
const one = (...fields) => `{"a":${entry(...fields)}}`;
const withLength = (length) => Buffer.concat([Buffer.from(new BigUint64Array([length]).buffer), Buffer.alloc(8)]);

const reading = (start, data = 0) =>
  readHeader(start.length + data, async (from, length) =>
    Buffer.concat([start, Buffer.alloc(length)]).subarray(from, from + length),
  );

test.each([
  ['no tensors', '{}', 0],
  ['a scalar', one('F32', '', 0, 4), 4],
  ['empty tensors at one offset', `{"a":${entry('F32', '0', 0, 0)},"b":${entry('F32', '4,0', 0, 0)}}`, 0],
  ['any order', `{"b":${entry('U8', 2, 1, 3)},"a":${entry('BOOL', 1, 0, 1)}}`, 3],
  ['4-bit values', one('F4', 6, 0, 3), 3],
  ['whitespace around it', ` \t\n${one('U8', 1, 0, 1)}\r\n`, 1],
  ['null metadata', '{"__metadata__":null}', 0],
  ['an extra field', '{"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1],"note":[1.5]}}', 1],
  ['a duplicate key, of which the last counts', `{"a":${entry('U8', 9, 0, 9)},"a":${entry('U8', 1, 0, 1)}}`, 1],
  ['a header longer than the first read', `${' '.repeat(200_000)}${one('U8', 1, 0, 1)}`, 1],
])('accepts %s', async (_, json, data) => {
  expect(await reading(headerBytes(json), data)).toEqual({ header: expect.objectContaining({ tensorBytes: data }) });
});

test.each([
  ['a gap', one('U8', 1, 1, 2), 2, 'after a gap'],
  ['an overlap', `{"a":${entry('U8', 2, 0, 2)},"b":${entry('U8', 2, 1, 3)}}`, 3, 'b overlaps'],
  ['offsets that run backwards', one('U8', 1, 1, 0), 1, 'backwards'],
  ['a shape against its bytes', one('F16', '2,2', 0, 6), 6, 'needs 8'],
  ['half a byte', one('F4', 3, 0, 2), 2, 'needs 1.5'],
  ['an overflow', one('U8', '4294967296,4294967296,0', 0, 0), 0, 'too large'],
  ['a float', one('U8', '1.0', 0, 1), 1, 'whole number'],
  ['a negative size', one('U8', -1, 0, 1), 1, 'whole number'],
  ['three offsets', one('U8', 1, 0, '1,1'), 1, 'no valid'],
  ['an entry that is no object', '{"a":1}', 0, 'no valid'],
  ['a number in the metadata', '{"__metadata__":{"a":1}}', 0, 'not a string'],
  ['a list', '[]', 0, 'not a JSON object'],
  ['NUL padding', '{}\0', 0, 'not a JSON object'],
  ['a byte-order mark', '\ufeff{}', 0, 'not a JSON object'],
  ['deep nesting', `{"a":{"x":${'['.repeat(200)}${']'.repeat(200)}}}`, 0, 'nested deeper'],
  ['an endless name', `{"${'a'.repeat(2000)}":${entry('U8', 1, 0, 1)}}`, 1, 'past the limit'],
  ['a cut', one('U8', 10, 0, 10), 3, 'is cut short by 7 bytes'],
  ['a trailing byte', one('U8', 10, 0, 10), 11, 'has 1 trailing byte'],
])('refuses %s', async (_, json, data, cause) => {
  expect((await reading(headerBytes(json), data)).damage).toContain(cause);
});

test.each([
  [Buffer.from('x'), 'only 1 byte'],
  [withLength(2n ** 63n), 'declares a header of 9223372036854775808 bytes'],
  [withLength(100_000_001n), 'the limit is 100,000,000'],
  [withLength(100n), 'cut short inside its header'],
  [withLength(0n), 'starts with zeros'],
  [Buffer.concat([withLength(1n).subarray(0, 8), Buffer.from([0xff])]), 'not UTF-8'],
  [Buffer.from('<!DOCTYPE html><title>Sign in</title>'), 'HTML page'],
  [Buffer.from('Entry not found'), 'is text, not weights: "Entry not found"'],
  [Buffer.from('PK\x03\x04\0\0\x08\x08'), 'zip archive'],
])('names the cause of a bad start: case %#', async (start, cause) => {
  expect((await reading(start)).damage).toContain(cause);
});

test('an unknown dtype is noted, not refused', async () => {
  expect(await reading(headerBytes(one('Q4', 8, 0, 4)), 4)).toMatchObject({ header: { unknownDtypes: ['Q4'] } });
});
