import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { awq, llama, shardName, WIDE } from '../../scripts/checkpoints.js';
import { editJson, editText, saved, write } from '../support/files.js';
import { configured, reshaped } from '../support/models.js';
import { findings } from '../support/run.js';

// One slip in a sound folder is one finding, which names it.

const withFields = (fields) => () => saved(configured(llama(), fields));
const pruned = reshaped(llama({ pruned_heads: { 0: [1] } }), (shape, name) =>
  name === 'model.layers.0.self_attn.q_proj.weight' ? [48, 64] : shape,
);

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
  ['pruned heads', () => saved(pruned), 'error', 'no longer applies pruned_heads'],
  ['a length in quotes', () => editJson(saved(llama()), 'tokenizer_config.json', (settings) => Object.assign(settings, { model_max_length: '4096' })), 'error', 'model_max_length is "4096"'],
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
])('a slip in a tower counts only if the class builds it: %s', async (className, counts) => {
  const config = { model_type: 'siglip', architectures: [className], text_config: { hidden_act: 'swoosh' } };
  const found = await findings(saved({ ...llama(), config }));
  expect(found.some(({ message }) => message.includes('swoosh'))).toBe(counts);
});
