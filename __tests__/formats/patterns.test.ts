import { expect, test } from '@jest/globals';
import { anyOf, decideEach, pythonPattern, pythonRefuses } from '../../src/formats/patterns.js';

const NAME = 'model.layers.12.mlp.up_proj';
const ENDLESS = '(.*)*(.*)*!';

const decided = (matches, names = [NAME]) => {
  const { answers, undecided } = decideEach(names, matches);
  return { answers: Object.fromEntries(answers), undecided };
};

test.each([
  ['model\\.layers', true],
  ['layers', false],
  ['(?i)MODEL', true],
  ['\\Amodel.*proj\\Z', true],
  ['(?P<m>m)odel.*(?P=m)lp', true],
  ['model.layers.\\d{,2}\\.', true],
  ['^(?!.*lm_head).*', true],
  ['models?\\.', true],
  ['modelx{0}\\.', true],
  ['visual|model', true],
  ['', true],
])('the Python pattern %s gives %s', (pattern, matches) => {
  expect(decided(pythonPattern(pattern))).toEqual({ answers: { [NAME]: matches } });
});

// What re.compile does with each, in Python 3.12.
test.each(['*.mlp.gate', 'a**', '(a', 'a)(b', '[a', '[z-a]', 'a\\', '\\p{L}', '\\e', '(|*)', 'a{2,1}', '?a'])(
  'Python refuses %s',
  (pattern) => expect(pythonRefuses(pattern)).toBe(true),
);

test.each(['.*+', '(?>.)', '(?x) .', '(?#\\q).', '[]()]', '(?i:.)', '(?<=a)*', '\\N{DASH SIGN}'])(
  '%s, which only Python may read, is neither refused nor guessed at',
  (pattern) => {
    expect(pythonRefuses(pattern)).toBe(false);
    expect(decided(pythonPattern(pattern))).toEqual({ answers: {}, undecided: expect.stringContaining(pattern) });
  },
);

test('a pattern that V8 cannot compile is undecided', () => {
  expect(decided(pythonPattern('(?:a|b)?x'.repeat(100_000))).undecided).toContain('too large');
});

test('an endless pattern leaves undecided only the names that it alone could match', () => {
  const matches = anyOf([pythonPattern(`model\\.${ENDLESS}`), pythonPattern('.*up_proj')]);
  const [attention, tower] = ['model.layers.12.self_attn.q_proj', 'visual.blocks.12.attn.qkv'];
  expect(decided(matches, [NAME, attention, tower])).toEqual({
    answers: { [NAME]: true, [tower]: false },
    undecided: `the pattern model\\.${ENDLESS} takes too long to match`,
  });
});

test('time that passes outside a pattern decides nothing', () => {
  const matches = pythonPattern('model');
  const stalled = (name) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250);
    return matches(name);
  };
  expect(decided(stalled)).toEqual({ answers: { [NAME]: true } });
});
