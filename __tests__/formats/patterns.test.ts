import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { anyOf, candidatesIn, decideEach, pythonPattern, pythonRefuses } from '../../src/formats/patterns.js';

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

const candidatesAmong = (patterns) => candidatesIn(patterns, ({ sources }) => sources);

test('no pattern that matches is left out of the candidates', () => {
  const signs = String.raw`a b A 1 é . \. .* a? b+ a{2} b{,2} [ab] [|(] \d \b \x61 (a|b1) (?:a\.)? (?!a) (?<=a) (a)\1 | ^ $ \(`;
  const joined = (parts) => fc.array(fc.constantFrom(...parts), { maxLength: 5 }).map((all) => all.join(''));
  const texts = fc.sample(joined(signs.split(' ')), { seed: 1, numRuns: 1500 });
  const patterns = texts.map((text, i) => Object.assign(pythonPattern(i % 5 ? text : `(?i)${text}`), { text }));
  const sound = patterns.filter((matches) => !decided(matches, ['']).undecided && !pythonRefuses(matches.text));
  const candidatesFor = candidatesAmong(sound);
  const isMatch = (name) => (matches) => {
    try {
      return matches(name);
    } catch {
      return false;
    }
  };
  for (const name of fc.sample(joined([...'aabA1.é(']), { seed: 1, numRuns: 200 })) {
    const matching = (some) => some.filter(isMatch(name)).map(({ text }) => text);
    expect([name, matching(candidatesFor(name))]).toEqual([name, matching(sound)]);
  }
});

test.each([
  (a, b) => `layers.${a}.experts.${b}.up`,
  (a, b) => `^model\\.layers\\.${a}\\..*\\.${b}\\.(up|down)`,
  (a, b) => `(?i)LAYERS.${a}.experts.${b}.up|visual.${a}`,
])('of a thousand patterns, a name is tried on the one that fits: %#', (textOf) => {
  const patterns = Array.from({ length: 1000 }, (_, i) => pythonPattern(textOf(i % 40, Math.floor(i / 40))));
  expect(candidatesAmong(patterns)('model.layers.7.experts.2.up')).toEqual([patterns[87]]);
});

test('a long list of patterns with no literal text is given up on, and says so', () => {
  const matches = anyOf(Array.from({ length: 2000 }, (_, i) => pythonPattern(`[xy]{${i + 1}}`)));
  const names = Array.from({ length: 1000 }, (_, i) => `model.${i}`);
  expect(decided(matches, names).undecided).toContain('limit on tries');
});
