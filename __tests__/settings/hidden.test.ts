import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { remove, scratch, write } from '../support/files.js';
import { committed, link, repositoryWith, SHARD } from '../support/repository.js';
import { cli, git } from '../support/run.js';

const SETTINGS = '.shard-lint.json';
const breaking = (settings, root = committed()) => write(remove(root, `a/${SHARD}`), SETTINGS, settings);

test.each([
  [{ exclude: ['a'] }, true],
  [{ ignore: [{ path: 'a', reason: 'later' }] }, false],
  [{ rules: { 'missing-shard': 'off' } }, false],
  [{ rules: { 'missing-shard': 'warning' } }, false],
  [{ overrides: [{ path: 'a', require: 'index' }] }, false],
])('%j is honoured, and the report says what it hid', async (settings, excluded) => {
  const root = breaking(settings);
  const { summary, hidden } = await lint({ cwd: root, base: 'HEAD' });
  expect(summary.failed).toBe(false);
  expect(hidden).toMatchObject([{ path: `a/${INDEX}`, excluded, findings: [{ rule: 'missing-shard' }] }]);
  const { stdout } = await cli(root, ['--base', 'HEAD', '--format', 'markdown']);
  expect(stdout).toMatch(/^### ⚠️.*hides 1 finding.*missing-shard/s);
});

test('a failOn that lets the run pass is named', async () => {
  const { notes } = await lint({ cwd: breaking({ failOn: 'never' }), base: 'HEAD' });
  expect(notes).toEqual([`The change to ${SETTINGS} sets failOn to never, without which this run fails.`]);
});

test('what the base already hid is not laid to the change', async () => {
  const root = committed(breaking({ exclude: ['a'] }));
  const { hidden, notes } = await lint({ cwd: write(root, SETTINGS, { exclude: ['a', 'b'] }), base: 'HEAD' });
  expect(hidden).toEqual([{ path: `b/${INDEX}`, excluded: true, findings: [] }]);
  expect(notes[0]).toBe(`The change to ${SETTINGS} excludes b/${INDEX}.`);
});

test('settings that hide nothing add nothing', async () => {
  const report = await lint({ cwd: breaking({ failOn: 'warning' }), base: 'HEAD' });
  expect([report.hidden, report.notes]).toEqual([undefined, []]);
});

test.each([
  ['a later', () => committed(repositoryWith(['a']))],
  ['the first', () => repositoryWith(['a'])],
])('the hook says so in %s commit, even when quiet and with nothing left to lint', async (_, start) => {
  const root = breaking({ exclude: ['a'] }, start());
  git(root, 'add', '--all');
  expect(await cli(root, ['hook', '--quiet'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`excludes a/${INDEX}, which hides 1 finding`),
  });
});

test('each --target is checked', async () => {
  const { status, stderr } = await cli(committed(), ['--target', 'nonsense', '--target', 'transformers@4']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('nonsense')]);
});

test.each(['invalid-config', 'invalid-shard'])('on linked files, turning off %s hides no other rule', async (rule) => {
  const root = committed();
  const outside = write(scratch(), 'text', 'not JSON');
  for (const name of ['config.json', SHARD]) {
    rmSync(join(root, 'a', name), { force: true });
    link(root, `a/${name}`, join(outside, 'text'));
  }
  write(root, SETTINGS, { rules: { [rule]: 'off' } });
  const { hidden } = await lint({ cwd: root, base: 'HEAD' });
  expect(hidden).toMatchObject([{ findings: [{ rule }] }]);
});
