import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { awq, llama, quantized, without } from '../../scripts/checkpoints.js';
import {
  joined,
  legacyTorchFile,
  pickledTensor,
  py,
  stateDict,
  torchFile,
  writeSparse,
} from '../../scripts/weight-files.js';
import { lint } from '../../src/index.js';
import { editJson, editText, read, remove, saved, scratch, write } from '../support/files.js';
import { having } from '../support/models.js';
import { cli, commit, initRepository, verdicts } from '../support/run.js';

const INDEX = 'pytorch_model.bin.index.json';
const SINGLE = 'pytorch_model.bin';
const part = (number) => `pytorch_model-0000${number}-of-00002.bin`;
const TENSOR_BYTES = 320_640;

function single({ config, tensors }, chunks = torchFile(tensors)) {
  const folder = write(scratch(), 'config.json', config);
  writeSparse(join(folder, SINGLE), chunks);
  return folder;
}

function sharded({ config, tensors }, folder = scratch()) {
  const entries = Object.entries(tensors);
  const halves = [entries.slice(0, 20), entries.slice(20)];
  for (const [i, half] of halves.entries()) writeSparse(join(folder, part(i + 1)), torchFile(Object.fromEntries(half)));
  const map = halves.flatMap((half, i) => half.map(([name]) => [name, part(i + 1)]));
  write(folder, INDEX, { metadata: { total_size: TENSOR_BYTES }, weight_map: Object.fromEntries(map) });
  return write(folder, 'config.json', config);
}

/** One shard with these pickled entries, over the storages of `tensors`, and its index. */
function indexed(config, tensors, entries, metadata = {}) {
  const folder = write(scratch(), 'config.json', config);
  const shard = 'pytorch_model-00001-of-00001.bin';
  writeSparse(join(folder, shard), torchFile(tensors, py.dict(entries)));
  return write(folder, INDEX, { metadata, weight_map: Object.fromEntries(entries.map(([name]) => [name, shard])) });
}

/** The folders have no tokenizer. */
const checked = async (folder, options = {}) =>
  (await verdicts(folder, options)).filter((text) => !text.endsWith('missing-preprocessor'));
const nested = torchFile(llama().tensors, py.dict([['state_dict', stateDict(llama().tensors)]]));

test.each([
  ['a single file', () => single(llama()), []],
  ['the legacy format', () => single(llama(), legacyTorchFile(llama().tensors)), []],
  [
    'shards, beside what a trainer leaves',
    () => write(write(sharded(llama()), 'training_args.bin', 'x'), 'optimizer.bin', joined(nested)),
    [],
  ],
  ['AWQ', () => single(awq(llama())), []],
  [
    'AWQ without a scale',
    () => single(without(awq(llama()), 'model.layers.1.mlp.up_proj.scales')),
    ['error incomplete-quant-group'],
  ],
  ['a missing tensor', () => single(without(llama(), 'model.layers.1.mlp.up_proj')), ['error inconsistent-layers']],
  ['a wrong shape', () => single(having(llama(), { 'model.norm.weight': [65] })), ['error shape-mismatch']],
  [
    'a tensor that the index forgot',
    () => editJson(sharded(llama()), INDEX, ({ weight_map }) => delete weight_map['lm_head.weight']),
    ['error index-mismatch'],
  ],
  [
    'nested tensors, and no config to name a library',
    () => remove(single(llama(), nested), 'config.json'),
    ['warning invalid-config'],
  ],
  ['nested tensors', () => single(llama(), nested), ['error invalid-shard']],
  ["nested tensors of another library's", () => single({ config: { architecture: 'resnet50' } }, nested), []],
])('%s', async (_, build, expected) => {
  expect(await checked(build())).toEqual(expected);
});

test('a cut shard shows in a commit', async () => {
  const folder = initRepository(sharded(llama()));
  truncateSync(join(folder, part(2)), 100_000);
  commit(folder);
  expect(await checked(remove(folder, part(2)), { rev: 'HEAD' })).toEqual(['error invalid-shard']);
});

test.each([
  [TENSOR_BYTES, []],
  [TENSOR_BYTES - 12_288, []],
  [TENSOR_BYTES - 1, ['warning implausible-size']],
])('tied tensors count once or twice: a total of %d', async (total, expected) => {
  const { config, tensors } = llama({ tie_word_embeddings: true });
  const entries = Object.entries(tensors).map(([name, tensor], i) => [
    name,
    pickledTensor(name === 'lm_head.weight' ? '0' : `${i}`, tensor),
  ]);
  expect(await checked(indexed(config, tensors, entries, { total_size: total }))).toEqual(expected);
});

test('an index may list values that are no tensors, as it did for bitsandbytes', async () => {
  const { config, tensors } = quantized(
    llama(),
    { quant_method: 'bitsandbytes', load_in_8bit: true },
    (outputs, inputs) => ({
      weight: ['I8', [outputs, inputs]],
      SCB: ['F32', [outputs]],
    }),
  );
  const entries = Object.entries(tensors).flatMap(([name, tensor], i) => [
    [name, pickledTensor(`${i}`, tensor)],
    ...(name.endsWith('SCB') ? [[name.replace('SCB', 'weight_format'), py.text('row')]] : []),
  ]);
  expect(await checked(indexed(config, tensors, entries))).toEqual([]);
});

test('tensors that cannot be described are a stated skip', async () => {
  const subclass = py.call('torch._utils._rebuild_wrapper_subclass', py.global('torchao.Int4Tensor'));
  const [checkpoint] = (await lint({ cwd: single(llama(), torchFile({}, py.dict([['a', subclass]]))) })).checkpoints;
  expect(checkpoint.status).toBe('passed');
  expect(checkpoint.skipped.map(({ reason }) => reason)).toContainEqual(
    expect.stringContaining('their kind of tensor'),
  );
});

test.each([
  ['absent', (folder) => remove(folder, INDEX)],
  ['cut short', (folder) => editText(folder, INDEX, (text) => text.slice(0, text.indexOf('"model.norm')))],
  ['wrong', (folder) => editText(folder, INDEX, (text) => text.replace(part(2), part(1)))],
])('fix rebuilds an index that is %s, also beside safetensors', async (_, damage) => {
  const folder = sharded(llama(), saved(llama()));
  const sound = JSON.parse(read(folder, INDEX));
  expect((await cli(damage(folder), ['fix', '--write', '.'])).status).toBe(0);
  expect(JSON.parse(read(folder, INDEX))).toEqual(sound);
});

test('diff sees the same tensors in both formats', async () => {
  const { stdout } = await cli(scratch(), ['diff', sharded(llama()), saved(llama(), { shards: 2 })]);
  expect(stdout).toContain('format: bin to safetensors');
  expect(stdout).not.toMatch(/tensors? (added|removed)|shapes/);
});
