import { expect, test } from '@jest/globals';
import { INDEX, llama } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { saved, write } from '../support/files.js';
import { verdicts } from '../support/run.js';

const pathsOf = async (cwd, path) => (await lint({ cwd, paths: [path] })).checkpoints.map(({ path }) => path);

test.each(['config.json', 'generation_config.json', 'modeling_llama.py'])(
  '%s stands for the checkpoint beside it',
  async (name) => {
    const folder = write(write(saved(llama()), 'generation_config.json', {}), 'modeling_llama.py', '');
    expect(await pathsOf(folder, name)).toEqual([INDEX]);
  },
);

test('a .bin stands for the index that lists it, or for itself', async () => {
  const index = 'pytorch_model.bin.index.json';
  const folder = saved(llama(), { index, nameOf: (number) => `part${number}.bin`, pointers: true });
  expect(await pathsOf(folder, 'part2.bin')).toEqual([index]);
  expect(await pathsOf(write(folder, 'a/pytorch_model.bin', 'x'), 'a/pytorch_model.bin')).toEqual([
    'a/pytorch_model.bin',
  ]);
});

test.each(['README.md', 'training_args.bin', 'ggml-base.bin'])('%s is a usage error', async (name) => {
  await expect(pathsOf(write(saved(llama()), name, 'text'), name)).rejects.toThrow('belongs to no checkpoint');
});

test('any other JSON is read as an index', async () => {
  const folder = write(saved(llama()), 'map.json', { metadata: {} });
  expect(await verdicts(folder, { paths: ['map.json'] })).toContain('error invalid-index');
});
