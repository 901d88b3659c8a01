import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { chatFiles } from '../../scripts/tokenizers.js';
import { ggufFile, ggufLlama, writeSparse } from '../../scripts/weight-files.js';
import { newestRelease } from '../../src/data/releases.js';
import { lint } from '../../src/index.js';
import { isLaterRelease } from '../../src/util/versions.js';
import { editJson, remove, saved, scratch, write } from '../support/files.js';
import { embedder, pipeline, writeAdapter, writeShapes } from '../support/parts.js';
import { committed, link, repositoryWith, SHARD } from '../support/repository.js';
import { cli, commit, git } from '../support/run.js';

const NEWEST = newestRelease('transformers');
/** transformers 4 does not read these. */
const ROPE = { rope_parameters: { rope_type: 'default', rope_theta: 500000 } };
const withRope = (root, folder = 'a') =>
  editJson(root, `${folder}/config.json`, (config) => Object.assign(config, ROPE));

async function entries(cwd, ...args) {
  const { stdout, stderr, status } = await cli(cwd, ['targets', '--format', 'json', ...(args.length ? args : ['.'])]);
  expect([status, stderr]).toEqual([0, '']);
  return JSON.parse(stdout).checkpoints;
}

const rangeAt = ({ loaders }, loader, release = newestRelease(loader)) =>
  loaders
    .find((row) => row.loader === loader)
    .ranges.find(({ from, to }) => !isLaterRelease(from, release) && !isLaterRelease(release, to));

