import { renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { awq, INDEX, llama, shardName, WIDE, without } from '../../scripts/checkpoints.js';
import { editJson, editText, remove, saved, write } from '../support/files.js';
import { configured, llava, plus, renamed, reshaped, unknown } from '../support/models.js';
import { findings, verdicts } from '../support/run.js';

// One mistake in a sound folder is one finding, which names it.

const withFields = (fields) => () => saved(configured(llama(), fields));

function downloadedTwice() {
  const [folder, name] = [saved(llama()), shardName(2, 3)];
  renameSync(join(folder, name), join(folder, name.replace('.', ' (1).')));
  return folder;
}

function cutAwq() {
  const model = awq(llama({ ...WIDE, num_hidden_layers: 2 }), 128);
  const folder = saved(model, { shards: 1, index: null, nameOf: () => 'model.safetensors', pointers: true });
  return editText(folder, 'model.safetensors', (text) =>
    text.replace(/(?<=size )\d+/, (size) => Math.round(size * 0.8)),
  );
}

const marian = () =>
  write(
    saved(llama({ model_type: 'novel', architectures: ['MarianMTModel'], auto_map: undefined })),
    'generation_config.json',
    { max_new_tokens: 0 },
  );

// biome-ignore format: one row a case
test.each([
  ['a null width', withFields({ hidden_size: null }), 'error', 'hidden_size is null, not an integer, so transformers cannot build'],
  ['half a layer', withFields({ num_hidden_layers: 4.5 }), 'error', 'num_hidden_layers is 4.5'],
  ['a negative size', withFields({ vocab_size: -1, pad_token_id: 0 }), 'error', 'vocab_size is -1; the tensors say 96'],
  ['heads that divide nothing', withFields({ num_attention_heads: 3 }), 'error', 'num_attention_heads (3) does not divide hidden_size'],
  ['a length in quotes', () => editJson(saved(llama()), 'tokenizer_config.json', (settings) => Object.assign(settings, { model_max_length: '4096' })), 'error', 'model_max_length is "4096"'],
  ['a lost tower', () => saved(without(llava(llama({ hidden_act: 'prelu' })), /vision_tower/)), 'error', 'vision_tower is missing'],
  ['a shard that was downloaded twice', downloadedTwice, 'error', '(1).safetensors'],
  ['a cut AWQ file behind a pointer', cutAwq, 'warning', 'when quantized so'],
])('%s', async (_, make, severity, text) => {
  expect(await findings(make())).toMatchObject([{ severity, message: expect.stringContaining(text) }]);
});

test('NaN is a number', async () => {
  const folder = editText(saved(llama({ attention_dropout: 0.25 })), 'config.json', (text) =>
    text.replace('0.25', 'NaN'),
  );
  expect(await findings(folder)).toEqual([]);
});

test('a translation model has its generation config checked', async () => {
  expect((await findings(marian())).map(({ rule }) => rule)).toContain('invalid-generation-config');
});

test.each([
  ['SiglipModel', true],
  ['SiglipForImageClassification', false],
])('a typo in a tower counts only if the class builds it: %s', async (className, counts) => {
  const config = { model_type: 'siglip', architectures: [className], text_config: { hidden_act: 'swoosh' } };
  const found = await findings(saved({ ...llama(), config }));
  expect(found.some(({ message }) => message.includes('swoosh'))).toBe(counts);
});

describe('implausible-size', () => {
  const SHARDS = [1, 2, 3].map((number) => shardName(number, 3));
  const withTotal = (model, totalOf, pointers = true) =>
    editJson(saved(model, { pointers }), INDEX, ({ metadata }) =>
      Object.assign(metadata, { total_size: totalOf(metadata.total_size) }),
    );
  const shrunk = (folder, bytes) =>
    editText(folder, SHARDS[1], (text) => text.replace(/\d+\n$/, (size) => `${Number(size) - bytes}\n`));
  const cast = ({ config, tensors }, dtypeOf) => ({
    config,
    tensors: Object.fromEntries(Object.entries(tensors).map(([name, [, shape]]) => [name, [dtypeOf(name), shape]])),
  });

  test.each([
    [
      'one byte off, against headers',
      () => withTotal(llama(), (total) => total + 1, false),
      'warning',
      'the shards are whole',
    ],
    [
      'a shortfall',
      () => shrunk(saved(unknown(llama()), { pointers: true }), 6000),
      'warning',
      'either a shard is cut short, or the total is stale',
    ],
    ['a shortfall that the config proves', () => shrunk(saved(llama(), { pointers: true }), 2000), 'error', SHARDS[1]],
    [
      'the same in 32 bits',
      () =>
        shrunk(
          saved(
            cast(llama(), () => 'F32'),
            { pointers: true },
          ),
          2000,
        ),
      'error',
      SHARDS[1],
    ],
    [
      'empty tensors with a total to match',
      () =>
        saved(
          reshaped(llama(), (shape, name) => (name.includes('mlp') ? [0] : shape)),
          { pointers: true },
        ),
      'error',
      'tensors are empty',
    ],
    ['a total left from 32 bits', () => withTotal(llama(), (total) => total * 2), 'warning', 'the total is stale'],
    ['a surplus beyond headers', () => withTotal(llama(), (total) => total / 2), 'warning', 'larger'],
    [
      'a total in GB',
      () =>
        remove(
          withTotal(unknown(llama()), () => 13.5),
          ...SHARDS,
        ),
      'warning',
      'cannot be the bytes',
    ],
    [
      'a total too small for the config',
      () =>
        remove(
          withTotal(llama(), (total) => total / 5),
          ...SHARDS,
        ),
      'warning',
      'they are empty',
    ],
    ['0, which is unknown', () => withTotal(llama(), () => 0)],
    [
      'matrices cast to FP8',
      () =>
        saved(
          cast(llama(), (name) => (name.includes('proj') ? 'F8_E4M3' : 'BF16')),
          { pointers: true },
        ),
    ],
  ])('%s', async (_, make, severity = '', text = '') => {
    expect(await findings(make(), { require: 'index' })).toMatchObject(
      severity ? [{ rule: 'implausible-size', severity, message: expect.stringContaining(text) }] : [],
    );
  });

  test('a total in file bytes is sound', async () => {
    const folder = saved(llama());
    const total_size = SHARDS.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
    expect(
      await verdicts(editJson(folder, INDEX, (index) => Object.assign(index, { metadata: { total_size } }))),
    ).toEqual([]);
  });

  test('a .bin surplus proves nothing', async () => {
    const index = 'pytorch_model.bin.index.json';
    const folder = saved(llama(), { pointers: true, index, nameOf: (n) => `pytorch_model-${n}-of-3.bin` });
    expect(
      await verdicts(
        editJson(folder, index, ({ metadata }) => Object.assign(metadata, { total_size: metadata.total_size / 2 })),
      ),
    ).toEqual([]);
  });
});

test('a model’s own code may keep its embedding and head among the layers', async () => {
  const layers = without(unknown(llama({ num_hidden_layers: 5 })), /embed_tokens|lm_head|layers\.0\./);
  const model = plus(renamed(layers, /^model\./, ''), 'layers.0.wte.weight', 'layers.5.linear.weight');
  const folder = saved(configured(model, { num_hidden_layers: 4, auto_map: { AutoModel: 'own.Own' } }));
  expect((await findings(folder)).filter(({ message }) => message.includes('beyond'))).toEqual([]);
});
