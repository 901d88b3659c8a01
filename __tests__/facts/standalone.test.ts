import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { checkpointFiles, llama, pointerText } from '../../scripts/checkpoints.js';
import { touchedCheckpoints } from '../../src/commands/select/touched.js';
import { searchFolder } from '../../src/facts/search.js';
import { lint } from '../../src/index.js';
import { filesOf } from '../../src/plugins/tester/folder.js';
import { openMemory } from '../../src/sources/memory.js';
import { saved, scratch, write } from '../support/files.js';
import { commit, initRepository } from '../support/run.js';
import { KOHYA, kohya, pair, stableDiffusion, tensorFile, UNET } from '../support/standalone.js';

const LORA = tensorFile(kohya(KOHYA));
const LATENTS = tensorFile({ latents: [4] });
const POINTER = pointerText('a'.repeat(64), 5000);

async function found(files) {
  const refs = await searchFolder(openMemory(filesOf(files)), '.', () => false);
  return refs.map(({ path, standalone }) => `${path} ${standalone ?? 'model'}`);
}

test.each([
  ['a LoRA among other tensors', { 'a/x.safetensors': LATENTS, 'a/y.safetensors': LORA }, ['a/y.safetensors lora']],
  [
    'one behind long notes',
    { 'a/y.safetensors': tensorFile(kohya(KOHYA), { tags: 'x'.repeat(100_000) }) },
    ['a/y.safetensors lora'],
  ],
  ['one that is cut in its header', { 'a/y.safetensors': LORA.subarray(0, 150) }, ['a/y.safetensors lora']],
  ['a diffusion model', { 'a/y.safetensors': tensorFile(stableDiffusion()) }, ['a/y.safetensors diffusion']],
  ['no stray pointer', { 'flora/y.safetensors': POINTER, 'b/x.safetensors': LATENTS }, []],
  ['a pointer by its folder', { 'loras/y.safetensors': POINTER }, ['loras/y.safetensors lora']],
  [
    'a pointer by its card',
    { 'a/y.safetensors': POINTER, 'a/README.md': '---\ntags:\n- lora\n---\n' },
    ['a/y.safetensors unknown'],
  ],
  ['an empty file that is all there is', { 'y.safetensors': '' }, ['y.safetensors unknown']],
  [
    "none of MLX's snapshots",
    { 'adapters.safetensors': POINTER, '0000100_adapters.safetensors': POINTER },
    ['adapters.safetensors mlx-adapter'],
  ],
  [
    'an MLX adapter whose config is cut',
    { 'adapters.safetensors': POINTER, 'adapter_config.json': '{' },
    ['adapters.safetensors mlx-adapter'],
  ],
  ['no model in a tokenizer', { 'my-tokenizer/config.json': llama().config, 'my-tokenizer/tokenizer.json': {} }, []],
])('finds %s', async (_, files, expected) => {
  expect(await found(files)).toEqual(expected);
});

test('a sidecar of a model is none', async () => {
  const model = checkpointFiles(llama());
  expect(await found({ ...model, 'extra.safetensors': LORA })).toEqual(await found(model));
});

test('of a folder of latents, only a few are opened', async () => {
  const source = openMemory(
    filesOf(Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`a/${i}.safetensors`, LATENTS]))),
  );
  const opened: string[] = [];
  const open = (path) => {
    opened.push(path);
    return source.open(path);
  };
  await searchFolder({ ...source, open }, '.', () => false);
  expect(opened.filter((path) => path.endsWith('.safetensors'))).toHaveLength(8);
});

test('a change touches only its own LoRA', async () => {
  const source = openMemory(filesOf({ 'a/x.safetensors': LORA, 'a/y.safetensors': LORA }));
  const touched = await touchedCheckpoints(source, '.', ['a/y.safetensors'], []);
  expect(touched.map(({ path }) => path)).toEqual(['a/y.safetensors']);
});

test('a LoRA that a change empties is still linted', async () => {
  const cwd = write(initRepository(scratch()), 'a/y.safetensors', LORA);
  commit(cwd);
  commit(write(cwd, 'a/y.safetensors', ''));
  const { checkpoints } = await lint({ cwd, base: 'HEAD~1' });
  expect(checkpoints).toMatchObject([{ path: 'a/y.safetensors', status: 'failed' }]);
});

const reportOn = async (folder, path = '.') => (await lint({ cwd: folder, paths: [path] })).checkpoints;

test.each([
  ['style.safetensors', () => saved(llama())],
  ['model.safetensors', scratch],
])('a LoRA that is named as %s is not judged as a whole model', async (name, make) => {
  const [report] = await reportOn(write(make(), name, tensorFile(pair(UNET))), name);
  expect(report.findings).toEqual([]);
  expect(report.targets).toMatchObject([{ target: expect.stringMatching(/^diffusers/), status: 'loads' }]);
});

test('weights that are left unread are a skip', async () => {
  const [report] = await reportOn(write(saved(llama()), 'tf_model.h5', 'x'));
  expect(report.skipped.map(({ reason }) => reason)).toContainEqual(expect.stringContaining('tf_model.h5'));
});

test('model2vec is not judged as transformers', async () => {
  const folder = write(scratch(), 'config.json', { model_type: 'model2vec', architectures: ['StaticModel'] });
  const [report] = await reportOn(write(folder, 'model.safetensors', tensorFile({ embeddings: [4, 8] })));
  expect(report.findings).toEqual([]);
});

test("a UNet of the pipeline's own code is not judged as diffusers'", async () => {
  const folder = write(scratch(), 'model_index.json', { unet: ['my_unet', 'UNet2DModel'] });
  write(folder, 'unet/config.json', { _class_name: 'UNet2DModel' });
  write(folder, 'unet/diffusion_pytorch_model.safetensors', tensorFile({ 'stem.weight': [8] }));
  expect((await reportOn(folder, 'unet'))[0].findings).not.toEqual([]);
  write(folder, join('unet', 'my_unet.py'), 'class UNet2DModel: ...\n');
  expect((await reportOn(folder, 'unet'))[0].findings).toEqual([]);
});
