import { expect, test } from '@jest/globals';
import { nameList, nameRanges } from '../../src/util/ranges.js';

const experts = (layer, numbers) => numbers.map((number) => `layers.${layer}.experts.${number}.w1`);

test.each([
  [['a.10.b', 'a.9.b', 'a.2.b'], ['a.{2,9..10}.b']],
  [[3, 4].flatMap((layer) => experts(layer, [0, 1, 2])), ['layers.{3..4}.experts.{0..2}.w1']],
  [
    [...experts(3, [0, 1]), ...experts(4, [1])],
    ['layers.3.experts.{0..1}.w1', 'layers.4.experts.1.w1'],
  ],
  [['m-00001-of-00003.bin', 'm-00002-of-00003.bin'], ['m-{00001..00002}-of-00003.bin']],
  [
    ['ln_1', 'ln_2'],
    ['ln_1', 'ln_2'],
  ],
])('ranges name exactly what they are given: %j', (names, expected) => {
  expect(nameRanges(names)).toEqual(expected);
});

test('a long list is cut, and says how much is left', () => {
  expect(nameList([...'abcdefg'])).toBe('a, b, c and 4 more');
});
