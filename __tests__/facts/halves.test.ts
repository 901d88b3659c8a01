import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { onnxGraph, onnxModel } from '../../scripts/onnx-files.js';
import { lint } from '../../src/index.js';
import { remove, saved, scratch, write } from '../support/files.js';
import { committed, repositoryWith } from '../support/repository.js';
import { cli, git, verdicts } from '../support/run.js';

const single = (name = 'model.safetensors') => ({ shards: 1, index: null, nameOf: () => name });
const configOnly = (folder = scratch()) => write(folder, 'config.json', llama().config);

/** The findings that say that a half is absent, as "error missing-shard". */
const absences = async (cwd, options = {}) =>
  (await lint({ cwd, ...options })).checkpoints
    .flatMap(({ findings }) => findings)
    .filter(({ rule }) => rule === 'missing-shard' || rule === 'invalid-config')
    .map(({ severity, rule }) => `${severity} ${rule}`);

describe.each([
  ['a config without weights', 'model.safetensors', 'missing-shard', 'config.json'],
  ['weights without a config', 'config.json', 'invalid-config', 'model.safetensors'],
])('%s', (_, lost, rule, path) => {
  test('is judged by what is required', async () => {
    const folder = remove(saved(llama(), single()), lost);
    expect(await absences(folder)).toEqual([`warning ${rule}`]);
    expect(await absences(folder, { require: 'weights' })).toEqual([`error ${rule}`]);
    expect((await lint({ cwd: folder, require: 'index' })).checkpoints).toMatchObject([
      { path, findings: [], skipped: expect.arrayContaining([{ rule, reason: expect.stringContaining('exist') }]) },
    ]);
  });

  test('is an error when the change deletes the other half', async () => {
    const root = committed(repositoryWith(['a'], single()));
    expect(await absences(remove(root, `a/${lost}`), { base: 'HEAD' })).toEqual([`error ${rule}`]);
  });

  test('is refused by the hook when the other half was never added', async () => {
    const root = repositoryWith(['a'], single());
    git(root, 'add', '.', `:!a/${lost}`);
    expect(await cli(root, ['hook'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(`${lost} is on disk but not staged`),
    });
  });
});

test('deleting a whole model passes, though its card stays', async () => {
  const root = committed(write(repositoryWith(['a'], single()), 'a/README.md', '# A'));
  git(root, 'rm', 'a/config.json', 'a/model.safetensors');
  expect(await cli(root, ['hook'])).toMatchObject({ status: 0, stdout: '' });
});

test.each(['index', 'pointers'])('a named path with no weights at all fails under --require %s', async (require) => {
  const root = scratch();
  configOnly(join(root, 'out'));
  expect(await absences(root, { paths: ['out'], require })).toEqual(['error missing-shard']);
  expect(await absences(committed(git(root, 'init') && root), { paths: ['out'], require, base: 'HEAD' })).toEqual([
    'error missing-shard',
  ]);
});

test('the saves of a trainer are not the weights of the folder above them', async () => {
  const root = configOnly();
  write(writeCheckpoint(join(root, 'checkpoint-1'), llama(), single()), 'optimizer.pt', 'x');
  expect(await absences(write(root, 'training_args.bin', 'x'), { require: 'weights' })).toEqual([
    'error missing-shard',
  ]);
});

test('weights under a name that no loader takes are named, with the name that it wants', async () => {
  const folder = saved(llama(), single('merged.safetensors'));
  expect((await lint({ cwd: folder })).checkpoints[0].findings[0]).toMatchObject({
    rule: 'missing-shard',
    severity: 'error',
    file: 'merged.safetensors',
    help: expect.stringMatching(/^rename it to model\.safetensors .*fixes this/),
  });
  write(folder, 'config.json', { ...llama().config, transformers_weights: 'merged.safetensors' });
  expect((await lint({ cwd: folder })).checkpoints).toMatchObject([{ path: 'merged.safetensors', headersRead: 1 }]);
  expect(await absences(folder)).toEqual([]);
});

test.each([
  'openvino_model.bin',
  'tf_model.h5',
  'flax_model.msgpack',
  'consolidated.safetensors',
  'output.safetensors',
])('%s counts as weights', async (name) => {
  const folder = write(configOnly(), name, 'weights');
  expect((await lint({ cwd: folder, paths: ['.'], require: 'weights' })).checkpoints).toMatchObject([
    { path: 'config.json', findings: [], skipped: [{ reason: expect.stringContaining('other runtimes') }] },
  ]);
});

test.each(['model.onnx', 'onnx/model_quantized.onnx'])('%s counts as weights, and is read', async (name) => {
  const folder = write(configOnly(), name, onnxModel(onnxGraph([])));
  expect(await verdicts(folder, { paths: ['.'], require: 'weights' })).toEqual([]);
  expect(await verdicts(write(folder, name, 'weights'))).toEqual(['error invalid-onnx']);
});

test.each([
  ['config.json', { port: 8080, model_type: 'xgboost' }],
  ['config.json', '{ // a comment\n}'],
  ['modules.json', { name: 'a workflow' }],
  ['adapter_config.json', { lora_layers: 16 }],
])("another program's %s is no model", async (name, content) => {
  expect((await lint({ cwd: write(scratch(), name, content) })).checkpoints).toEqual([]);
});

test.each(['config.yaml', 'random_states_0.pkl', 'model_index.json'])(
  'weights beside %s need no config.json',
  async (name) => {
    const folder = write(saved({ tensors: llama().tensors }, single()), name, { _class_name: 'APipeline' });
    expect(await absences(folder)).toEqual([]);
  },
);

test("every folder with a model's config or weights is in the report", () => {
  const models = [INDEX, shardName(2, 3), 'model.safetensors', 'pytorch_model.bin', 'adapter_model.safetensors'];
  const others = ['README.md', 'merged.safetensors', 'model.onnx', 'training_args.bin', 'config.yaml', 'model.bin'];
  const marks = fc.subarray(['config.json', 'diffusion_pytorch_model.safetensors', ...models], { minLength: 1 });
  const folders = fc.array(fc.tuple(marks, fc.subarray(others)), { minLength: 1, maxLength: 3 });
  const isReported = fc.asyncProperty(
    folders,
    fc.constantFrom('index', 'pointers', 'weights'),
    async (all, require) => {
      const root = scratch();
      const paths = ['a', 'a/b', 'c'].slice(0, all.length);
      for (const [i, names] of all.entries())
        for (const name of names.flat())
          write(root, `${paths[i]}/${name}`, name === 'config.json' ? llama().config : '');
      const { checkpoints } = await lint({ cwd: root, require });
      expect([...new Set(checkpoints.map(({ path }) => path.replace(/\/[^/]+$/, '')))]).toEqual(paths);
    },
  );
  return fc.assert(isReported, { seed: 20261226, numRuns: 80 });
});
