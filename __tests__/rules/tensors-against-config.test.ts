import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { awq, INDEX, llama, moe, shardName, without } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { editJson, editText, remove, saved, write } from '../support/files.js';
import { configured, having, llava, renamed, reshaped, unknown } from '../support/models.js';
import { findings, verdicts } from '../support/run.js';

const headless = (fields) => without(llama(fields), 'lm_head');
const UP = 'model.layers.2.mlp.up_proj.weight';

function expectOne(found, rule, severity, text) {
  expect(found).toMatchObject(severity ? [{ rule, severity, message: expect.stringContaining(text) }] : []);
}

describe('missing-component', () => {
  const classifier = { architectures: ['LlamaForSequenceClassification'] };
  const smolLm = {
    model_type: 'smollm3',
    pad_token_id: 0,
    architectures: ['SmolLM3ForCausalLM'],
    tie_word_embeddings: undefined,
  };
  test.each([
    ['no embedding', without(llama(), 'model.embed'), 'error', 'model.embed_tokens.weight'],
    ['no final norm', without(llama(), 'model.norm'), 'error', 'model.norm.weight'],
    ['no head, untied', headless(), 'error', 'tie_word_embeddings is false'],
    ['no head, untied by default', headless({ tie_word_embeddings: undefined }), 'error', 'so it is taken as false'],
    ['no head, tied', headless({ tie_word_embeddings: true })],
    ['no head, tied by default', headless(smolLm)],
    ['no head in a backbone', renamed(headless({ architectures: ['LlamaModel'] }), /^model\./, '')],
    ['a classifier', having(headless(classifier), { 'score.weight': [2, 64] })],
    ['no head in a classifier', headless(classifier), 'error', 'score.weight is missing'],
    ['a reward head in its place', having(headless(), { 'v_head.weight': [1, 64] }), 'warning', 'lm_head'],
    ['no projector', without(llava(), 'multi_modal'), 'error', 'multi_modal_projector'],
    ['no layer in the tower', without(llava(), 'vision_tower.encoder'), 'error', 'vision_tower.encoder is missing'],
    [
      'a dense model under a sparse config',
      configured(llama(), moe().config),
      'error',
      'first_k_dense_replace is 1; the tensors say 4',
    ],
    ['a sparse config whose layers are all dense', moe({ first_k_dense_replace: 4 })],
    [
      'a counted stack with no layers',
      configured(unknown(llama()), { architectures: ['Novel'], num_single_layers: 9 }),
      'warning',
      'num_single_layers',
    ],
    ['no head, tied in the nested config', llava(headless({ tie_word_embeddings: true }))],
    ['no head in another family', unknown(headless()), 'warning', 'the head'],
    ['no layers', without(llama(), 'model.layers'), 'error', 'no layers'],
    ['no tower', without(llava(), 'vision'), 'error', 'vision_config'],
    ['no tower in another family', unknown(without(llava(), 'vision')), 'warning', 'vision_config'],
    ['a whole multimodal model', llava()],
  ])('%s', async (_, model, severity = '', text = '') => {
    expectOne(await findings(saved(model, { pointers: true })), 'missing-component', severity, text);
  });

  test('an embedding model keeps its parent’s class name and needs no head', async () => {
    expect(await verdicts(write(saved(renamed(headless(), /^model\./, '')), 'modules.json', '[]'))).toEqual([]);
  });

  test('an unknown family is a stated skip', async () => {
    const [{ skipped }] = (await lint({ cwd: saved(unknown(llama())) })).checkpoints;
    expect(skipped).toContainEqual({ rule: 'shape-mismatch', reason: expect.stringContaining('NovelForCausalLM') });
  });
});

describe('shape-mismatch', () => {
  test.each([
    ['hidden size', configured(llama(), { hidden_size: 128 }), 'error', 'hidden_size is 128'],
    ['intermediate size', configured(llama(), { intermediate_size: 96 }), 'error', 'intermediate_size is 96'],
    ['key heads', configured(llama(), { num_key_value_heads: 4 }), 'error', 'num_key_value_heads is 4'],
    ['key heads left to their default', configured(llama(), { num_key_value_heads: undefined }), 'error', 'k_proj'],
    ['head size', configured(llama(), { head_dim: 32 }), 'error', 'head_dim is 32'],
    ['expert size', configured(moe(), { moe_intermediate_size: 16 }), 'error', 'moe_intermediate_size is 16'],
    ['a packed weight', configured(awq(llama()), { intermediate_size: 256 }), 'error', 'intermediate_size is 256'],
    ['a nested config', llava(configured(llama(), { vocab_size: 100 })), 'error', 'text_config.vocab_size is 100'],
    ['one transposed tensor', having(llama(), { [UP]: [64, 128] }), 'error', UP],
    ['vocabulary in another family', unknown(configured(llama(), { vocab_size: 100 })), 'warning', 'vocab_size is 100'],
    ['one layer in another family', having(unknown(llama()), { [UP]: [120, 64] }), 'warning', UP],
    ['an empty tensor that siblings give a shape', having(unknown(llama()), { [UP]: [0] }), 'error', 'is empty'],
    ['a flattened tensor', having(unknown(llama()), { [UP]: [128 * 64] }), 'error', 'is flattened'],
    ['every tensor empty', reshaped(unknown(llama()), () => [0]), 'error', 'is empty'],
    ['an empty tensor that nothing gives a shape', having(unknown(llama()), { 'model.placeholder': [0] })],
    [
      'widths that grow by layer',
      reshaped(unknown(llama()), (shape, name, i) => (name.includes('up_proj') ? [i, 64] : shape)),
    ],
  ])('%s', async (_, model, severity = '', text = '') => {
    expectOne(await findings(saved(model)), 'shape-mismatch', severity, text);
  });
});

describe('misnamed-tensors', () => {
  test.each([
    [/^/, '_orig_mod.', 'error'],
    [/^/, 'module.', 'error'],
    [/^/, 'base_model.model.', 'error'],
    [/(?<=[qv]_proj\.)/, 'base_layer.', 'error'],
    [/(?<=layers\.\d\.)/, '_checkpoint_wrapped_module.', 'error'],
    [/(?<=layers\.\d\.).*/, '_flat_param', 'error'],
    [/^/, 'model.', 'warning'],
    [/^/, 'policy.', 'error'],
  ])('%s to %s', async (from, to, severity) => {
    expectOne(await findings(saved(renamed(llama(), from, to), { pointers: true })), 'misnamed-tensors', severity, '');
  });

  test('a repeated language_model is wrong, and other repeats are not', async () => {
    expect(await verdicts(saved(renamed(llava(), 'language_model.', 'language_model.language_model.')))).toEqual([
      'error misnamed-tensors',
    ]);
    expect(await verdicts(saved(renamed(unknown(llava()), 'encoder.', 'encoder.encoder.')))).toEqual([]);
  });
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
      'a hollow model with a total to match',
      () =>
        saved(
          reshaped(llama(), (shape, name) => (name.includes('mlp') ? [0] : shape)),
          { pointers: true },
        ),
      'error',
      'hollow',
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
      'hollow',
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
    expectOne(await findings(make(), { require: 'index' }), 'implausible-size', severity, text);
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
