import { appendFileSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX } from '../../../scripts/checkpoints.js';
import { main } from '../../../src/cli/main.js';
import { editText, scratch, write } from '../../support/files.js';
import { committed, repositoryWith, script } from '../../support/repository.js';
import { cli, commit, git } from '../../support/run.js';

const MODES = [
  [],
  ['--staged'],
  ['--rev=HEAD'],
  ['--base=HEAD~'],
  ['--base=HEAD~', '--staged'],
  ['--base=HEAD~', '--rev=HEAD'],
  ['hook', `a/${INDEX}`],
  ['inspect', 'a', '--rev=HEAD'],
  ['diff', 'a', 'b', '--staged'],
];

const touchConfig = (root) => editText(root, 'a/config.json', (text) => `${text}\n`);

/** Sets each key to a command that leaves a marker file, and returns the folder of the markers. */
function plant(root, keys) {
  const [bin, markers] = [scratch(), scratch()];
  for (const key of keys) git(root, 'config', key, script(bin, key, `touch '${markers}/${key}'; exit 1`));
  return markers;
}

async function statusesOf(root) {
  const statuses = [];
  for (const args of MODES) statuses.push((await main(args, root)).status);
  return statuses;
}

/** Makes git compare contents: no file is older than the index. */
const makeRacy = (root) => utimesSync(join(root, '.git/index'), 1, 1);

test("no command from the repository's config runs, and the git index is not written", async () => {
  const root = committed(touchConfig(committed()));
  write(root, '.git/info/attributes', '*.json filter=one diff=one\n*.safetensors filter=a=b.c\n');
  const markers = plant(root, [
    ...['core.fsmonitor', 'core.pager', 'pager.diff', 'credential.helper', 'hook.one.command'],
    ...['filter.one.clean', 'filter.one.smudge', 'filter.a=b.c.process'],
    ...['diff.external', 'diff.one.textconv', 'diff.one.command'],
  ]);
  git(root, 'config', 'filter.one.required', 'true');
  git(root, 'config', 'hook.one.event', 'post-index-change');
  script(root, '.git/hooks/post-index-change', `touch '${markers}/hook'`);
  utimesSync(join(root, 'b', INDEX), 2, 2);
  makeRacy(touchConfig(root));
  const index = readFileSync(join(root, '.git/index'));
  expect(await statusesOf(root)).toEqual(MODES.map(() => 0));
  expect(readdirSync(markers)).toEqual([]);
  expect(readFileSync(join(root, '.git/index'))).toEqual(index);
  // Plain git does run them.
  expect(() => git(root, 'diff')).toThrow();
  expect(readdirSync(markers)).toContain('core.fsmonitor');
});

test('nor does a filter whose name is not UTF-8', async () => {
  const [root, markers] = [committed(), scratch()];
  appendFileSync(join(root, '.git/config'), `[filter "\xff"]\nclean = touch '${markers}/ran'\n`, 'latin1');
  makeRacy(write(root, '.git/info/attributes', Buffer.from('* filter=\xff\n', 'latin1')));
  expect(await main(['--base=HEAD'], root)).toMatchObject({ status: 0, stdout: expect.stringContaining('UTF-8') });
  expect(readdirSync(markers)).toEqual([]);
});

test("nor does one from a submodule's config", async () => {
  const root = committed();
  git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', committed(), 'sub');
  commit(root);
  write(root, '.git/modules/sub/info/attributes', '* filter=one\n');
  const markers = plant(touchConfig(join(root, 'sub')), ['core.fsmonitor', 'filter.one.clean']);
  expect(await statusesOf(root)).toEqual(MODES.map(() => 0));
  expect(readdirSync(markers)).toEqual([]);
});

test.each([
  ['remote.origin.uploadpack', undefined],
  ['core.sshCommand', 'ssh://127.0.0.1:1/model'],
])('a partial clone does not fetch through %s', async (key, url) => {
  const [origin, root] = [committed(touchConfig(committed(touchConfig(repositoryWith())))), scratch()];
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  git(root, 'clone', '--filter=blob:none', `file://${origin}`, '.');
  if (url) git(root, 'remote', 'set-url', 'origin', url);
  const markers = plant(root, [key]);
  expect(await statusesOf(root)).toEqual(MODES.map(() => 0));
  expect((await main(['--rev=HEAD~'], root)).status).toBe(2);
  expect(readdirSync(markers)).toEqual([]);
  expect(() => git(root, 'show', 'HEAD~:a/config.json')).toThrow();
  expect(readdirSync(markers)).toEqual([key]);
});

test('a git that lies in the repository never runs', async () => {
  const [root, markers] = [committed(), scratch()];
  script(root, 'git', `touch '${markers}/ran'`);
  for (const relative of ['.', '']) {
    const PATH = relative + delimiter + process.env.PATH;
    expect(await cli(root, ['--staged'], { PATH })).toMatchObject({ stdout: expect.stringContaining('2 checkpoints') });
  }
  expect((await cli(root, ['--staged'], { PATH: '.' })).stderr).toContain('git is needed');
  expect(readdirSync(markers)).toEqual([]);
});

test("another user's repository is exit 2 in git's words, and never no change", async () => {
  const root = committed(touchConfig(committed()));
  for (const args of MODES.slice(1)) {
    const result = await cli(root, args, { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' });
    expect([args, result]).toEqual([args, { status: 2, stdout: '', stderr: expect.stringContaining('ownership') }]);
  }
});
