import { expect, test } from '@jest/globals';
import { llama, without } from '../../scripts/checkpoints.js';
import { saved, write } from '../support/files.js';
import { configured, having, inLayers, renamed } from '../support/models.js';
import { findings, verdicts } from '../support/run.js';

const said = (model) => verdicts(saved(model, { shards: 1 }));

const dory = having(
  configured(without(llama(), /norm/), {
    model_type: 'dory',
    architectures: ['DoryForCausalLM'],
    head_dim: 16,
    num_hidden_layers: 8,
    layer_types: [0, 1, 2, 3].flatMap(() => ['full_attention', 'mlp']),
    n_input_layers: 2,
    n_output_layers: 2,
  }),
  {
    'lm_head.logit_scale': [96],
    ...inLayers({
      lambda_1: [64],
      lambda_2: [64],
      'self_attn.sqk': [64],
      'self_attn.s_gate': [64],
      'self_attn.gate_proj.weight': [64, 64],
      'mlp.suv_gate': [128],
      'mlp.suv_up': [128],
    }),
  },
);
const BLOCKS = { self_attn: [0, 'mixer'], lambda_1: [0, 'attn_alpha'], mlp: [1, 'mixer'], lambda_2: [1, 'mlp_alpha'] };
const inPairs = renamed(dory, /layers\.(\d)\.(\w+)/, (_, layer, module) => {
  const [half, name] = BLOCKS[module];
  return `layers.${2 * layer + half}.${name}`;
});

test('a config that counts each half of a layer fits weights in either layout', async () => {
  expect(await said(dory)).toEqual([]);
  expect(await said(inPairs)).toEqual([]);
  expect(await said(without(inPairs, 'model.layers.7.'))).toEqual(['error inconsistent-layers']);
});

/** Some names against an entry with one tensor in each of two layers. */
function saidOf(names, facts, options = {}) {
  const model = {
    loops: { 'model.language_model.layers.{i}': '2' },
    tensors: [{ name: 'model.language_model.layers.{i}.query', shape: [8] }],
  };
  const entry = { type: 'tiny', classes: { TinyModel: model }, ...facts };
  const tensors = Object.fromEntries(names.map((name) => [name, ['BF16', [8]]]));
  const folder = saved({ config: { model_type: 'tiny' }, tensors }, { shards: 1 });
  write(folder, 'tiny.mjs', `export const entries = [${JSON.stringify(entry)}];`);
  return findings(folder, { plugins: ['tiny.mjs'], ...options }).then((found) =>
    found.filter(({ rule }) => rule === 'misnamed-tensors').map(({ severity, subject }) => `${severity} ${subject}`),
  );
}

test('only releases from 5.23 skip a spare level in the language model', async () => {
  const names = [0, 1].map((i) => `model.language_model.model.layers.${i}.query`);
  const newest = { library: 'transformers 5.27.1' };
  expect(await saidOf(names, newest)).toEqual([]);
  expect(await saidOf(names, newest, { target: ['transformers@5.23'] })).toEqual([]);
  expect(await saidOf(names, newest, { target: ['transformers@5.22'] })).toEqual(['error inner model']);
  expect(await saidOf(names, { library: 'transformers 5.17.0' })).toEqual(['error prefix']);
});
