import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { newestRelease, probedReleases } from '../../src/data/releases.js';
import { breaksSomeUses, defineCheck, fails, loadsWrong, POLICY } from '../../src/engine/check.js';
import { answersOf, rangesOf } from '../../src/engine/load-ranges.js';
import { openMain } from '../../src/facts/context.js';
import { openFolder } from '../../src/facts/model-folder.js';
import { rangesText } from '../../src/report/load-ranges.js';
import { unsupportedByTarget } from '../../src/rules/config/rules.js';
import { openDisk } from '../../src/sources/disk.js';
import { lintedTree } from '../../src/sources/linted-tree.js';
import { saved, scratch } from '../support/files.js';
import { writeAdapter } from '../support/parts.js';

// The problems are made up, so that these tests hold whatever the rules learn.

const NEWEST = newestRelease('transformers');
const failing = (since, before) => fails('transformers', { since, before, does: 'gives up' });
const wrong = (since, before) => loadsWrong('transformers', { since, before });
const problem = (message, impacts, fields = {}) => ({ subject: message, message, help: 'fix it', impacts, ...fields });

async function rangesWith(problems, { cwd = saved(llama()), loader = 'transformers', ...config } = {}) {
  const context = await openMain(await openFolder(openDisk(cwd, lintedTree(cwd, {}), {}), '.'));
  let runs = 0;
  function run() {
    runs++;
    return problems;
  }
  const check = defineCheck({ rule: unsupportedByTarget, what: 'it', impacts: [fails('any')], run });
  const { answers } = await answersOf({ context }, loader, { checks: () => [check], ...config });
  expect(runs).toBe(1);
  expect(answers.map(({ version }) => version)).toEqual(probedReleases(loader));
  return rangesOf(answers);
}

const linesWith = async (problems, options = {}) =>
  (await rangesWith(problems, options)).map(({ from, to, status, causes }) =>
    [`${from}-${to}`, status, ...causes.map(({ message }) => message)].join(' '),
  );

const textWith = async (problems) => {
  const loaders = [{ loader: 'transformers', with: [], ranges: await rangesWith(problems) }];
  return rangesText([{ path: 'm', parts: [], skipped: [], loaders }]).split('\n\n')[0];
};

test('neighbours merge, and the gravest cause comes first', async () => {
  const problems = [problem('rope', [wrong(undefined, '5.0')]), problem('merges', [failing(undefined, '4.45')])];
  expect(await linesWith(problems)).toEqual([
    '4.40-4.44 fails merges rope',
    '4.45-4.57 wrong rope',
    `5.0-${NEWEST} loads`,
  ]);
  expect(await textWith(problems)).toBe(
    [
      'm',
      '  transformers  4.40 to 4.44  fails  merges',
      '                4.45 to 4.57  wrong  rope',
      `                5.0 to ${NEWEST}   loads`,
    ].join('\n'),
  );
});

test('a failure can end and begin again, with another effect', async () => {
  expect(await linesWith([problem('a', [failing('4.42', '4.43'), wrong('5.3')])])).toEqual([
    '4.40-4.41 loads',
    '4.42-4.42 fails a',
    '4.43-5.2 loads',
    `5.3-${NEWEST} wrong a`,
  ]);
});

test('a shorter cause does not split a range, and keeps its own releases', async () => {
  const problems = [problem('short', [failing('4.42', '4.44')]), problem('long', [failing(undefined, '4.50')])];
  const [range] = await rangesWith(problems);
  expect(range.causes.map(({ message, from, to }) => [message, from, to])).toEqual([
    ['long', '4.40', '4.49'],
    ['short', '4.42', '4.43'],
  ]);
  expect(await textWith(problems)).toMatch(/4\.40 to 4\.49 +fails +long\n +also in 4\.42 to 4\.43: short\n/);
});

test('the text counts the causes that it leaves out', async () => {
  const text = await textWith([...'abcdef'].map((name) => problem(name, [failing()])));
  expect(text).toMatch(/fails +a\n +also: b\n +also: c\n +and 3 more causes/);
});

test('a cause hides what it explains only in its own releases', async () => {
  const type = problem('type', [failing(undefined, '4.51')], { explains: [{ about: 'target' }] });
  const field = problem('field', [failing(undefined, '5.0')], { stage: 'values', about: 'target' });
  expect((await linesWith([type, field])).slice(0, 2)).toEqual(['4.40-4.50 fails type', '4.51-4.57 fails field']);
});

test.each([
  ['damage', [problem('a', [fails('any')])], {}, 'fails a'],
  ['what is unproven', [problem('a', [failing()], { unproven: true })], {}, 'unknown a'],
  ['what is ignored', [problem('a', [failing()])], { isIgnored: () => true }, 'unknown a'],
  ['what is not learnt', [{ unread: 'new', isUnlearnt: true }], {}, 'unknown the model could not be checked in full'],
  ['a policy', [problem('a', [POLICY, breaksSomeUses('transformers')])], {}, 'loads'],
  ['an unconfirmed problem', [problem('a', [failing()], { isTentative: true })], {}, 'loads'],
  ['another loader', [problem('a', [fails('diffusers')])], {}, 'loads'],
])('%s gives one range', async (_, problems, options, expected) => {
  expect(await linesWith(problems, options)).toEqual([`4.40-${NEWEST} ${expected}`]);
});

test('one library varies while the other stays at its newest', async () => {
  const cwd = writeAdapter(scratch());
  const statuses = async (loader, impact) =>
    (await rangesWith([problem('a', [impact])], { cwd, loader })).map(({ status }) => status);
  expect(await statuses('transformers', failing(undefined, '4.52'))).toEqual(['fails', 'loads']);
  expect(await statuses('peft', failing(undefined, '4.52'))).toEqual(['loads']);
  expect(await statuses('peft', failing(NEWEST))).toEqual(['fails']);
  expect(await statuses('transformers', fails('peft', { before: newestRelease('peft') }))).toEqual(['loads']);
  expect(await statuses('transformers', fails('peft'))).toEqual(['fails']);
});
