import { expect, test } from '@jest/globals';
import { readDvcEntry, readPointer } from '../../src/formats/pointer.js';
import { ACCEPTED, OID as oid, POINTER, REFUSED } from '../support/pointers.js';

const LFS = { system: 'Git LFS', oid, size: 1234 };

test.each([
  [POINTER, LFS],
  [POINTER.replaceAll('\n', '\r\n'), LFS],
  [`\n${POINTER.trim()}`, LFS],
  [POINTER.replace('git-lfs', 'hawser'), LFS],
  [POINTER.replace('oid', `ext-0-zip sha256:${oid}\noid`), { system: 'Git LFS' }],
  [`/annex/objects/SHA256E-s77--${oid}.safetensors\n`, { system: 'git-annex', size: 77, annexHash: oid }],
  ["# xet version 0\nfilesize = 5\nhash = 'a'\n", { system: 'Xet', size: 5 }],
  [POINTER.replace(/size.*/, ''), undefined],
  [POINTER.replace(oid, 'abc'), undefined],
  ['{}', undefined],
])('reads pointer %#', (text, expected) => {
  expect(readPointer(text)).toEqual(expected);
});

test('a pointer is what git-lfs takes for one', () => {
  expect(ACCEPTED.filter((text) => !readPointer(text))).toEqual([]);
  expect(REFUSED.filter((text) => readPointer(text))).toEqual([]);
});

test('a DVC entry gives a size for one file, and none for a folder', () => {
  expect(readDvcEntry('outs:\n- md5: a\n  size: 9\n  path: m\n')).toEqual({ system: 'DVC', size: 9 });
  expect(readDvcEntry('outs:\n- md5: a.dir\n  size: 9\n  nfiles: 2\n  path: m\n')).toEqual({ system: 'DVC' });
  expect(readDvcEntry('deps: []\n')).toBeUndefined();
});
