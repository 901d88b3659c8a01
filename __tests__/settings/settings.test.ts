import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, shardName, without, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { remove, scratch, write } from '../support/files.js';
import { findings, initRepository, verdicts } from '../support/run.js';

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
  [{ require: 'all' }, 'require must be one of: index, pointers, weights'],
  [{ rules: { 'missing-shards': 'off' } }, ':3:5: unknown rule "missing-shards"'],
  [{ ignore: [{ rule: 'missing-shard', path: 'a' }] }, 'reason'],
  [{ ignore: [{ reason: 'everything' }] }, 'needs a reason, and a rule, a path or a tensor'],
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
  expect((await lint({ cwd: repository({ exclude: ['a', 'b'] }) })).notes.join()).toContain('the settings exclude');
});

test.each([{ require: 'weight' }, { failOn: 'errors' }, { lfs: 'all' }, { paths: 'a' }])(
  'the library refuses %j',
  (options) => expect(lint({ cwd: repository({}), ...options })).rejects.toThrow('must be'),
);
