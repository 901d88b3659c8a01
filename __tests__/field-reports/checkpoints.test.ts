// Faults that people reported of published checkpoints, and sound ones that were taken for faults, rebuilt small.
import { statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  awq,
  INDEX,
  llama,
  moe,
  pointerText,
  shardName,
  without,
  writeCheckpoint,
  writeShard,
} from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { editJson, remove, saved, write } from '../support/files.js';
import { configured, having, inLayers, llava, renamed, reshaped, unknown } from '../support/models.js';
import { verdicts } from '../support/run.js';

const SINGLE = { shards: 1, index: null, nameOf: () => 'model.safetensors' };
const FP16 = { index: 'model.safetensors.index.fp16.json', nameOf: (n, total) => shardName(n, total, 'model.fp16') };
const shards = (total, stem = 'model') => Array.from({ length: total }, (_, i) => shardName(i + 1, total, stem));
const [FIRST, SECOND, THIRD] = shards(3);
const POINTER = pointerText('a'.repeat(64), 25e6);
const HEAD = 'lm_head.weight';
const DRAFT = { 'mtp.fc.weight': [64, 128], 'mtp.norm.weight': [64] };

const pointers = (model, options = {}) => saved(model, { pointers: true, ...options });
const withIndex = (folder, edit) => editJson(folder, INDEX, edit);
const withMap = (folder, edit) => withIndex(folder, (index) => edit(index.weight_map));
const withMetadata = (folder, fields) => withIndex(folder, (index) => Object.assign(index.metadata, fields));
const resharded = (model, options) =>
  writeCheckpoint(remove(saved(llama()), ...shards(3)), model, { index: null, ...options });
const gemma4 = () =>
  having(
    llama({
      model_type: 'gemma4_text',
      architectures: ['Gemma4ForCausalLM'],
      num_kv_shared_layers: 2,
      head_dim: 16,
      global_head_dim: 16,
      hidden_size_per_layer_input: 0,
    }),
    inLayers({
      'pre_feedforward_layernorm.weight': [64],
      'post_feedforward_layernorm.weight': [64],
      'self_attn.q_norm.weight': [16],
      'self_attn.k_norm.weight': [16],
      layer_scalar: [1],
    }),
  );

function adapter(prefix, shape) {
  const tensors = Object.fromEntries(
    [0, 1].flatMap((n) => [
      [`${prefix}base_model.model.model.layers.${n}.self_attn.q_proj.lora_A.weight`, ['F32', shape]],
      [`${prefix}base_model.model.model.layers.${n}.self_attn.q_proj.lora_B.weight`, ['F32', shape.toReversed()]],
    ]),
  );
  return write(saved({ tensors }, { ...SINGLE, nameOf: () => 'adapter_model.safetensors' }), 'adapter_config.json', {
    peft_type: 'LORA',
  });
}

/** Adds a file of tensors, and lists those in `listed` there. */
function withSidecar(folder, name, shapes, listed = Object.keys(shapes)) {
  writeShard(join(folder, name), Object.entries(having({}, shapes).tensors));
  return withIndex(folder, (index) => {
    index.metadata = {};
    for (const tensor of listed) index.weight_map[tensor] = name;
  });
}

function cut(folder, name, lengthOf) {
  const { size } = statSync(join(folder, name));
  for (const length of lengthOf(size)) truncateSync(join(folder, name), length);
  return folder;
}

function cacheLink() {
  const folder = remove(saved(llama()), SECOND);
  symlinkSync('../../blobs/0123abcd', join(folder, SECOND));
  return folder;
}

