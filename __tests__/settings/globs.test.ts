import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { lookupOf, pathGlob, tensorGlob } from '../../src/settings/globs.js';

const PLAIN = ['a', 'b', '1', '12'];

test.each([
  ['paths', pathGlob, '/'],
  ['tensors', tensorGlob, '.'],
])('the lookup misses no glob that matches: %s', (_, globOf, separator) => {
  const special = ['*', '**', '?', 'a*', '{1..12}', `{a,b${separator}1}`, '[ab]', '!(a)', '@(a|b)', 'a|b', '"a"'];
  const joined = (parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((all) => all.join(separator));
  const globs = fc
    .sample(joined([...PLAIN, ...special]), { seed: 1, numRuns: 300 })
    .map((pattern) => ({ ...globOf(pattern), pattern }));
  const lookUp = lookupOf(globs);
  for (const text of fc.sample(joined(PLAIN), { seed: 1, numRuns: 60 })) {
    const matching = (some) => some.filter(({ matches }) => matches(text)).map(({ pattern }) => pattern);
    expect([text, matching(lookUp(text.split(separator)))]).toEqual([text, matching(globs)]);
  }
});

test('and gives one of a thousand that differ in a part', () => {
  const globs = Array.from({ length: 1000 }, (_, i) => pathGlob(`**/models/run-${i}/*.json`));
  expect(lookupOf(globs)(['models', 'run-7', 'config.json'])).toEqual([globs[7]]);
});

test('a range of letters matches each of them', () => {
  expect(['run-a', 'run-c', 'run-d'].map(pathGlob('run-{a..c}').matches)).toEqual([true, true, false]);
});
