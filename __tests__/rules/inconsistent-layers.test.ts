import { expect, test } from '@jest/globals';
import { awq, llama, moe, without } from '../../scripts/checkpoints.js';
import { saved } from '../support/files.js';
import { configured, having, llava, renamed, unknown } from '../support/models.js';
import { findings } from '../support/run.js';

const deep = (fields = {}) => unknown(llama({ num_hidden_layers: 12, ...fields }));
const lintOf = (model) => findings(saved(model, { pointers: true }), { require: 'index' });
const bare = ({ tensors }) => ({ tensors });
const stages = (lengths) =>
  having(
    {},
    Object.fromEntries(
      lengths.flatMap((length, stage) =>
        Array.from({ length }, (_, block) =>
          ['conv1', 'conv2'].map((module) => [`stages.${stage}.blocks.${block}.${module}.weight`, [2]]),
        ).flat(),
      ),
    ),
  );

test.each([
  [
    'a tensor of an inner layer',
    without(deep(), 'model.layers.5.mlp.up_proj'),
    'error',
    'model.layers.5.mlp.up_proj is',
  ],
  ['a module', without(deep(), 'model.layers.5.self_attn.'), 'error', 'model.layers.5.self_attn is'],
  ['a tensor, with no config', bare(without(deep(), 'model.layers.5.mlp.up_proj')), 'error', 'layers.5.mlp.up_proj'],
  ['a packed module', without(awq(deep()), 'model.layers.5.mlp.up_proj'), 'error', 'layers.5.mlp.up_proj'],
  ['a tensor of the last layer', without(deep(), 'model.layers.11.input_'), 'warning', 'layers.11.input_layernorm'],
  ['the same in a known family', without(llama(), 'model.layers.3.input_'), 'error', 'layers.3.input_layernorm'],
  ['a tensor of two layers', without(deep(), /layers\.[45]\.input_/), 'warning', 'layers.{4..5}.input_layernorm'],
  ['a tensor of every layer of a known family', without(llama(), /o_proj/), 'error', 'layers.{0..3}.self_attn.o_proj'],
  ['a tensor of the one dense layer', without(moe(), 'model.layers.0.mlp.up_proj'), 'error', 'layers.0.mlp.up_proj'],
  [
    'the weight of a module with a bias',
    having(deep(), { 'pooler.dense.bias': [2] }),
    'warning',
    'pooler.dense.weight',
  ],
  ['inner layers', without(deep(), /layers\.[56]\./), 'error', 'model.layers.{5..6} are'],
  ['an inner layer, with no config', bare(without(deep(), 'model.layers.5.')), 'error', 'model.layers.5 is'],
  ['the last layer of a known family', without(llama(), 'model.layers.3.'), 'error', 'num_hidden_layers is 4'],
  ['the last layer of another', without(deep(), 'model.layers.11.'), 'warning', 'num_hidden_layers is 12'],
  [
    'the last layer under remote code',
    configured(without(llama(), 'model.layers.3.'), { auto_map: { AutoModel: 'maker/model--m.M' } }),
    'warning',
    'layers.3',
  ],
  [
    'the last layer of a nested config',
    llava(without(llama(), 'model.layers.3.')),
    'error',
    'text_config.num_hidden_layers is 4',
  ],
  [
    'the last layer of a tower',
    without(llava(), 'vision_tower.encoder.layers.2.'),
    'warning',
    'vision_config.num_hidden_layers is 3',
  ],
  ['a block of a stage', without(stages([2, 4]), 'stages.1.blocks.2.'), 'warning', 'stages.1.blocks.2'],
  ['an expert', without(unknown(moe()), 'model.layers.2.mlp.experts.1.'), 'error', 'model.layers.2.mlp.experts.1 '],
  [
    'the last expert of one layer, with no config',
    bare(without(moe(), 'model.layers.2.mlp.experts.3.')),
    'error',
    'experts.3',
  ],
  ['the last expert of every layer', without(moe(), /experts\.3\./), 'error', 'model.layers.{1..3}.mlp.experts.3 '],
  ['a tensor of an expert', without(unknown(moe()), 'model.layers.2.mlp.experts.1.up'), 'error', 'experts.1.up_proj'],
  ['every expert', without(moe(), /\.experts/), 'error', 'model.layers.{1..3}.mlp.experts are'],
  [
    'nothing, but a layer is extra',
    configured(llama(), { num_hidden_layers: 3 }),
    'warning',
    'model.layers.3 lies beyond',
  ],
  [
    'all but a few of a billion layers',
    configured(llama(), { num_hidden_layers: 1e9 }),
    'error',
    'model.layers.{4..999999999}',
  ],
  [
    'nothing, but a layer is number four billion',
    having(llama(), { 'model.layers.4000000000.a.weight': [1] }),
    'warning',
    'model.layers.4000000000 lies beyond',
  ],
])('lost: %s', async (_, model, severity, text) => {
  expect(await lintOf(model)).toMatchObject([
    { rule: 'inconsistent-layers', severity, message: expect.stringContaining(text) },
  ]);
});

