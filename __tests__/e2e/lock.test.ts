import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { bundledAction, checkOut, pullRequest } from '../support/action.js';
import { editJson, read, scratch, write } from '../support/files.js';
import { startGitHub } from '../support/github.js';
import { LOCK } from '../support/lock.js';
import { newUser, release } from '../support/release.js';
import { SHARD } from '../support/repository.js';
import { git, initRepository, run } from '../support/run.js';

const said = (status, text) => ({ status, output: expect.stringMatching(text) });

test('from adding weights to a red pull request that edits only the config, with no object downloaded', async () => {
  const [root, env] = [initRepository(scratch()), newUser()];
  async function shell(line) {
    const { status, stdout, stderr } = await run('sh', ['-c', line], { cwd: root, env });
    return { status, output: stdout + stderr };
  }
  const hooks = [{ id: 'shard-lint-lock' }, { id: 'shard-lint' }];
  write(root, '.pre-commit-config.yaml', { repos: [{ repo: `file://${release()}`, rev: 'v1', hooks }] });
  writeCheckpoint(join(root, 'model'), llama());
  await shell('git lfs install --local && git lfs track "*.safetensors" && pre-commit install');
  expect(await shell('git add . && git commit -m model')).toEqual(said(1, `Wrote model/${LOCK}, for 3 files`));
  expect(await shell('git add . && git commit -m model')).toEqual(said(0, /shard-lint lock\.+Passed/));

  // Other weights make the lock stale, and the hook writes it again.
  writeCheckpoint(join(root, 'model'), llama({ vocab_size: 512 }));
  expect(await shell('git commit -am vocabulary')).toEqual(said(1, 'files were modified by this hook'));
  expect(await shell('git commit -am vocabulary')).toEqual(said(0, /shard-lint lock\.+Passed/));

  // The host gets no LFS object, and its contributor has no hook.
  const origin = scratch();
  git(origin, 'clone', '--quiet', root, '.');
  const github = await startGitHub(origin);
  const edit = (config) => Object.assign(config, { intermediate_size: config.intermediate_size + 1 });
  const event = pullRequest(github, (folder) => editJson(folder, 'model/config.json', edit));
  expect(git(origin, 'diff', '--name-only', event.base, event.head)).toBe('model/config.json');
  const workspace = checkOut(github, event.ref);
  const { status, report } = await bundledAction(github, event, { require: 'headers' }, workspace);
  expect(status).toBe(1);
  expect(report.checkpoints).toMatchObject([{ headersFromLock: 3, findings: [{ rule: 'shape-mismatch', new: true }] }]);
  expect(github.comments).toMatchObject([{ body: expect.stringContaining('intermediate_size') }]);
  expect(read(workspace, `model/${SHARD}`)).toMatch(/^version https/);
  expect(existsSync(join(workspace, '.git/lfs'))).toBe(false);
  expect(github.requests).not.toContainEqual(expect.stringContaining('GET /objects/'));
});
