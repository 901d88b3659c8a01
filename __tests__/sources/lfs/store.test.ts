import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, shardName } from '../../../scripts/checkpoints.js';
import { lint } from '../../../src/index.js';
import { read, remove, saved, scratch, write } from '../../support/files.js';
import { cli, commit, git, initRepository, verdicts } from '../../support/run.js';
import { objectPath, toPointers } from '../../support/servers.js';

/** A commit in which the index, the config and the shards are all pointers. */
function committed(store = '.git/lfs') {
  const folder = initRepository(saved(llama()));
  toPointers(folder, /\.(safetensors|json)$/, join(folder, store));
  commit(folder);
  return folder;
}

const firstOf = async (cwd, options = {}) => (await lint({ cwd, ...options })).checkpoints[0];
const WHOLE = { status: 'passed', headersRead: 3, findings: [], skipped: [] };

test.each([{}, { staged: true }, { rev: 'HEAD' }])('pointers are read from the local store: %j', async (options) => {
  expect(await firstOf(committed(), options)).toMatchObject(WHOLE);
});

test('lfs.storage moves the store, and a linked work tree shares it', async () => {
  const [folder, linked] = [committed('.git/elsewhere'), scratch()];
  git(folder, 'config', 'lfs.storage', 'elsewhere');
  git(folder, 'worktree', 'add', linked);
  expect(await firstOf(linked)).toMatchObject(WHOLE);
});

test('a clone that borrows its objects also borrows the store', async () => {
  const clone = scratch();
  git(clone, 'clone', '--shared', committed(), '.');
  expect(await firstOf(clone)).toMatchObject(WHOLE);
});

test('an object of the wrong size is a broken download, not a broken shard', async () => {
  const folder = committed();
  const [, oid] = /sha256:(\w+)/.exec(read(folder, shardName(1, 3)));
  write(folder, `.git/lfs/${objectPath(oid)}`, 'half');
  expect(await firstOf(folder)).toMatchObject({ status: 'passed', headersRead: 2, findings: [] });
});

test('a file in place of the store is an empty store', async () => {
  const folder = write(remove(committed(), '.git/lfs'), '.git/lfs', 'no folder');
  expect(await firstOf(folder)).toMatchObject({ status: 'not-checked', findings: [] });
});

test('an object in the store counts as weights in git, but not on disk, where a loader meets the pointer', async () => {
  const folder = committed();
  expect(await verdicts(folder, { require: 'weights', staged: true })).toEqual([]);
  expect(await verdicts(folder, { require: 'weights' })).toContain('error missing-shard');
});

test('a folder of pointers needs no git program', async () => {
  const result = await cli(committed(), [], { PATH: scratch() });
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining('3 of 3 shard headers') });
});
