import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { INDEX, llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { reportGitHub } from '../../src/report/annotations.js';
import { reportMarkdown } from '../../src/report/markdown.js';
import { reportText } from '../../src/report/text.js';
import { editJson, remove, saved, scratch, write } from '../support/files.js';
import { commandIn, reproduceLine, runPrinted } from '../support/printed.js';
import { checkpoint, finding, report } from '../support/reports.js';
import { committed, repositoryWith, SHARD } from '../support/repository.js';
import { cli, commit, git } from '../support/run.js';

const NAMES = ['.', 'my model', '-x', 'fix', "it's  $HOME", 'a`b\tc', '--format'];

function withUnlistedTensor(name) {
  const root = scratch();
  writeCheckpoint(join(root, name), llama());
  return editJson(root, `${name}/${INDEX}`, (index) => delete index.weight_map['lm_head.weight']);
}

describe.each(NAMES)('for a model in %j', (name) => {
  test.each(['text', 'markdown', 'github'])('the fix command in %s mends it', async (format) => {
    const root = withUnlistedTensor(name);
    const { stdout } = await cli(root, ['--format', format]);
    const fixed = await runPrinted(root, commandIn(stdout, 'shard-lint fix'));
    expect(await runPrinted(root, commandIn(fixed.stdout, 'shard-lint '))).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^1 checkpoint passed/m),
    });
  });

  test('the Reproduce line gives the same report', async () => {
    const root = withUnlistedTensor(name);
    const args = ['--exclude=-z*', '--fail-on=never', '--', name];
    const { stdout } = await cli(root, ['--format', 'markdown', ...args]);
    expect(await runPrinted(root, reproduceLine(stdout))).toEqual(await cli(root, ['--fail-on=never', ...args]));
  });
});

test('the fix command writes an index that is missing', async () => {
  const root = remove(saved(llama()), INDEX);
  await runPrinted(root, commandIn((await cli(root)).stdout, 'shard-lint fix'));
  expect((await cli(root)).status).toBe(0);
});

test('a plugin’s rule is explained with its plugin', async () => {
  const rule = `{ id: 'team/own', severity: 'error', needs: [], docs: { summary: 'Ours.', why: 'Because.' },
    *check() { yield { message: 'a', help: 'b' }; } }`;
  const root = committed(write(repositoryWith(['a']), '-my rules.mjs', `export default ${rule};`));
  const flag = '--plugin=-my rules.mjs';
  const { rules } = JSON.parse((await cli(root, [flag, '--format=sarif'])).stdout).runs[0].tool.driver;
  for (const text of [
    (await cli(root, [flag])).stdout,
    (await cli(root, ['hook', flag, 'a/config.json'])).stdout,
    rules.at(-1).help.text,
  ]) {
    const explained = await runPrinted(root, /shard-lint explain.*/.exec(text)[0]);
    expect(explained).toMatchObject({ status: 0, stdout: expect.stringContaining('Because.') });
  }
});

test.each(['my model', '-x'])('the git command stages what %j lacks, ignored or not', async (name) => {
  const root = write(repositoryWith([name]), '.gitignore', SHARD);
  git(root, 'add', '--all');
  runPrinted(root, commandIn((await cli(root, ['--staged'])).stdout, 'git add'));
  expect((await cli(root, ['--staged'])).status).toBe(0);
});

test.each(['an id', 'a branch'])('the git command fetches a base given as %s', async (form) => {
  const [origin, clone] = [committed(), scratch()];
  const id = git(origin, 'rev-parse', 'HEAD');
  git(origin, 'switch', '--quiet', '--create', 'topic');
  commit(remove(origin, `a/${SHARD}`));
  git(clone, 'clone', '--quiet', '--depth=1', `file://${origin}`, '.');
  const args = ['--base', form === 'an id' ? id : 'origin/main'];
  runPrinted(clone, commandIn((await cli(clone, args)).stdout, 'git fetch'));
  expect((await cli(clone, args)).stdout).toContain('1 error in 1 checkpoint (1 new)');
});

test('the diff command compares a folder that was given as the base', async () => {
  const root = committed(repositoryWith(['-a', 'b c']));
  const { stdout } = await cli(root, ['b c', '--base=-a']);
  expect(await runPrinted(root, commandIn(stdout, 'shard-lint diff'))).toMatchObject({ status: 0, stderr: '' });
});

test.each([390, 490, 990, 3000])('a command after %i characters is whole or absent', (length) => {
  for (const command of ['git add a b c d e f g', `git add ${'a '.repeat(2000)}z`]) {
    const own = report([checkpoint([finding({ help: `${'x'.repeat(length - 5)} \`${command}\` now` })])]);
    for (const text of [reportText(own), reportMarkdown(own), reportGitHub(own, String)])
      expect(text.replace(command, '')).not.toContain('git add');
  }
});

test('a long Reproduce line is whole or absent', () => {
  const shown = (command) => reportMarkdown(report([]), { command });
  expect(reproduceLine(shown(`shard-lint ${'a '.repeat(900)}z`))).toMatch(/ z$/);
  expect(shown(`shard-lint ${'a '.repeat(9000)}z`)).not.toContain('shard-lint a');
});

test('the git command adds a changed model to a sparse clone that lacks its files', async () => {
  const [origin, clone] = [committed(repositoryWith(['my model'])), scratch()];
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  commit(editJson(origin, 'my model/config.json', (config) => (config.num_hidden_layers = 9)));
  git(clone, 'clone', '--quiet', '--sparse', '--filter=blob:none', `file://${origin}`, '.');
  runPrinted(clone, commandIn((await cli(clone, ['--base=HEAD~'])).stderr, 'git sparse-checkout'));
  expect((await cli(clone, ['--base=HEAD~'])).status).toBe(1);
});
