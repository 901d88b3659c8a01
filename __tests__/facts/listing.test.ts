import { execFileSync } from 'node:child_process';
import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { checkpointsIn } from '../../src/facts/discover.js';
import { gather } from '../../src/facts/gather.js';
import { openFolder } from '../../src/facts/model-folder.js';
import { hookPattern, mayMatter } from '../../src/facts/roles.js';
import { lint } from '../../src/index.js';
import { openDisk } from '../../src/sources/disk.js';
import { PROJECT, read, remove, saved, scratch, write } from '../support/files.js';
import { committed, linted } from '../support/repository.js';
import { verdicts } from '../support/run.js';

test.each([
  ['a shard', (number) => shardName(number, 3), shardName(2, 3)],
  ['the folder of a shard', (number) => `part${number}/model.safetensors`, 'part2'],
])('%s that differs by case is absent, also on a disk that ignores case', async (_, nameOf, name) => {
  const folder = saved(llama(), { nameOf });
  renameSync(join(folder, name), join(folder, name.toUpperCase()));
  const disk = openDisk(folder);
  const asStored = (path) => path.replace(name, name.toUpperCase());
  const forgiving = { list: (path) => disk.list(asStored(path)), open: (path) => disk.open(asStored(path)) };
  const [located] = checkpointsIn('.', readdirSync(folder));
  const { files } = await gather(await openFolder(forgiving, '.'), located, { require: 'pointers' });
  expect(files.shards.map(({ state }) => state)).toEqual(['file', 'absent', 'file']);
});

test('a folder whose path is too long to open is not taken as absent', async () => {
  const root = scratch();
  const part = 'd'.repeat(250);
  execFileSync('mkdir', ['-p', Array(20).fill(part).join('/')], { cwd: root });
  await expect(lint({ cwd: root })).rejects.toThrow('cannot search a folder (ENAMETOOLONG');
  // Node cannot remove it either.
  execFileSync('rm', ['-r', part], { cwd: root });
});

test('a .bin index with no shards does not excuse safetensors shards with no index', async () => {
  const index = 'pytorch_model.bin.index.json';
  const folder = saved(llama(), { index, nameOf: (number) => `pytorch_model-0000${number}-of-00003.bin` });
  remove(writeCheckpoint(folder, llama()), ...readdirSync(folder).filter((name) => name.endsWith('.bin')));
  expect(await verdicts(folder)).toEqual(['warning missing-shard']);
  expect(await verdicts(remove(folder, INDEX))).toEqual(['error missing-shard', 'error missing-index']);
});

test('a finding about the folder appears once, on the checkpoint that a loader takes', async () => {
  const folder = writeCheckpoint(saved(llama()), llama(), {
    index: 'model.safetensors.index.fp16.json',
    nameOf: (number, total) => shardName(number, total, 'model.fp16'),
  });
  const { checkpoints } = await lint({ cwd: write(folder, 'config.json', '{') });
  expect(checkpoints.filter(({ findings }) => findings.length).map(({ path }) => path)).toEqual([INDEX]);
});

test.each([
  ['a/tokenizer_config.json', ['a']],
  ['a/generation_config.json', ['a']],
  ['a/additional_chat_templates/tools.jinja', ['a']],
  ['a/README.md', []],
  ['a/optimizer.pt', []],
  ['a/scripts/train.py', []],
])('a change to %s touches %j', async (path, folders) => {
  expect(Object.keys(await linted(write(committed(), path, '{}'), { base: 'HEAD' }))).toEqual(folders);
});

test("the hook's file pattern is that of the table of roles", () => {
  expect(read(PROJECT, '.pre-commit-hooks.yaml')).toContain(hookPattern());
  const names = [
    'tokenizer.json',
    'model.safetensors.dvc',
    'a.gguf',
    INDEX,
    'README.md',
    'package.json',
    'my-config.json',
  ];
  expect(names.filter((name) => new RegExp(hookPattern()).test(`a/${name}`))).toEqual(names.filter(mayMatter));
});
