import { expect, test } from '@jest/globals';
import { headerBytes } from '../../scripts/checkpoints.js';
import { describeDamage } from '../../src/formats/weights/damage.js';
import { readWeights } from '../../src/formats/weights/read.js';

const entry = (dtype, shape, begin, end) => `{"dtype":"${dtype}","shape":[${shape}],"data_offsets":[${begin},${end}]}`;
const one = (...fields) => `{"a":${entry(...fields)}}`;
const withLength = (length) => Buffer.concat([Buffer.from(new BigUint64Array([length]).buffer), Buffer.alloc(8)]);

async function reading(start, data = 0) {
  const read = async (from, length) => Buffer.concat([start, Buffer.alloc(length)]).subarray(from, from + length);
  const table = await readWeights('model.safetensors', { size: start.length + data, read });
  return { ...table, damage: table.damage && describeDamage(table.damage) };
}

const FIELDS = '"dtype":"U8","shape":[1],"data_offsets":[0,1]';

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
  ['an extra field twice', `{"a":{${FIELDS},"x":{"dtype":1,"dtype":2},"x":2}}`, 1],
  ['a metadata key twice', '{"__metadata__":{"dtype":"a:b","dtype":"c"}}', 0],
  ['a surrogate pair, and a backslash before a u', `{"\\ud83d\\ude00\\\\ud800":{${FIELDS}}}`, 1],
  ['a header longer than the first read', `${' '.repeat(200_000)}${one('U8', 1, 0, 1)}`, 1],
])('accepts %s', async (_, json, data) => {
  expect(await reading(headerBytes(json), data)).toMatchObject({ header: { tensorBytes: data }, damage: undefined });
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
  ['NUL padding', '{}\0', 0, 'padded with NUL'],
  ['a field twice', `{"a":{${FIELDS},"dtype":"U8"}}`, 1, 'gives dtype twice for a'],
  ['a field twice, once escaped', `{"a":{${FIELDS},"d\\u0074ype":"U8"}}`, 1, 'gives dtype twice for a'],
  ['a field twice in an entry that loses', `{"a":{${FIELDS},"shape":[1]},"a":{${FIELDS}}}`, 1, 'gives shape twice'],
  ['no object in an entry that loses', `{"a":1,"a":{${FIELDS}}}`, 1, 'no valid'],
  ['no fields in an entry that loses', `{"a":{},"a":{${FIELDS}}}`, 1, 'no valid'],
  ['metadata twice', '{"__metadata__":null,"__metadata__":{}}', 0, 'gives __metadata__ twice'],
  ['a lone surrogate in a name', `{"a\\ud800":{${FIELDS}}}`, 1, 'surrogate pair in its header: "a\\ud800"'],
  ['a lone surrogate in the metadata', '{"__metadata__":{"k":"\\udc00"}}', 0, 'surrogate'],
  ['a number out of range', `{"a":{${FIELDS},"x":1e999}}`, 1, 'out of range'],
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
  [Buffer.from('version https://git-lfs.github.com/spec/v1\n<<<<<<< HEAD\noid'), 'merge conflict markers'],
  [Buffer.from('Entry not found'), 'is text, not weights: "Entry not found"'],
  [Buffer.from('PK\x03\x04\0\0\x08\x08'), 'zip archive'],
])('names the cause of a bad start: case %#', async (start, cause) => {
  expect((await reading(start)).damage).toContain(cause);
});

test('an unknown dtype is noted, not refused', async () => {
  expect(await reading(headerBytes(one('Q4', 8, 0, 4)), 4)).toMatchObject({ header: { unknownDtypes: ['Q4'] } });
});

test('a place counts from the start of the file', async () => {
  const start = headerBytes(`{"b":${entry('U8', 2, 1, 3)},"a":${entry('BOOL', 1, 0, 1)}}`);
  expect(await (await reading(start, 3)).places()).toEqual([
    { name: 'b', layout: { dtype: 'U8', shape: [2], bytes: 2 }, start: start.length + 1 },
    { name: 'a', layout: { dtype: 'BOOL', shape: [1], bytes: 1 }, start: start.length },
  ]);
});

test('a header over the limit is named as that', async () => {
  const bytes = withLength(100_000_001n).fill('{', 8);
  const read = async (start, length) => bytes.subarray(start, start + length);
  const { damage } = await readWeights('model.safetensors', { size: bytes.length, read });
  expect(describeDamage(damage)).toBe('declares a header of 100000001 bytes, and the limit is 100,000,000');
});
