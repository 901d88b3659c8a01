import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName, without, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { remove, scratch, write } from '../support/files.js';
import { POINTER } from '../support/pointers.js';
import { cli, findings, initRepository, verdicts } from '../support/run.js';

const SETTINGS = '.shard-lint.json';
const HOLED = 'error inconsistent-layers';
const EMPTY = 'error missing-shard';

/** A repository with `a/holed`, which lacks up_proj in layers 1 and 2, and `b/empty`, which has no shard. */
function repository(settings) {
  const root = initRepository(scratch());
  writeCheckpoint(join(root, 'a/holed'), without(llama(), /[12]\.mlp\.up_proj/));
  remove(writeCheckpoint(join(root, 'b/empty'), llama(), { shards: 1 }), shardName(1, 1));
  return write(root, SETTINGS, settings);
}

const ignoring = (...entries) => ({ ignore: entries.map((entry) => ({ reason: 'known', ...entry })) });

test.each([
  [{}, [HOLED, EMPTY]],
  [`\ufeff${JSON.stringify({ exclude: ['a'] })}\r\n`, [EMPTY]],
  [{ rules: { 'inconsistent-layers': 'warning', 'missing-shard': 'off' } }, ['warning inconsistent-layers']],
  [{ require: 'index' }, [HOLED]],
  [{ overrides: [{ path: 'b/**', require: 'index' }] }, [HOLED]],
  [
    {
      require: 'index',
      overrides: [
        { path: '**', require: 'index' },
        { path: 'b/empty', require: 'pointers' },
      ],
    },
    [HOLED, EMPTY],
  ],
  [
    { overrides: [{ path: 'b', rules: { 'missing-shard': 'warning', 'inconsistent-layers': 'off' } }] },
    [HOLED, 'warning missing-shard'],
  ],
  [
    {
      rules: { 'inconsistent-layers': 'off', 'missing-shard': 'warning' },
      overrides: [
        { path: '**', rules: { 'inconsistent-layers': 'warning' } },
        { path: 'a', rules: { 'inconsistent-layers': 'error' } },
      ],
    },
    [HOLED, 'warning missing-shard'],
  ],
  [
    {
      overrides: [
        { path: 'b', require: 'index' },
        { path: 'b', rules: {} },
      ],
    },
    [HOLED],
  ],
  [{ exclude: ['b', 'b/empty', 'b/**', 'hf://org/**'] }, [HOLED]],
  [{ exclude: ['typo'] }, [HOLED, EMPTY, 'warning unused-ignore']],
  [{ exclude: ['./b/'] }, [HOLED]],
  [{ exclude: ['**/holed'] }, [EMPTY]],
  [ignoring({ rule: 'missing-shard' }), [HOLED]],
  [ignoring({ path: 'a' }), [EMPTY]],
  [ignoring({ tensor: '*.up_proj.*' }), [EMPTY]],
  [
    ignoring({ tensor: '*.{0..9999}.mlp.up_proj' }, { tensor: 'x.{0..9999}.{0..9999}' }),
    [EMPTY, 'warning unused-ignore'],
  ],
  [ignoring({ tensor: '!(*.weight)' }), [HOLED, EMPTY, 'warning unused-ignore']],
  [ignoring({ tensor: 'model.layers.{1..12}.mlp.up_proj.weight' }), [EMPTY]],
  [ignoring({ tensor: 'model.layers.{1,2..3,7}.mlp.up_proj' }), [EMPTY]],
  [ignoring({ rule: 'inconsistent-layers', tensor: 'model.layers.1.*' }), [HOLED, EMPTY]],
  [ignoring({ path: 'a', tensor: 'model.layers.1.*' }, { path: 'a', tensor: 'model.layers.2.*' }), [EMPTY]],
  [ignoring({ rule: 'missing-shard', path: 'a' }), [HOLED, EMPTY, 'warning unused-ignore']],
  [ignoring({ rule: 'team/not-loaded' }), [HOLED, EMPTY]],
])('%j', async (settings, expected) => {
  expect(await verdicts(repository(settings))).toEqual(expected);
});

test('globs start at the repository root, wherever the command runs', async () => {
  expect(await verdicts(join(repository(ignoring({ path: 'a/holed' })), 'a'))).toEqual([]);
});

test('an unused ignore is reported at its entry, and only in a full run', async () => {
  const cwd = repository(ignoring({ rule: 'invalid-index' }));
  expect((await findings(cwd)).at(-1)).toMatchObject({ rule: 'unused-ignore', file: SETTINGS, line: 4 });
  expect(await verdicts(cwd, { paths: ['a'] })).toEqual([HOLED]);
});

