import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { checkpointsIn } from '../../src/facts/discover.js';
import { lint } from '../../src/index.js';
import { editJson, remove, saved, scratch, write } from '../support/files.js';
import { link, linted, repositoryWith, SHARD } from '../support/repository.js';
import { verdicts } from '../support/run.js';

const pathsIn = async (cwd, paths = []) => (await lint({ cwd, paths })).checkpoints.map(({ path }) => path);

test.each([
  [INDEX, 'model-#-of-00003.safetensors'],
  [INDEX, 'model.safetensors-#-of-00003.safetensors'],
  [INDEX, 'layer#/model.safetensors'],
  [INDEX, 'model.part#.safetensors'],
  ['pytorch_model.bin.index.json', 'pytorch_model-#-of-00003.bin'],
  ['pytorch_model.bin.index.json', 'model-#-of-00003.safetensors'],
  ['model.safetensors.index.fp16.json', 'model.fp16-#-of-00003.safetensors'],
  ['diffusion_pytorch_model.safetensors.index.json', 'diffusion_pytorch_model-#-of-00003.safetensors'],
  ['diffusion_pytorch_model.bin.index.json', 'diffusion_pytorch_model-#-of-00003.bin'],
  ['diffusion_pytorch_model.safetensors.fp16.index.json', 'diffusion_pytorch_model-#-of-00003.fp16.safetensors'],
  ['consolidated.safetensors.index.json', 'consolidated-#-of-00003.safetensors'],
  ['model_state.pdparams.index.json', 'model_state-#-of-00003.pdparams'],
  ['mindspore_model.ckpt.index.json', 'mindspore_model-#-of-00003.ckpt'],
  ['quant_model_weight_w8a8.safetensors.index.json', 'quant_model_weight_w8a8-#-of-00003.safetensors'],
  ['param_name_map.json', 'part#.safetensors'],
])('%s with %s is one checkpoint, whose lost shard is noticed', async (index, pattern) => {
  const nameOf = (number) => pattern.replace('#', `0000${number}`);
  const folder = saved(llama(), { index, nameOf, pointers: true });
  expect((await lint({ cwd: folder })).checkpoints).toMatchObject([{ path: index, findings: [] }]);
  expect(await verdicts(remove(folder, nameOf(2)))).toEqual(['error missing-shard']);
});

test("MindSpore's flat map is an index", async () => {
  const folder = saved(llama(), { index: 'param_name_map.json', nameOf: (number) => `part${number}.safetensors` });
  editJson(folder, 'param_name_map.json', (index) => {
    Object.assign(index, index.weight_map, { weight_map: undefined, metadata: undefined });
  });
  expect(await verdicts(remove(folder, 'part2.safetensors'))).toEqual(['error missing-shard']);
});

test.each([
  'search.index.json',
  'index.json',
  'data.bin.index.json',
  'tf_model.h5.index.json',
  `${INDEX}.bak`,
  `._${INDEX}`,
  '._param_name_map.json',
  'training_args.bin',
  'lora.safetensors',
])('%s is no checkpoint', (name) => {
  expect(checkpointsIn('.', [name, 'config.json'])).toEqual([]);
});

test('each index in a folder is a checkpoint, and a named shard stands for its own', async () => {
  const index = 'consolidated.safetensors.index.json';
  const folder = writeCheckpoint(saved(llama()), llama(), {
    index,
    nameOf: (n, of) => shardName(n, of, 'consolidated'),
  });
  expect(await pathsIn(folder)).toEqual([index, INDEX]);
  expect(await pathsIn(folder, [SHARD])).toEqual([INDEX]);
});

test('a named shard without a number stands for the index that lists it', async () => {
  const folder = saved(llama(), { nameOf: (number) => `part${number}.safetensors` });
  expect(await pathsIn(folder, ['part1.safetensors'])).toEqual([INDEX]);
});

test('hidden folders, node_modules and linked folders are searched only when named', async () => {
  const root = repositoryWith(['a/deep', '.cache/a', 'node_modules/a']);
  link(root, 'latest', 'a');
  link(root, 'a/up', '..');
  expect(await linted(root)).toEqual({ 'a/deep': [] });
  const paths = ['.cache', 'node_modules/', './latest', 'a', join(root, 'a')];
  expect(await pathsIn(root, paths)).toEqual(
    ['.cache/a', 'node_modules/a', 'latest/deep', 'a/deep'].map((folder) => `${folder}/${INDEX}`),
  );
});

test.each(['map.txt', 'index.safetensors'])('a named file is an index, even as %s', async (index) => {
  const folder = remove(saved(llama(), { index }), SHARD);
  expect(await verdicts(folder, { paths: [index] })).toEqual(['error missing-shard']);
});

test('an index that DVC holds is not checked, and not missing', async () => {
  const folder = write(remove(saved(llama()), INDEX), `${INDEX}.dvc`, `outs:\n- size: 3000\n  path: ${INDEX}\n`);
  expect((await lint({ cwd: folder })).checkpoints).toMatchObject([{ path: INDEX, status: 'not-checked' }]);
});

test('a snapshot in the Hub cache is read through its links', async () => {
  const cache = scratch();
  writeCheckpoint(join(cache, 'blobs'), llama());
  for (const [i, name] of [
    INDEX,
    'config.json',
    shardName(1, 3),
    SHARD,
    shardName(3, 3),
    'tokenizer_config.json',
  ].entries()) {
    renameSync(join(cache, 'blobs', name), join(cache, `blobs/${i}`));
    link(cache, `snapshots/abc/${name}`, `../../blobs/${i}`);
  }
  expect((await lint({ cwd: cache, require: 'weights' })).checkpoints).toMatchObject([
    { path: `snapshots/abc/${INDEX}`, findings: [], headersRead: 3 },
  ]);
  expect(await linted(remove(cache, 'blobs/3'))).toEqual({ 'snapshots/abc': ['missing-shard'] });
});

test('a named path needs a checkpoint, and the default path does not', async () => {
  const cwd = write(scratch(), 'docs/a.md', '');
  await expect(lint({ cwd, paths: ['docs'] })).rejects.toThrow('no checkpoint under docs');
  await expect(lint({ cwd, paths: ['typo'] })).rejects.toThrow('typo does not exist');
  expect((await lint({ cwd })).notes).toEqual(['No checkpoint was found.']);
});
