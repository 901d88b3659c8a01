import { expect, test } from '@jest/globals';
import { readJson } from '../../src/formats/json/json.js';
import { bytePairsOf } from '../../src/formats/tokenizer/byte-pairs.js';

const pairsOf = (text) => bytePairsOf(readJson(Buffer.from(text)));

test('joining the merges keeps escapes, line ends and every other pair of strings', () => {
  const around = (merges) =>
    `{"merges": [["x", "y"]],\r\n"model": {"dropout": 1.0, "merges": [\r\n  ${merges}\r\n], "z": [["x", "y"]]}}`;
  const pairs = pairsOf(around('[\r\n    "\\u0120",\r\n    "\\"]"\r\n  ],\r\n  ["\\\\","$1"]'));
  expect(pairs.withJoinedMerges()).toBe(around('"\\u0120 \\"]",\r\n  "\\\\ $1"'));
  expect(pairs.merges()).toBe('#version: 0.2\nĠ "]\n\\ $1\n');
});

test.each([' ', '\n', '#version'])('a merge that starts with %j cannot be one string', (token) => {
  expect(pairsOf(JSON.stringify({ model: { merges: [[token, 'a']] } }))).toBeUndefined();
});