test.each([
  ['dense, then MoE', unknown(moe())],
  [
    'one dense layer among MoE',
    renamed(
      renamed(renamed(unknown(moe()), 'layers.0.', 'layers.9.'), 'layers.2.', 'layers.0.'),
      'layers.9.',
      'layers.2.',
    ),
  ],
  ['a hybrid with one attention layer', renamed(deep(), /(?<!layers\.7\.)self_attn\.(.)_proj/, 'mamba.$1_mix')],
  [
    'cross-attention every fourth layer',
    having(deep(), Object.fromEntries([3, 7, 11].map((n) => [`model.layers.${n}.cross_attn.gate`, [1]]))),
  ],
  ['shared KV in the last layers', without(deep({ num_kv_shared_layers: 3 }), /layers\.(9|10|11)\.self_attn\.[kv]_/)],
  ['shared KV in the last layer alone', without(deep({ num_kv_shared_layers: 1 }), /layers\.11\.self_attn\.[kv]_/)],
  [
    'no v_proj every sixth layer',
    without(
      deep({ layer_types: [...'sssssfsssssf'].map((kind) => (kind === 's' ? 'sliding_attention' : 'full_attention')) }),
      /layers\.(5|11)\.self_attn\.v_/,
    ),
  ],
  [
    'an appended draft layer',
    having(configured(llama(), { num_hidden_layers: 3, num_nextn_predict_layers: 1 }), {
      'model.layers.3.eh_proj.weight': [2],
    }),
  ],
  [
    'a position bias in the first layer',
    having(deep(), { 'model.layers.0.self_attn.relative_attention_bias.weight': [2] }),
  ],
  [
    'an old buffer in some layers',
    having(
      deep(),
      Object.fromEntries(
        [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11].map((n) => [`model.layers.${n}.self_attn.rotary_emb.inv_freq`, [2]]),
      ),
    ),
  ],
  ['stages of different lengths', stages([1, 2, 6, 2])],
  ['a Sequential with activations', having(deep(), { 'projector.0.weight': [2], 'projector.2.weight': [2] })],
  ['attention that a quantizer fused', awq(without(renamed(llama(), 'q_proj', 'qkv_proj'), /\.[kv]_proj/))],
  [
    'a tensor named __proto__',
    {
      ...unknown(llama()),
      tensors: {
        ...llama().tensors,
        ...JSON.parse('{"__proto__": ["F32", [1]], "constructor.0.prototype": ["F32", [1]]}'),
      },
    },
  ],
])('sound: %s', async (_, model) => {
  expect(await lintOf(model)).toEqual([]);
});

test('a layer that the config sets apart is not an error', async () => {
  const model = without(deep({ block_configs: [...'aaaaabaaaaaa'] }), 'model.layers.5.self_attn.');
  expect(await lintOf(model)).toMatchObject([{ severity: 'warning' }]);
});