test('flags beat the settings, and --settings replaces them', async () => {
  const cwd = write(repository({ require: 'index' }), 'other.json', { exclude: ['a'] });
  expect(await verdicts(cwd, { require: 'pointers' })).toEqual([HOLED, EMPTY]);
  expect(await verdicts(cwd, { settings: 'other.json' })).toEqual([EMPTY]);
  await expect(lint({ cwd, settings: 'absent.json' })).rejects.toThrow('absent.json does not exist');
});

test.each([
  [{ exlude: [] }, ':2:3: unknown setting "exlude"'],
  [{ plugins: ['x.js'] }, 'plugins are named only by'],
  [{ overrides: [{ path: 'a' }] }, 'needs a path, and require, rules or target'],
  [{ overrides: [{ path: 'a', rules: { nope: 'off' } }] }, ':6:9: unknown rule "nope"'],
  [{ failOn: 'errors' }, 'failOn must be one of'],
  [{ require: 'all' }, 'require must be one of: index, pointers, headers, weights'],
  [{ rules: { 'missing-shards': 'off' } }, ':3:5: unknown rule "missing-shards"'],
  [{ ignore: [{ rule: 'missing-shard', path: 'a' }] }, 'reason'],
  [{ ignore: [{ reason: 'everything' }] }, 'needs a reason, and a rule, a path, a subject or a tensor'],
  [ignoring({ rule: 'missing-shard', reason: ' ' }), 'must not be blank'],
  ['{"exclude": [],}', ':1:15: the file has a trailing comma'],
  ['{"require": "index", "require": "weights"}', 'duplicate key "require"'],
  ['[]', 'the file must be an object'],
])('refuses %j', async (settings, message) => {
  await expect(lint({ cwd: repository(settings) })).rejects.toMatchObject({
    name: 'CannotRun',
    message: expect.stringContaining(message),
  });
});

test('a glob for the tensors of a layer covers the loss of that layer', async () => {
  const root = writeCheckpoint(scratch(), without(llama(), /layers\.1\./));
  expect(await verdicts(write(root, SETTINGS, ignoring({ tensor: 'model.layers.1.*' })))).toEqual([]);
});

test('a run in which all is excluded says so', async () => {
  expect((await lint({ cwd: repository({ exclude: ['a', 'b'] }) })).notes.join()).toContain('that are excluded');
});

test.each([{ require: 'weight' }, { failOn: 'errors' }, { lfs: 'all' }, { paths: 'a' }])(
  'the library refuses %j',
  (options) => expect(lint({ cwd: repository({}), ...options })).rejects.toThrow('must be'),
);

test('an unused exclude is reported at its entry', async () => {
  expect((await findings(repository({ exclude: ['a', 'typo'] }))).at(-1)).toMatchObject({
    message: expect.stringContaining('"typo"'),
    line: 4,
  });
});

test('failOn decides the exit status, and the flag beats it', async () => {
  const rules = { 'inconsistent-layers': 'warning', 'missing-shard': 'warning' };
  const statusOf = async (settings, ...args) => (await cli(repository(settings), args)).status;
  expect(await statusOf({ failOn: 'never' })).toBe(0);
  expect(await statusOf({ failOn: 'warning', rules })).toBe(1);
  expect(await statusOf({ failOn: 'warning', rules }, '--fail-on=error')).toBe(0);
});

test('--exclude adds to the settings, from the working directory, and says when it matches nothing', async () => {
  const cwd = repository({ exclude: ['b'], ...ignoring({ path: 'a', rule: 'invalid-index' }) });
  for (const pattern of ['**/holed', './a/', join(cwd, 'a')])
    expect(await verdicts(cwd, { exclude: [pattern] })).toEqual([]);
  expect((await cli(join(cwd, 'a'), ['--exclude', 'hol*'])).status).toBe(0);
  expect(await cli(cwd, ['--exclude=typo'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('--exclude typo matches nothing'),
  });
  expect((await cli(cwd, ['--exclude='])).stderr).toContain('must not be blank');
});

test('--quiet drops the warnings that do not fail the run, and prints nothing on a pass', async () => {
  const cwd = repository({ rules: { 'inconsistent-layers': 'warning' } });
  expect(await verdicts(cwd, { quiet: true })).toEqual([EMPTY]);
  expect(await cli(cwd, ['a', '-q'])).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(await cli(cwd, ['a', '--quiet', '--fail-on=warning'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('warning[inconsistent-layers]'),
  });
  write(cwd, `a/holed/${INDEX}`, POINTER);
  expect((await cli(cwd, ['a', '-q'])).stdout).toContain('Not checked');
});
