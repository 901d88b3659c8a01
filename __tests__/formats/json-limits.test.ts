import { expect, test } from '@jest/globals';
import { readJson } from '../../src/formats/json/json.js';
import { LIMITS } from '../../src/formats/limits.js';

const PAST = LIMITS.values + 1;

test.each([
  ['comments', () => `{${'//\n'.repeat(PAST)}`],
  ['blanks in a row', () => `{${' '.repeat(2 * PAST)}`],
  ['escapes', () => `{"${'\\n'.repeat(PAST)}`],
])('endless %s are refused before they are parsed', (what, text) => {
  expect(readJson(Buffer.from(text())).problems).toMatchObject([
    { cause: expect.stringContaining(`more ${what} than the limit of 5,000,000`) },
  ]);
});

test('text beside a comment keeps its characters', () => {
  expect(readJson(Buffer.from('{"é😀": /* 模型 */ [Infinity,]}'))).toMatchObject({
    value: { 'é😀': [Infinity] },
    problems: [{ offset: 8 }],
  });
});
