// Which fixes are made, with a plugin whose problems each test chooses.
import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { editJson, read, saved, write } from '../support/files.js';
import { cli } from '../support/run.js';

const PLUGIN = `export default { id: 'my/rule', severity: 'warning', needs: ['config'], docs: { summary: 's', why: 'w' },
  *check({ config }) {
    for (const { when, safety = 'safe', edits } of config.value.problems)
      if (when in config.value) yield { subject: when, message: when, help: 'h', fix: { title: 'see to ' + when, safety, edits } };
  } };`;

const set = (key, value, file = 'config.json') => ({ op: 'set', file, key: [key], value });
const problem = (when, edits = [], safety = 'safe') => ({ when, safety, edits: [set(when, undefined), ...edits] });
const folderWith = (problems, fields = { a: 1 }) =>
  write(
    editJson(saved(llama()), 'config.json', (config) => Object.assign(config, { problems, ...fields })),
    'p.mjs',
    PLUGIN,
  );
const fix = (folder, ...flags) => cli(folder, ['fix', '.', '--write', '--plugin', 'p.mjs', ...flags]);
const configOf = (folder) => JSON.parse(read(folder, 'config.json'));

test('the lint marks and counts fixes, and an unsafe one waits for its flag', async () => {
  const folder = folderWith([problem('a'), problem('b', [], 'unsafe')], { a: 1, b: 1 });
  const lint = async (format) => (await cli(folder, ['--plugin', 'p.mjs', '--format', format])).stdout;
  const { checkpoints, summary } = JSON.parse(await lint('json'));
  expect(checkpoints[0].findings.map(({ fixable, fix, help }) => [fixable, fix.safety, /--unsafe/.test(help)])).toEqual(
    [
      [true, 'safe', false],
      [undefined, 'unsafe', true],
    ],
  );
  expect(summary.fixes).toEqual({ safe: 1, unsafe: 1 });
  for (const format of ['text', 'markdown'])
    expect(await lint(format)).toContain('1 has a safe fix, and 1 an unsafe one.');
  expect((await fix(folder)).stdout).toMatch(/With --unsafe .*\n.*see to b/);
  expect([configOf(folder).a, configOf(folder).b]).toEqual([undefined, 1]);
  await fix(folder, '--unsafe');
  expect(configOf(folder).b).toBeUndefined();
});

// biome-ignore format: one row a case
test.each([
  ['brings an error', [set('hidden_size', 32)], 'it would bring an error'],
  ['brings one that the settings silence', [set('hidden_size', 32)], 'it would bring an error', { rules: { 'shape-mismatch': 'off' } }],
  ['leaves its finding', [set('a', 1)], 'the finding would stay'],
  ['leaves the folder', [set('x', 1, '../x.json')], 'is outside'],
  ['writes a hidden file', [set('x', 1, '.git/config')], 'unusual path'],
  ['renames over a file', [{ op: 'rename', file: 'p.mjs', to: 'tokenizer_config.json' }], 'would replace tokenizer_config.json'],
  ['overwrites weights', [{ op: 'write', file: 'model-00001-of-00003.safetensors', content: '' }], 'holds weights'],
])('a fix that %s is dropped, and another is still made', async (_, edits, reason, settings = {}) => {
  const folder = write(folderWith([problem('a', edits), problem('b')], { a: 1, b: 1 }), '.shard-lint.json', settings);
  expect(await fix(folder)).toMatchObject({ status: 1, stdout: expect.stringContaining(reason) });
  expect(configOf(folder)).toMatchObject({ a: 1, hidden_size: llama().config.hidden_size });
  expect(configOf(folder).b).toBeUndefined();
});

test('an error that the next fix removes does not count', async () => {
  const { hidden_size } = llama().config;
  const folder = folderWith([
    problem('a', [set('hidden_size', 32), set('b', 1)]),
    problem('b', [set('hidden_size', hidden_size)]),
  ]);
  expect((await fix(folder)).stdout).toContain('Made 2 fixes');
});

test('fixes that undo each other come to an end, and write nothing', async () => {
  const folder = folderWith([problem('a', [set('b', 1)]), problem('b', [set('a', 1)])]);
  const before = read(folder, 'config.json');
  const { stdout } = await fix(folder);
  expect(stdout).toContain('another fix undoes it');
  expect(stdout).not.toMatch(/Wrote|Made/);
  expect(read(folder, 'config.json')).toBe(before);
});

test.each([[{ rules: { 'my/rule': 'off' } }], [{ ignore: [{ rule: 'my/rule', reason: 'meant' }] }]])(
  'what %j silences is not fixed',
  async (settings) => {
    const folder = write(folderWith([problem('a')]), '.shard-lint.json', settings);
    expect(await fix(folder)).toMatchObject({ status: 0, stdout: 'Nothing to change.\n' });
  },
);
