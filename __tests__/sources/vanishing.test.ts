import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { openDisk } from '../../src/sources/disk.js';
import { remove, saved, write } from '../support/files.js';
import { repositoryWith, SHARD } from '../support/repository.js';

const removing = (root, path) => () => rmSync(join(root, path), { recursive: true, force: true });
const gone = (path) => ({ name: 'CannotRun', message: expect.stringMatching(new RegExp(`${path}.* was removed`)) });

test.each([`a/${SHARD}`, 'a/config.json', 'a/tokenizer_config.json', `b/${INDEX}`, 'b/config.json', 'b'])(
  '%s goes once the run has begun',
  async (path) => {
    const cwd = repositoryWith();
    await expect(lint({ cwd, require: 'index', onProgress: removing(cwd, path) })).rejects.toMatchObject(gone(path));
  },
);

test('a shard goes between its header and its values', async () => {
  const cwd = saved(llama());
  const onProgress = (done, total) => done === total && removing(cwd, SHARD)();
  await expect(lint({ cwd, deep: true, onProgress })).rejects.toMatchObject(gone(SHARD));
});

test('a file goes after it was opened, and a folder after its parent was listed', async () => {
  const root = repositoryWith();
  const disk = openDisk(root);
  await disk.list('.');
  const entry = await disk.open(`a/${SHARD}`);
  remove(root, 'a');
  await expect(entry.read(0, 8)).rejects.toMatchObject(gone(SHARD));
  await expect(disk.list('a')).rejects.toMatchObject(gone('a'));
});

test('a file that is no part of a model may go', async () => {
  const cwd = write(saved(llama()), 'train.log', '');
  expect((await lint({ cwd, onProgress: removing(cwd, 'train.log') })).summary.failed).toBe(false);
});