// biome-ignore format: one row a report
const BROKEN = [
  ['a wrapper segment inside every layer name', () => pointers(renamed(llama(), /(?<=layers\.\d\.)/, 'module.')), ['error misnamed-tensors']],
  ['experts outside the language model', () => pointers(renamed(llava(moe()), /^language_model\.(?=.*experts)/, '')), ['error inconsistent-layers', 'warning unused-tensors']],
  ['a trainer’s wrapper and no config', () => pointers({ tensors: renamed(llama(), /^/, 'module.').tensors }), ['error misnamed-tensors', 'warning invalid-config']],
  ['the bare backbone of an untied model', () => saved(renamed(without(llama(), HEAD), /^model\./, ''), SINGLE), ['error missing-component']],
  ['a compiled adapter', () => adapter('_orig_mod.', [8, 64]), ['error misnamed-tensors']],
  ['an older set of shards', () => writeCheckpoint(pointers(llama()), llama(), { shards: 2, index: null, pointers: true }), ['warning leftover-weights']],
  ['a stray single file', () => writeCheckpoint(pointers(llama()), llama(), { ...SINGLE, pointers: true }), ['error leftover-weights']],
  ['a superseded tensor that wins', () => withSidecar(saved(llama()), 'z.safetensors', { ...DRAFT, [HEAD]: [96, 64] }, Object.keys(DRAFT)), ['error index-mismatch', 'warning missing-component']],
  ['a reused shard with stale tensors', () => withSidecar(saved(llama()), 'old.safetensors', { a: [1], b: [1], [HEAD]: [96, 64] }, ['a']), ['error index-mismatch', 'error index-mismatch', 'warning unused-tensors']],
  ['the last shard absent', () => remove(pointers(llama()), THIRD), ['error missing-shard']],
  ['the last files of an export with no index absent', () => remove(pointers(llama(), { shards: 8, index: null, nameOf: (n, total) => shardName(n, total, 'output') }), ...shards(8, 'output').slice(6)), ['error missing-shard']],
  ['a middle shard absent', () => remove(saved(llama()), SECOND), ['error missing-shard']],
  ['shard zero absent, and a sidecar making up the count', () => write(remove(pointers(llama(), { nameOf: (n) => shardName(n - 1, 2) }), shardName(0, 2)), 'mtp.safetensors', POINTER), ['error missing-shard']],
  ['159 of 163 shards', () => remove(pointers(llama({ num_hidden_layers: 20 }), { shards: 163 }), ...shards(163).slice(159)), ['error missing-shard']],
  ['the source’s index over quantized shards', () => resharded(awq(llama()), { shards: 2 }), ['error missing-shard']],
  ['an index from an earlier export', () => resharded(llama(), { shards: 2, pointers: true }), ['error missing-shard']],
  ['an obsolete index beside a single file', () => resharded(llama(), SINGLE), ['warning missing-shard']],
  ['a variant’s index without its shards', () => remove(writeCheckpoint(saved(llama()), llama(), FP16), ...shards(3, 'model.fp16')), ['error missing-shard']],
  ['some shards renamed', () => write(remove(pointers(llama()), THIRD), shardName(3, 4), POINTER), ['error missing-shard']],
  ['no index uploaded, pushed or copied', () => pointers(llama(), { index: null }), ['error missing-index']],
  ['a declared draft layer that is absent', () => pointers(llama({ mtp_num_hidden_layers: 1 })), ['warning missing-component']],
  ['draft layers dropped by a re-save or a merge', () => pointers(moe({ num_nextn_predict_layers: 1 })), ['warning missing-component']],
  ['draft layers whose count was stripped', () => pointers(having(llama(), DRAFT)), ['warning missing-component']],
  ['an entry for a tensor never written', () => withMap(saved(llama()), (map) => Object.assign(map, { 'model.extra': FIRST })), ['error index-mismatch']],
  ['skipped draft tensors still listed', () => withMap(saved(llama({ mtp_num_hidden_layers: 1 })), (map) => Object.assign(map, { 'mtp.fc.weight': THIRD })), ['error index-mismatch']],
  ['the last layer’s entries cut from the map', () => withMap(pointers(llama()), (map) => ['q', 'v'].map((p) => delete map[`model.layers.3.self_attn.${p}_proj.weight`])), ['error inconsistent-layers']],
  ['an index that missed the draft sidecar', () => write(pointers(llama({ mtp_num_hidden_layers: 1 })), 'model-mtp.safetensors', POINTER), ['warning missing-component']],
  ['layers and the head dropped, the index rebuilt', () => pointers(without(llama(), /layers\.[23]\.|lm_head/)), ['error inconsistent-layers', 'error missing-component']],
  ['an untied model with no head', () => pointers(without(llama(), HEAD)), ['error missing-component']],
  ['a tied pair stored only as the head', () => pointers(without(llama({ tie_word_embeddings: true }), 'model.embed')), ['warning missing-component']],
  ['a third of the tensors ungathered', () => saved(reshaped(llama(), (shape, _, i) => (i % 3 ? shape : [0]))), ['error shape-mismatch']],
  ['an adapter with no data', () => adapter('', [0]), ['error shape-mismatch']],
  ['scattered tensors ungathered', () => saved(reshaped(unknown(llama()), (shape, _, i) => ([5, 17, 30].includes(i) ? [0] : shape))), ['error shape-mismatch']],
  ['a shard of zeros', () => cut(saved(llama()), SECOND, (size) => [0, size]), ['error invalid-shard']],
  ['a zero-byte upload', () => write(pointers(llama()), FIRST, ''), ['error missing-shard']],
  ['half a single file', () => cut(saved(llama(), SINGLE), 'model.safetensors', (size) => [size / 2]), ['error invalid-shard']],
  ['a cache link in place of its blob', cacheLink, ['error missing-shard']],
  ['tensors dropped and the total kept', () => withMetadata(pointers(llama()), { total_size: 400_000 }), ['warning implausible-size']],
  ['a parameter count far too small', () => withMetadata(pointers(llama()), { total_parameters: 960 }), ['warning implausible-size']],
  ['a vocabulary raised in the config', () => saved(configured(llama(), { vocab_size: 100 })), ['error shape-mismatch']],
  ['an embedding resized without the config', () => saved(configured(llama({ vocab_size: 104 }), { vocab_size: 96 })), ['error shape-mismatch']],
  ['no metadata', () => withIndex(pointers(llama()), (index) => delete index.metadata), ['error invalid-index']],
  ['one entry left as .bin', () => withMap(pointers(llama()), (map) => Object.assign(map, { [HEAD]: THIRD.replace('safetensors', 'bin') })), ['error missing-shard', 'warning invalid-index']],
];