describe('shard-lint targets', () => {
  test('each format gives the ranges with a short cause, and exits with 0', async () => {
    const cwd = saved(llama(ROPE), { pointers: true });
    const [entry] = await entries(cwd);
    const { from, to, status, causes } = rangeAt(entry, 'transformers', '4.57');
    expect([to, status]).toEqual(['4.57', 'wrong']);
    expect(causes[0]).toMatchObject({
      rule: 'unsupported-by-target',
      message: expect.stringContaining('rope_parameters'),
    });
    expect(rangeAt(entry, 'transformers')).toEqual({ from: '5.0', to: NEWEST, status: 'loads', causes: [] });
    const text = await cli(cwd, ['targets', '.']);
    expect(text).toMatchObject({ status: 0, stdout: expect.stringContaining(`${from} to 4.57  wrong`) });
    expect(text.stdout).not.toContain(', so transformers');
    expect(text.stdout).toMatch(/^Not checked: .*LFS pointers/m);
    expect(text.stdout).toContain('shard-lint --target transformers@4.57 .');
    expect((await cli(cwd, ['targets', '.', '--format', 'markdown'])).stdout).toContain(
      ` | 5.0 to ${NEWEST} | loads | `,
    );
  });

  test('it agrees with a lint for each release', async () => {
    const cwd = saved(llama({ ...ROPE, model_type: 'granite', architectures: ['GraniteForCausalLM'] }));
    const [entry] = await entries(cwd);
    const releases = ['4.40', '4.44', '4.45', '4.57', '5.0', NEWEST];
    const { checkpoints } = await lint({ cwd, target: releases.map((release) => `transformers@${release}`) });
    const statuses = releases.map((release) =>
      rangeAt(entry, 'transformers', release).status.replace('wrong', 'fails'),
    );
    expect(statuses).toEqual(checkpoints[0].targets.map(({ status }) => status));
    expect(new Set(statuses).size).toBeGreaterThan(1);
  });

  function gguf() {
    const folder = scratch();
    writeSparse(join(folder, 'model.gguf'), ggufFile(ggufLlama()));
    return folder;
  }

  test.each([
    [() => saved(llama()), ['transformers', 'llama.cpp'], 'peft'],
    [() => writeAdapter(scratch()), ['peft', 'transformers'], 'diffusers'],
    [pipeline, ['diffusers', 'transformers'], 'llama.cpp'],
    [embedder, ['transformers', 'sentence-transformers'], 'peft'],
    [gguf, ['llama.cpp'], 'transformers'],
  ])('a folder has one entry, with the loaders that open it: %#', async (make, present, absent) => {
    const [entry, ...others] = await entries(make());
    const loaders = entry.loaders.map(({ loader }) => loader);
    expect([others, loaders.slice(0, 1)]).toEqual([[], present.slice(0, 1)]);
    expect(loaders).toEqual(expect.arrayContaining(present));
    expect(loaders).not.toContain(absent);
  });

  test.each([['.'], ['model_index.json']])('a pipeline fails with its part (%s)', async (path) => {
    const cwd = pipeline();
    writeShapes(cwd, 'vae/diffusion_pytorch_model.fp16.safetensors', { 'conv_in.weight': [4] }, { pointers: true });
    const [entry, ...others] = await entries(write(cwd, 'text_encoder/model.safetensors', ''), path);
    expect([others, entry.parts]).toEqual([[], ['text_encoder', 'unet', 'vae']]);
    const { status, causes } = rangeAt(entry, 'diffusers');
    expect([status, causes.filter((cause) => cause.status === 'fails' && !cause.part)]).toEqual(['fails', []]);
    expect(causes).toContainEqual(
      expect.objectContaining({ part: 'text_encoder', message: expect.stringContaining('empty') }),
    );
    expect(entry.skipped.join()).toContain('vae/diffusion_pytorch_model.fp16.safetensors');
  });

  test('each checkpoint of a folder answers for the files beside it', async () => {
    const cwd = saved(llama());
    for (const [name, content] of Object.entries({ ...chatFiles(), 'tokenizer.json': '{' })) write(cwd, name, content);
    writeCheckpoint(cwd, llama(), { shards: 1, index: null, tokenizer: false, nameOf: () => 'model.fp16.safetensors' });
    expect((await entries(cwd)).map((entry) => rangeAt(entry, 'transformers').status)).toEqual(['fails', 'fails']);
  });

  test('it reads the disk, the git index or a commit', async () => {
    const root = withRope(committed());
    git(root, 'add', '--all');
    remove(root, `a/${SHARD}`);
    const status = async (...flags) => rangeAt((await entries(root, 'a', ...flags))[0], 'transformers', '4.57').status;
    expect([await status(), await status('--staged'), await status('--rev', 'HEAD')]).toEqual([
      'fails',
      'wrong',
      'loads',
    ]);
  });

  test('a file that is linked from outside decides the answer, and is not quoted', async () => {
    const [cwd, outside] = [saved(llama({ ...ROPE, note: 'SECRET' })), scratch()];
    renameSync(join(cwd, 'config.json'), join(outside, 'file'));
    link(cwd, 'config.json', join(outside, 'file'));
    const [entry] = await entries(cwd);
    expect([rangeAt(entry, 'transformers', '4.57').status, rangeAt(entry, 'transformers').status]).toEqual([
      'wrong',
      'loads',
    ]);
    expect(JSON.stringify(entry)).not.toMatch(/SECRET|rope|500/);
    expect(entry.skipped[0]).toContain('config.json is linked from outside');
  });

  test.each([
    [[], 'usage: shard-lint targets PATH'],
    [['.'], 'no checkpoint under'],
    [['nowhere'], 'does not exist'],
    [['.', '--format', 'sarif'], '--format'],
    [['.', '--target', 'peft'], 'does not go with this command'],
  ])('%j cannot run', async (args, message) => {
    expect(await cli(scratch(), ['targets', ...args])).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});

describe('against a base', () => {
  const narrowed = async (cwd, options = {}) =>
    (await lint({ cwd, base: 'HEAD', ...options })).checkpoints.flatMap((one) => one.narrowed ?? []);

  test('a change that narrows where a model loads is told, and fails nothing', async () => {
    const root = withRope(committed());
    const [range, ...others] = await narrowed(root, { all: true });
    expect([range, others]).toMatchObject([{ loader: 'transformers', to: '4.57', status: 'wrong' }, []]);
    for (const format of ['text', 'markdown']) {
      const { stdout, status } = await cli(root, ['--base', 'HEAD', '--fail-on', 'warning', '--format', format]);
      expect(status).toBe(0);
      expect(stdout).toMatch(/index.json`? no longer loads in transformers 4\.\d+ to 4\.57: .*rope_parameters/);
    }
  });

  test('releases that did not load the base are not lost, and widening is no loss', async () => {
    const root = repositoryWith([]);
    writeCheckpoint(join(root, 'a'), llama({ model_type: 'granite', architectures: ['GraniteForCausalLM'] }), {
      pointers: true,
    });
    expect(await narrowed(withRope(committed(root)))).toMatchObject([{ from: '4.45', to: '4.57' }]);
    commit(root);
    expect(await narrowed(editJson(root, 'a/config.json', (config) => Object.assign(config, { note: 1 })))).toEqual([]);
    expect(await narrowed(editJson(root, 'a/config.json', (config) => delete config.rope_parameters))).toEqual([]);
  });

  test('an error that stops every release is not told twice, nor is an ignored finding told', async () => {
    const root = withRope(committed());
    write(root, '.shard-lint.json', { ignore: [{ rule: 'unsupported-by-target', reason: 'we need 5' }] });
    expect(await narrowed(remove(root, `b/${SHARD}`))).toEqual([]);
  });
});

test('a run that names several targets says which checkpoint loads in which', async () => {
  const root = withRope(repositoryWith(['a', 'b', 'c']));
  const [older, newer] = ['transformers@4.57', 'transformers@5.0'];
  const output = async (...args) => (await cli(root, args)).stdout;
  expect(await output('--target', `${older},${newer}`)).toContain(
    [
      'By target:',
      '  a/model.safetensors.index.json: fails in transformers 4.57; loads in transformers 5.0',
      '  b/model.safetensors.index.json and c/model.safetensors.index.json: loads in transformers 4.57 and transformers 5.0',
    ].join('\n'),
  );
  write(root, '.shard-lint.json', { target: [older, newer] });
  expect(await output('--format', 'markdown')).toContain('| `a/model.safetensors.index.json` | ❌ fails | ✅ loads |');
  expect(await output('--target', older)).not.toContain('By target');
  expect(await output('--target', older, '--format', 'markdown')).not.toContain('| Checkpoint');
});
