import { expect, test } from '@jest/globals';
import { evaluate } from '../../src/data/expression.js';

const FIELDS = { n: 7, off: false, none: null, text: 'M*-', depths: [2, 2, 6], layers: { '01': { width: 5 } } };
const worked = (text) => evaluate(text, (name) => FIELDS[name]);

// biome-ignore format: rows by topic
test.each([
  ['1 + 2 * 3 - 4', 3], ['10 - 3 - 2', 5], ['-7 // 2', -4], ['-7 % 3', 2], ['7 / 2', 3.5], ['1e-05 < 0.5', true],
  ['-2 ** 2', -4], ['2 ** 3 ** 2', 512], ['2 ** -1 * 4', 2], ['True + n', 8], ['(1 + 2) * 3', 9],
  ['none or n', 7], ['n and []', []], ['[] or 0', 0], ['not n == 7 or off', false], ['off and unknown', false],
  ['1 if off else 2 if none else 3', 3], ['n if n else unknown', 7], ['off == 0', true], ['off is None', false],
  ['none is not None', false], ['6 in depths', true], ["'*' not in text", false], ['depths == [2, 2, 6]', true],
  ['depths[-1]', 6], ['sum(depths[:2])', 4], ['depths[1:]', [2, 6]], ["text[1] == '*'", true], ['[1] * 2 + [3]', [1, 1, 3]],
  ['[i * n for i in range(3)]', [0, 7, 14]], ['[i for i in range(-1)]', []], ['count(depths, 2)', 2], ['any([0, n])', true],
  ['round(2.5)', 2], ['round(3.5)', 4], ['int(-3.5)', -3], ['min(depths)', 2], ['max(n, 9)', 9], ['len(text)', 3],
  ["override(layers, 1, 'width', n)", 5], ["override(layers, 0, 'width', n)", 7], ["override(none, 0, 'width', n)", 7],
])('%s is as in Python', (text, value) => {
  expect(worked(text)).toEqual(value);
});

// biome-ignore format: one row
test.each([
  'unknown', 'unknown or 1', '1 if unknown else 1', 'not unknown', 'none + 1', 'text * 2', 'none < 1', 'n // 0', 'n % 0',
  'depths[3]', 'n[0]', 'len(n)', 'max([])', '[0] * 10 ** 9', '[i for i in range(10 ** 9)]',
])('%s is unknown', (text) => {
  expect(worked(text)).toBeUndefined();
});

test.each(['1 +', '(1', '1 2', 'n if n', 'constructor(1)', 'n ? 1 : 2', "'open"])('%s is refused', (text) => {
  expect(() => worked(text)).toThrow('is out of place');
});
