import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { lookupOf, pathGlob, tensorGlob } from '../../src/settings/globs.js';
import { nfaMatcher } from '../../src/settings/nfa.js';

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

test('without backtracking, a glob matches what picomatch matches', () => {
  const signs =
    'a b ab . .. / * ** /**/ ? {a,b} {,a/} {a..c} [ab] [^a] [[:alpha:]] !(a) !(*b) @(a|b) +(a|ab) *(b) ?(a) (a|b)+ \\* "*" é - $';
  const joined = (parts, maxLength) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((all) => all.join(''));
  const texts = fc.sample(joined([...'aaabb./*é'], 6), { seed: 1, numRuns: 150 });
  let matched = 0;
  for (const pattern of fc.sample(joined(signs.split(' '), 5), { seed: 1, numRuns: 1000 })) {
    const regex = picomatch.makeRe(pattern, { dot: true, nonegate: true });
    const expected = texts.filter((text) => regex.test(text));
    matched += expected.length;
    expect([pattern, texts.filter(nfaMatcher(regex))]).toEqual([pattern, expected]);
  }
  expect(matched).toBeGreaterThan(1000);
});

test.each([
  `${'*m'.repeat(12)}*x`,
  `${'{m,mm,}'.repeat(50)}x`,
  `${'*(m)'.repeat(20)}x`,
  `${'@(m|mm|*)'.repeat(20)}x`,
  `${'!(a)m'.repeat(12)}x`,
  '((m*)*)*x',
])('%s is decided, however many ways it has to match', (pattern) => {
  const name = 'm'.repeat(60);
  for (const globOf of [pathGlob, tensorGlob])
    expect([name, `${name}x`].map(globOf(pattern).matches)).toEqual([false, true]);
});

test.each([
  ['longer than', 'a'.repeat(70_000)],
  ['more braces', `${'@('.repeat(2000)}a${')'.repeat(2000)}`],
  ['ranges that expand', '{0..9999}'.repeat(50)],
  ['backreference', '(a*)\\1'],
])('a glob past a limit is refused: %s', (reason, pattern) => {
  expect(() => pathGlob(pattern)).toThrow(reason);
});