test.each(BROKEN)('broken: %s', async (_, make, expected) => {
  expect(await verdicts(make())).toEqual(expected);
});

test.each([
  ['pointers copied in place of shards', () => pointers(llama()), 'error missing-shard'],
  ['a single file cloned without git-lfs', () => pointers(llama(), SINGLE), 'error missing-shard'],
  ['a config cloned without git-lfs', () => write(saved(llama()), 'config.json', POINTER), 'error invalid-config'],
])('broken only where weights are required: %s', async (_, make, expected) => {
  expect(await verdicts(make(), { require: 'weights' })).toEqual([expected]);
  expect(await verdicts(make())).toEqual([]);
});

// biome-ignore format: one row a report
const SOUND = [
  ['shared-KV layers without keys and values', () => saved(without(gemma4(), /layers\.[23]\.self_attn\.[kv]_/))],
  ['shared-KV layers with them', () => saved(gemma4())],
  ['tied embeddings and no head', () => saved(without(llama({ tie_word_embeddings: true }), HEAD))],
  ['a family that ties by default', () => saved(without(configured(gemma4(), { tie_word_embeddings: undefined }), HEAD))],
  ['a tied model with a copy of the head', () => saved(llama({ tie_word_embeddings: true }))],
  ['the bare backbone of a tied model', () => saved(renamed(without(llama({ tie_word_embeddings: true }), HEAD), /^model\./, ''), SINGLE)],
  ['tiny shards', () => pointers(llama(), { shards: 39 })],
  ['a true parameter count over packed weights', () => withMetadata(saved(awq(llama())), { total_parameters: 160_320 })],
  ['a consolidated set', () => writeCheckpoint(saved(llama()), { tensors: renamed(llama(), 'model.', '').tensors }, { index: 'consolidated.safetensors.index.json', nameOf: (n, total) => shardName(n, total, 'consolidated') })],
  ['a variant beside the default', () => writeCheckpoint(saved(llama()), llama(), FP16)],
  ['an indexed sidecar', () => withSidecar(saved(llama({ mtp_num_hidden_layers: 1 })), 'mtp.safetensors', DRAFT)],
  ['three shards numbered from zero "of 2"', () => saved(llama(), { nameOf: (n) => shardName(n - 1, 2) })],
  ['empty header metadata', () => saved(llama(), { metadata: {} })],
  ['no header metadata, which only old loaders need', () => saved(llama(), { metadata: null })],
  ['no total_size', () => withMetadata(pointers(llama()), { total_size: undefined })],
  ['an index over 25 MB', () => withMetadata(pointers(llama()), { note: 'x'.repeat(26e6) })],
  ['an adapter', () => adapter('', [8, 64])],
];

test.each(SOUND)('sound: %s', async (_, make) => {
  const { checkpoints } = await lint({ cwd: make() });
  expect(checkpoints.length).toBeGreaterThan(0);
  for (const checkpoint of checkpoints) expect(checkpoint).toMatchObject({ status: 'passed', findings: [] });
});

test('sound: an overlay shard that the index chooses only warns of other loaders', async () => {
  expect(await verdicts(withSidecar(saved(llama()), 'overlay.safetensors', { [HEAD]: [96, 64] }))).toEqual([
    'warning index-mismatch',
  ]);
});

test('sound: an index so large that it is in LFS is not checked, and not failed', async () => {
  const report = await lint({ cwd: write(pointers(llama()), INDEX, POINTER) });
  expect(report).toMatchObject({ checkpoints: [{ status: 'not-checked' }], summary: { failed: false } });
});
