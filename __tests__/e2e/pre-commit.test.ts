import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { FAULTS, writeAbilities } from '../support/abilities.js';
import { remove, scratch, write } from '../support/files.js';
import { newUser, release } from '../support/release.js';
import { SHARD } from '../support/repository.js';
import { git, initRepository, run } from '../support/run.js';

const HOOKS = [{ id: 'shard-lint' }, { id: 'shard-lint-node', language_version: 'system' }];
const PASSED = { status: 0, output: expect.stringMatching(/shard-lint\.+Passed/) };
const refusedBy = (rule) => ({ status: 1, output: expect.stringContaining(rule) });

let [url, env] = [];
beforeAll(() => {
  [url, env] = [`file://${release()}`, newUser()];
});

/** A model in LFS, not yet added, in a repository with the hook installed. */
async function modelRepository(hook = { id: 'shard-lint' }) {
  const root = initRepository(scratch());
  async function shell(line) {
    const { status, stdout, stderr } = await run('sh', ['-c', line], { cwd: root, env });
    return { status, output: stdout + stderr };
  }
  write(root, '.pre-commit-config.yaml', { repos: [{ repo: url, rev: 'v1', hooks: [hook] }] });
  writeCheckpoint(join(root, 'model'), llama());
  const setUp = 'git lfs install --local && git lfs track "*.safetensors" && pre-commit install';
  expect(await shell(setUp)).toEqual({ status: 0, output: expect.stringContaining('pre-commit installed') });
  return { root, shell };
}

test.each(HOOKS)('%j refuses a commit, and accepts it once mended', async (hook) => {
  const { root, shell } = await modelRepository(hook);
  expect(await shell(`git add . ':!model/${SHARD}' && git commit -m model`)).toEqual(refusedBy('missing-shard'));
  expect(git(root, 'rev-list', '--all')).toBe('');
  expect(await shell('git add . && git commit -m model')).toEqual(PASSED);
  expect(git(root, 'show', `HEAD:model/${SHARD}`)).toMatch(/^version .*git-lfs/);
  expect(await shell(`cd model && rm ${SHARD} && git commit -am drop`)).toEqual(refusedBy('missing-shard'));
});

test.each(HOOKS)('the catalogue, templates and --deep work in $id', async (hook) => {
  const { root, shell } = await modelRepository({ ...hook, args: ['--deep'] });
  await writeAbilities(remove(root, 'model'));
  const { status, output } = await shell('git add . && git commit -m models');
  expect(status).toBe(1);
  const found = [...output.matchAll(/^(?:error|warning)\[(.*?)\]: (.*)/gm)].map(([, rule, message]) => ({
    rule,
    message,
  }));
  expect(found).toEqual(Object.values(FAULTS));
  expect(output).toContain('3 errors in');
});

test('headers come from the local LFS store', async () => {
  const { root, shell } = await modelRepository();
  // Transposed, so that no name and no size gives it away.
  const model = llama();
  model.tensors['model.layers.1.mlp.down_proj.weight'][1] = [128, 64];
  writeCheckpoint(join(root, 'model'), model);
  expect(await shell('git add . && git commit -m model')).toEqual(refusedBy('shape-mismatch'));
  // A clone with pointers alone has no store, and says what it could not check.
  await shell('git commit --no-verify -m model && git clone . clone');
  expect(await shell('cd clone && pre-commit run --all-files --verbose')).toEqual({
    status: 0,
    output: expect.stringContaining('LFS pointers stand in'),
  });
});

test('--all-files and a range of commits find what an unrelated commit leaves alone', async () => {
  const { shell } = await modelRepository();
  expect(await shell('git add . && git commit -m model && git tag sound')).toEqual(PASSED);
  expect(await shell('pre-commit run --all-files')).toEqual(PASSED);
  await shell(`git rm model/${SHARD} && git commit --no-verify -m drop && git tag broken`);
  expect(await shell('echo text > model/README.md && git add . && git commit -m docs')).toEqual(PASSED);
  expect(await shell('pre-commit run --all-files')).toEqual(refusedBy('missing-shard'));
  expect(await shell('pre-commit run --from-ref broken --to-ref main')).toEqual(PASSED);
  expect(await shell('git checkout sound && pre-commit run --from-ref sound --to-ref main')).toEqual(
    refusedBy('missing-shard'),
  );
});

test('a template that was never added is named on a pass', async () => {
  const { shell } = await modelRepository();
  const result = await shell('git add . && echo text > model/chat_template.jinja && git commit -m model');
  expect(result).toEqual({ status: 0, output: expect.stringContaining('chat_template.jinja is on disk but not') });
});

test('--no-verify gets past it where the hooks for commit messages are installed', async () => {
  const { shell } = await modelRepository();
  await shell('pre-commit install -t commit-msg -t prepare-commit-msg');
  expect(await shell('git add . && git commit -m model')).toEqual(PASSED);
  expect(await shell(`git rm model/${SHARD} && git commit -m drop`)).toEqual(refusedBy('missing-shard'));
  expect(await shell('GIT_EDITOR="echo drop >" git commit --no-verify')).toMatchObject({ status: 0 });
});

test('the first push is judged at the branch that is pushed', async () => {
  const { shell } = await modelRepository();
  await shell(`git init --bare .git/remote && git remote add origin "file://$PWD/.git/remote"`);
  await shell(`git add . && git commit -m model && git checkout -b broken && git rm model/${SHARD}`);
  await shell('git commit --no-verify -m drop && git checkout main && pre-commit install -f -t pre-push');
  expect(await shell('git push origin broken')).toEqual(refusedBy('missing-shard'));
  expect(await shell('git push origin main')).toEqual(PASSED);
});
