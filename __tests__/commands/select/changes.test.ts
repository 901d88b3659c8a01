import { createHash } from 'node:crypto';
import { readFileSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { INDEX, llama, pointerText, writeCheckpoint } from '../../../scripts/checkpoints.js';
import { main } from '../../../src/cli/main.js';
import { lint } from '../../../src/index.js';
import { editJson, editText, remove, scratch, write } from '../../support/files.js';
import { byFolder, committed, link, linted, repositoryWith, SHARD } from '../../support/repository.js';
import { commit, git } from '../../support/run.js';

const touch = (root, path) => editText(root, path, (text) => `${text}\n`);
const LOST = { a: ['missing-shard'] };

describe.each([[{}], [{ staged: true }], [{ rev: 'HEAD' }]])('--base with %j', (mode) => {
  test.each([
    ['a deleted shard', (root) => remove(root, `a/${SHARD}`), LOST],
    ['a shard that moved away', (root) => renameSync(join(root, 'a', SHARD), join(root, 'spare.safetensors')), LOST],
    ['a deleted index', (root) => remove(root, `a/${INDEX}`), { a: ['missing-index'] }],
    ['an edited config', (root) => touch(root, 'a/config.json'), { a: [] }],
    ['a renamed folder', (root) => renameSync(join(root, 'a'), join(root, 'c')), { c: [] }],
    ['new settings', (root) => write(root, '.shard-lint.json', {}), { a: [], b: [] }],
    ['other files', (root) => write(write(root, 'a/README.md', ''), 'a/training_args.bin', ''), {}],
    ['a hidden folder', (root) => writeCheckpoint(join(root, '.old'), llama(), { pointers: true }), {}],
  ])('%s', async (_, change, expected) => {
    const root = committed();
    change(root);
    expect(await linted(committed(root), { ...mode, base: 'HEAD~' })).toEqual(expected);
  });
});

test('on disk, uncommitted and untracked files count, and a new timestamp does not', async () => {
  const root = remove(committed(), `a/${SHARD}`);
  writeCheckpoint(join(root, 'c'), llama());
  utimesSync(join(root, 'b', SHARD), 1, 1);
  expect(await linted(root, { base: 'HEAD' })).toEqual({ ...LOST, c: [] });
});

test('the content of an LFS pointer in its place is no change', async () => {
  const root = repositoryWith(['a'], { pointers: false });
  const bytes = readFileSync(join(root, 'a', SHARD));
  commit(write(root, `a/${SHARD}`, pointerText(createHash('sha256').update(bytes).digest('hex'), bytes.length)));
  expect(await linted(write(root, `a/${SHARD}`, bytes), { base: 'HEAD' })).toEqual({});
  expect(await linted(write(root, `a/${SHARD}`, bytes.fill(1, bytes.length - 2)), { base: 'HEAD' })).toEqual({ a: [] });
});

test.each(['couche é#/model.safetensors', 'model.part#.safetensors', 'part#.pt'])(
  'a shard called %s is known from the index',
  async (pattern) => {
    const nameOf = (number) => pattern.replace('#', number);
    const root = editText(repositoryWith(['a'], { nameOf }), `a/${INDEX}`, (text) => text.replaceAll('é', '\\u00e9'));
    expect(await linted(remove(committed(root), `a/${nameOf(2)}`), { base: 'HEAD' })).toEqual(LOST);
  },
);

test('a checkpoint changes with the target of its link', async () => {
  const root = repositoryWith();
  link(root, `a/${SHARD}`, `../b/${SHARD}`);
  expect(await linted(remove(committed(root), 'b'), { base: 'HEAD' })).toEqual(LOST);
});

test('a checkpoint changes with the DVC entry of its folder', async () => {
  const root = write(remove(repositoryWith(), `a/${SHARD}`), 'a.dvc', 'outs:\n- md5: 00.dir\n  path: a\n');
  expect(await linted(remove(committed(root), 'a.dvc'), { base: 'HEAD' })).toEqual(LOST);
});

test('changes count from the merge base', async () => {
  const root = committed();
  commit(touch(root, 'b/config.json'));
  git(root, 'checkout', '-b', 'topic', 'HEAD~');
  expect(await linted(committed(touch(root, 'a/config.json')), { base: 'main' })).toEqual({ a: [] });
});

test('a removed checkpoint is a note', async () => {
  const cwd = committed(remove(committed(), 'a'));
  for (const paths of [[], ['a'], [`a/${INDEX}`]]) {
    const report = await lint({ cwd, paths, base: 'HEAD~', rev: 'HEAD' });
    expect(report).toMatchObject({ checkpoints: [], removed: [`a/${INDEX}`], notes: [`a/${INDEX} was removed.`] });
  }
});

test('a path finds its changes however it is spelt', async () => {
  const root = repositoryWith();
  link(root, 'latest', 'a');
  remove(committed(root), `a/${SHARD}`);
  const from = async (folder, path) => Object.values(await linted(join(root, folder), { base: 'HEAD', paths: [path] }));
  for (const [folder, path] of [
    ['a', '.'],
    ['a', '..'],
    ['b', '../a'],
    ['.', 'latest'],
    ['.', `latest/${INDEX}`],
    ['.', join(root, 'a')],
  ])
    expect([path, await from(folder, path)]).toEqual([path, [['missing-shard']]]);
  expect(await from('.', 'b')).toEqual([]);
});

test('a named path that git knows nothing of is linted, and a wrong one is refused', async () => {
  const root = committed(write(write(repositoryWith(), '.gitignore', 'a\n'), 'docs/a.md', ''));
  const outside = writeCheckpoint(scratch(), llama());
  expect(Object.keys(await linted(root, { base: 'HEAD', paths: ['a', outside] }))).toHaveLength(2);
  await expect(lint({ cwd: root, base: 'HEAD', paths: ['docs'] })).rejects.toThrow('no checkpoint under docs');
  await expect(lint({ cwd: root, base: 'HEAD', paths: ['typo'] })).rejects.toThrow('typo does not exist');
});

test.each([
  ['--depth=1', { ...LOST, b: [] }],
  ['--filter=blob:none', LOST],
  ['--filter=tree:0', { ...LOST, b: [] }],
])('a clone made with %s lacks the base, says so and still lints', async (flag, expected) => {
  const [origin, cwd] = [committed(touch(repositoryWith(), 'a/config.json')), scratch()];
  commit(touch(remove(origin, `a/${SHARD}`), 'a/config.json'));
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  git(cwd, 'clone', flag, `file://${origin}`, '.');
  const report = await lint({ cwd, base: 'HEAD~', onlyNew: true });
  expect(byFolder(report)).toEqual(expected);
  expect(report).toMatchObject({ notes: [expect.stringContaining('nothing was compared')], summary: { failed: true } });
});

test('--only-new fails on new findings alone', async () => {
  const root = touch(committed(remove(repositoryWith(), `a/${SHARD}`)), 'a/config.json');
  const statusOf = async (...args) => (await main(args, root)).status;
  expect([await statusOf('--base=HEAD'), await statusOf('--base=HEAD', '--only-new')]).toEqual([1, 0]);
  editJson(root, 'a/config.json', (config) => Object.assign(config, { num_hidden_layers: 5 }));
  expect([await statusOf('--base=HEAD', '--only-new'), await statusOf('--only-new')]).toEqual([1, 2]);
});

test('a moved checkpoint keeps its old findings', async () => {
  const cwd = committed(remove(repositoryWith(), `a/${SHARD}`));
  git(cwd, 'mv', 'a', 'c');
  expect(await lint({ cwd, base: 'HEAD', onlyNew: true })).toMatchObject({
    checkpoints: [{ findings: [{ new: false }], change: { changes: [] } }],
    removed: [],
    notes: [`a/${INDEX} moved to c/${INDEX}.`],
    summary: { failed: false },
  });
});

test.each([
  ['config.json', 'invalid-config'],
  ['model.safetensors', 'missing-shard'],
])('a single file is still judged when %s goes', async (name, rule) => {
  const root = committed(remove(repositoryWith(['a'], { shards: 1, nameOf: () => 'model.safetensors' }), `a/${INDEX}`));
  git(root, 'rm', `a/${name}`);
  expect(await linted(root, { base: 'HEAD' })).toEqual({ a: [rule] });
  expect(await main(['hook'], root)).toMatchObject({ status: 1, stdout: expect.stringContaining(`error[${rule}]`) });
});

test('--all lints the unchanged checkpoints too, and compares only the others', async () => {
  const root = touch(remove(committed(repositoryWith(['a', 'b', 'c'])), 'c'), 'a/config.json');
  const { checkpoints, removed } = JSON.parse((await main(['--base=HEAD', '--all', '--format=json'], root)).stdout);
  expect([checkpoints.map(({ change }) => change !== undefined), removed]).toEqual([[true, false], [`c/${INDEX}`]]);
});

test('pointers in the base do not make a deleted shard old under --require weights', async () => {
  const cwd = remove(committed(), `a/${SHARD}`);
  expect((await lint({ cwd, base: 'HEAD', require: 'weights', onlyNew: true })).summary.failed).toBe(true);
});

test('a base whose index cannot be read is a stated skip', async () => {
  const cwd = committed(write(repositoryWith(['a']), `a/${INDEX}`, pointerText('0'.repeat(64), 4000)));
  writeCheckpoint(join(cwd, 'a'), llama(), { pointers: true });
  expect((await main(['--base=HEAD'], cwd)).stdout).toContain('not compared: tensors: the base has no');
});

test('an absolute path may reach the repository through a symlink', async () => {
  const [root, outside] = [committed(), scratch()];
  link(outside, 'alias', root);
  expect(await linted(root, { staged: true, paths: [join(outside, 'alias/a')] })).toEqual({ a: [] });
});

describe('a change outside a sparse checkout', () => {
  function sparseClone(change, ...flags) {
    const [origin, cwd] = [committed(), scratch()];
    change(origin);
    git(committed(origin), 'config', 'uploadpack.allowFilter', 'true');
    git(cwd, 'clone', '--sparse', ...flags, `file://${origin}`, '.');
    return cwd;
  }

  test.each([
    ['an edit', (root) => touch(root, 'a/config.json')],
    ['a lost shard', (root) => remove(root, `a/${SHARD}`)],
  ])('is exit 2 in a partial clone: %s', async (_, change) => {
    expect(await main(['--base=HEAD~'], sparseClone(change, '--filter=blob:none'))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('the change to a lies outside the sparse checkout'),
    });
  });

  test.each([
    ['a new model', (root) => writeCheckpoint(join(root, 'c'), llama(), { pointers: true }), [], 'pass --rev HEAD'],
    ['a removed one', (root) => remove(root, 'a'), ['--filter=blob:none'], 'cannot be read'],
  ])('is never "no change": %s', async (_, change, flags, note) => {
    const { stdout } = await main(['--base=HEAD~'], sparseClone(change, ...flags));
    expect(stdout).toContain(note);
    expect(stdout).not.toContain('No checkpoint changed');
  });
});

test('a folder given as the base points to diff', async () => {
  const advice = expect.stringContaining('run `shard-lint diff a b`');
  const root = committed();
  expect(await main(['b', '--base=a'], root)).toMatchObject({ status: 0, stdout: advice });
  expect(await main(['b', '--base=a'], remove(root, '.git'))).toMatchObject({ status: 2, stderr: advice });
});
