import { describe } from '@jest/globals';
import { awq, llama, moe, without } from '../../scripts/checkpoints.js';
import { bareBackbone } from '../../src/rules/tensors/bare-backbone.js';
import { declaredTowers } from '../../src/rules/tensors/declared-towers.js';
import { emptyTensors } from '../../src/rules/tensors/empty-tensors.js';
import { layerCounts } from '../../src/rules/tensors/layer-counts.js';
import { layerKeys } from '../../src/rules/tensors/layer-keys.js';
import { missingParts } from '../../src/rules/tensors/missing-parts.js';
import { shapes } from '../../src/rules/tensors/shapes.js';
import { tiedEmbeddings } from '../../src/rules/tensors/tied-embeddings.js';
import { usualParts } from '../../src/rules/tensors/usual-parts.js';
import { wrapperNames } from '../../src/rules/tensors/wrapper-names.js';
import { wrongPrefix } from '../../src/rules/tensors/wrong-prefix.js';
import { checkpointFiles, testCheck } from '../support/checks.js';
import { configured, having, llava, renamed, reshaped, unknown } from '../support/models.js';

/** A valid row is [name, model, more], and an invalid one [name, model, subject, severity, message, more]. */
function testModels(check, { valid = [], invalid, pointers = true }) {
  const folderOf = (model) => ({
    from: checkpointFiles(model, { pointers }),
    require: model.config ? 'pointers' : 'index',
  });
  describe(check.what, () =>
    testCheck(check, {
      ...folderOf(llama()),
      valid: valid.map(([name, model, more]) => ({ name, ...folderOf(model), ...more })),
      invalid: invalid.map(([name, model, subject, severity, message, more]) => ({
        name,
        ...folderOf(model),
        subjects: [subject],
        severity,
        message,
        ...more,
      })),
    }),
  );
}

const deep = (fields = {}) => unknown(llama({ num_hidden_layers: 12, ...fields }));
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

const headless = (fields) => without(llama(fields), 'lm_head');
const UP = 'model.layers.2.mlp.up_proj.weight';

const classifier = { architectures: ['LlamaForSequenceClassification'], pad_token_id: 0 };
const smolLm = {
  model_type: 'smollm3',
  pad_token_id: 0,
  architectures: ['SmolLM3ForCausalLM'],
  tie_word_embeddings: undefined,
};
const pruned = reshaped(llama({ pruned_heads: { 0: [1] } }), (shape, name) =>
  name === 'model.layers.0.self_attn.q_proj.weight' ? [48, 64] : shape,
);
const headOnly = without(llama({ tie_word_embeddings: true }), 'model.embed');
const unprefixed = renamed(llama(), /^model\./, '');
const noExpert = without(moe(), 'model.layers.2.mlp.experts.1.');
const FOR_4 = { target: 'transformers@4.57' };
const FOR_5 = { target: 'transformers' };

// biome-ignore format: one row a case
testModels(layerKeys, {
  valid: [
    ['dense, then MoE', unknown(moe())],
    ['one dense layer among MoE', renamed(renamed(renamed(unknown(moe()), 'layers.0.', 'layers.9.'), 'layers.2.', 'layers.0.'), 'layers.9.', 'layers.2.')],
    ['a hybrid with one attention layer', renamed(deep(), /(?<!layers\.7\.)self_attn\.(.)_proj/, 'mamba.$1_mix')],
    ['cross-attention every fourth layer', having(deep(), Object.fromEntries([3, 7, 11].map((n) => [`model.layers.${n}.cross_attn.gate`, [1]])))],
    ['shared KV in the last layers', without(deep({ num_kv_shared_layers: 3 }), /layers\.(9|10|11)\.self_attn\.[kv]_/)],
    ['shared KV in the last layer alone', without(deep({ num_kv_shared_layers: 1 }), /layers\.11\.self_attn\.[kv]_/)],
    ['no v_proj every sixth layer', without(deep({ layer_types: [...'sssssfsssssf'].map((kind) => (kind === 's' ? 'sliding_attention' : 'full_attention')) }), /layers\.(5|11)\.self_attn\.v_/)],
    ['an appended draft layer', having(configured(llama(), { num_hidden_layers: 3, num_nextn_predict_layers: 1 }), { 'model.layers.3.eh_proj.weight': [2]})],
    ['a position bias in the first layer', having(deep(), { 'model.layers.0.self_attn.relative_attention_bias.weight': [2] })],
    ['an old buffer in some layers', having(deep(), Object.fromEntries([0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11].map((n) => [`model.layers.${n}.self_attn.rotary_emb.inv_freq`, [2]])))],
    ['stages of different lengths', stages([1, 2, 6, 2])],
    ['a Sequential with activations', having(deep(), { 'projector.0.weight': [2], 'projector.2.weight': [2] })],
    ['attention that a quantizer fused', awq(without(renamed(llama(), 'q_proj', 'qkv_proj'), /\.[kv]_proj/))],
    ['a tensor named __proto__', { ...unknown(llama()), tensors: { ...llama().tensors, ...JSON.parse('{"__proto__": ["F32", [1]], "constructor.0.prototype": ["F32", [1]]}')}}],
  ],
  invalid: [
    ['a tensor of an inner layer', without(deep(), 'model.layers.5.mlp.up_proj'), 'lost', 'error', 'model.layers.5.mlp.up_proj is'],
    ['a module', without(deep(), 'model.layers.5.self_attn.'), 'lost', 'error', 'model.layers.5.self_attn is'],
    ['a tensor, with no config', bare(without(deep(), 'model.layers.5.mlp.up_proj')), 'lost', 'error', 'layers.5.mlp.up_proj'],
    ['a packed module', without(awq(deep()), 'model.layers.5.mlp.up_proj'), 'lost', 'error', 'layers.5.mlp.up_proj'],
    ['a tensor of the last layer', without(deep(), 'model.layers.11.input_'), 'optional', 'warning', 'layers.11.input_layernorm'],
    ['the same in a known family', without(llama(), 'model.layers.3.input_'), 'lost', 'error', 'layers.3.input_layernorm'],
    ['a tensor of two layers', without(deep(), /layers\.[45]\.input_/), 'optional', 'warning', 'layers.{4..5}.input_layernorm'],
    ['a tensor of every layer of a known family', without(llama(), /o_proj/), 'lost', 'error', 'layers.{0..3}.self_attn.o_proj'],
    ['a tensor of the one dense layer', without(moe(), 'model.layers.0.mlp.up_proj'), 'lost', 'error', 'layers.0.mlp.up_proj'],
    ['the weight of a module with a bias', having(deep(), { 'pooler.dense.bias': [2] }), 'optional', 'warning', 'pooler.dense.weight'],
    ['a tensor of an expert', without(unknown(moe()), 'model.layers.2.mlp.experts.1.up'), 'lost', 'error', 'experts.1.up_proj'],
    ['every expert', without(moe(), /\.experts/), 'lost', 'error', 'model.layers.{1..3}.mlp.experts are'],
    ['a layer that the config sets apart', without(deep({ block_configs: [...'aaaaabaaaaaa'] }), 'model.layers.5.self_attn.'), 'optional', 'warning'],
  ],
});

// biome-ignore format: one row a case
testModels(layerCounts, {
  invalid: [
    ['inner layers', without(deep(), /layers\.[56]\./), 'model.layers', 'error', 'model.layers.{5..6} are'],
    ['an inner layer, with no config', bare(without(deep(), 'model.layers.5.')), 'model.layers', 'error', 'model.layers.5 is'],
    ['the last layer of a known family', without(llama(), 'model.layers.3.'), 'model.layers', 'error', 'num_hidden_layers is 4'],
    ['the last layer of another', without(deep(), 'model.layers.11.'), 'model.layers', 'warning', 'num_hidden_layers is 12'],
    ['the last layer under remote code', configured(without(llama(), 'model.layers.3.'), { auto_map: { AutoModel: 'maker/model--m.M' } }), 'model.layers', 'warning', 'layers.3'],
    ['the last layer of a nested config', llava(without(llama(), 'model.layers.3.')), 'language_model.model.layers', 'error', 'text_config.num_hidden_layers is 4'],
    ['the last layer of a tower', without(llava(), 'vision_tower.encoder.layers.2.'), 'vision_tower.encoder.layers', 'warning', 'vision_config.num_hidden_layers is 3'],
    ['a block of a stage', without(stages([2, 4]), 'stages.1.blocks.2.'), 'stages.*.blocks.', 'warning', 'stages.1.blocks.2'],
    ['an expert', without(unknown(moe()), 'model.layers.2.mlp.experts.1.'), 'model.layers.*.mlp.experts.', 'error', 'model.layers.2.mlp.experts.1 '],
    ['the last expert of one layer, with no config', bare(without(moe(), 'model.layers.2.mlp.experts.3.')), 'model.layers.*.mlp.experts.', 'error', 'experts.3'],
    ['the last expert of every layer', without(moe(), /experts\.3\./), 'model.layers.*.mlp.experts.', 'error', 'model.layers.{1..3}.mlp.experts.3 '],
    ['an extra layer', configured(llama(), { num_hidden_layers: 3 }), 'model.layers extra', 'warning', 'model.layers.3 lies beyond'],
    ['all but a few of a billion layers', configured(llama(), { num_hidden_layers: 1e9 }), 'model.layers', 'error', 'model.layers.{4..999999999}'],
    ['a layer with the number four billion', having(llama(), { 'model.layers.4000000000.a.weight': [1] }), 'model.layers extra', 'warning', 'model.layers.4000000000 lies beyond'],
    ['an expert, for transformers 4', noExpert, 'model.layers.*.mlp.experts.', 'error', '4.57 uses random weights', FOR_4],
    ['an expert, for transformers 5', noExpert, 'model.layers.*.mlp.experts.', 'error', /so transformers 5.* fails/, FOR_5],
  ],
});

// biome-ignore format: one row a case
testModels(missingParts, {
  valid: [
    ['no head, tied', headless({ tie_word_embeddings: true })],
    ['no head, tied by default', headless(smolLm)],
    ['no head in a backbone', renamed(headless({ architectures: ['LlamaModel'] }), /^model\./, '')],
    ['a classifier', having(headless(classifier), { 'score.weight': [2, 64] })],
    ['a sparse config whose layers are all dense', moe({ first_k_dense_replace: 4 })],
    ['no head, tied in the nested config', llava(headless({ tie_word_embeddings: true }))],
    ['a whole multimodal model', llava()],
    ['an embedding model under its parent’s class name', llama(), { from: { ...checkpointFiles(renamed(headless(), /^model\./, '')), 'modules.json': '[]' } }],
  ],
  invalid: [
    ['no embedding', without(llama(), 'model.embed'), 'lost', 'error', 'model.embed_tokens.weight'],
    ['no final norm', without(llama(), 'model.norm'), 'lost', 'error', 'model.norm.weight'],
    ['no head, untied', headless(), 'head', 'error', 'tie_word_embeddings is false'],
    ['no head, untied by default', headless({ tie_word_embeddings: undefined }), 'head', 'error', 'so it is taken as false'],
    ['no head in a classifier', headless(classifier), 'lost', 'error', 'score.weight is missing'],
    ['a reward head in its place', having(headless(), { 'v_head.weight': [1, 64] }), 'head', 'warning', 'lm_head'],
    ['no projector', without(llava(), 'multi_modal'), 'lost', 'error', 'multi_modal_projector'],
    ['no layer in the tower', without(llava(), 'vision_tower.encoder'), 'vision_config', 'error', 'vision_tower.encoder is missing'],
    ['a dense model under a sparse config', configured(llama(), moe().config), 'first_k_dense_replace', 'error', 'first_k_dense_replace is 1; the tensors say 4'],
    ['no layers', without(llama(), 'model.layers'), 'layers', 'error', 'no layers'],
    ['no tower and no projector', without(without(llava(), 'vision'), 'multi_modal'), 'vision_config', 'error', /vision_tower and \S*multi_modal_projector are missing/],
    ['no tower', without(llava(), 'vision'), 'vision_config', 'error', 'vision_config'],
  ],
});

// biome-ignore format: one row a case
testModels(usualParts, {
  invalid: [
    ['a counted stack with no layers', configured(unknown(llama()), { architectures: ['Novel'], num_single_layers: 9 }), 'num_single_layers', 'warning', 'num_single_layers'],
    ['no head in another family', unknown(headless()), 'head', 'warning', 'the head'],
  ],
});

// biome-ignore format: one row a case
testModels(declaredTowers, {
  invalid: [
    ['no tower in another family', unknown(without(llava(), 'vision')), 'vision_config', 'warning', 'vision_config'],
  ],
});

// biome-ignore format: one row a case
testModels(shapes, {
  pointers: false,
  valid: [
    ['an empty tensor that nothing gives a shape', having(unknown(llama()), { 'model.placeholder': [0] })],
    ['widths that grow by layer', reshaped(unknown(llama()), (shape, name, i) => (name.includes('up_proj') ? [i, 64] : shape))],
    ['an unknown family, with a skip', unknown(llama()), { skipped: /^exact modules and shapes: .*NovelForCausalLM/ }],
  ],
  invalid: [
    ['hidden size', configured(llama(), { hidden_size: 128 }), 'hidden_size', 'error', 'hidden_size is 128'],
    ['intermediate size', configured(llama(), { intermediate_size: 96 }), 'intermediate_size', 'error', 'intermediate_size is 96'],
    ['key heads', configured(llama(), { num_key_value_heads: 4 }), 'num_key_value_heads', 'error', 'num_key_value_heads is 4'],
    ['key heads left to their default', configured(llama(), { num_key_value_heads: undefined }), 'num_key_value_heads', 'error', 'k_proj'],
    ['head size', configured(llama(), { head_dim: 32 }), 'head_dim', 'error', 'head_dim is 32'],
    ['expert size', configured(moe(), { moe_intermediate_size: 16 }), 'moe_intermediate_size', 'error', 'moe_intermediate_size is 16'],
    ['a packed weight', configured(awq(llama()), { intermediate_size: 256 }), 'intermediate_size', 'error', 'intermediate_size is 256'],
    ['a nested config', llava(configured(llama(), { vocab_size: 100 })), 'text_config.vocab_size', 'error', 'text_config.vocab_size is 100'],
    ['one transposed tensor', having(llama(), { [UP]: [64, 128] }), 'config', 'error', UP],
    ['vocabulary in another family', unknown(configured(llama(), { vocab_size: 100 })), 'config', 'warning', 'vocab_size is 100'],
    ['one layer in another family', having(unknown(llama()), { [UP]: [120, 64] }), 'siblings', 'warning', UP],
    ['an empty tensor that siblings give a shape', having(unknown(llama()), { [UP]: [0] }), 'empty', 'error', 'is empty'],
    ['a flattened tensor', having(unknown(llama()), { [UP]: [128 * 64] }), 'flattened', 'error', 'is flattened'],
    ['the pieces of one rank', having(llama(), { [UP]: [4096], 'model.norm.weight': [0] }), 'flattened', 'error', 'is flattened'],
    ['every tensor empty', reshaped(unknown(llama()), () => [0]), 'empty', 'error', 'is empty'],
    ['pruned heads', pruned, 'config', 'error', 'no longer applies pruned_heads'],
    ['pruned heads, for transformers 4', pruned, 'config', 'warning', 'pruned_heads', FOR_4],
  ],
});

// biome-ignore format: one row a case
testModels(emptyTensors, {
  pointers: false,
  invalid: [
    ['only empty tensors, with no config', having({}, { 'a.weight': [0], 'b.weight': [0], 'c.weight': [0] }), 'empty', 'error', '3 of 3 tensors hold no data'],
  ],
});

// biome-ignore format: one row a case
testModels(wrapperNames, {
  valid: [
    ['another repeat', renamed(unknown(llava()), 'encoder.', 'encoder.encoder.')],
  ],
  invalid: [
    ['_orig_mod.', renamed(llama(), /^/, '_orig_mod.'), '_orig_mod.', 'error'],
    ['module.', renamed(llama(), /^/, 'module.'), 'module.', 'error'],
    ['base_model.model.', renamed(llama(), /^/, 'base_model.model.'), 'base_model.model.', 'error'],
    ['base_layer.', renamed(llama(), /(?<=[qv]_proj\.)/, 'base_layer.'), 'base_layer', 'error'],
    ['_checkpoint_wrapped_module.', renamed(llama(), /(?<=layers\.\d\.)/, '_checkpoint_wrapped_module.'), '_checkpoint_wrapped_module', 'error'],
    ['_flat_param', renamed(llama(), /(?<=layers\.\d\.).*/, '_flat_param'), '_flat_param', 'error'],
    ['a repeated model', renamed(llama(), /^/, 'model.'), 'model.model.', 'warning', 'so transformers 4.40 to 4.57 does not find'],
    ['the same for transformers 4', renamed(llama(), /^/, 'model.'), 'model.model.', 'error', 'random', FOR_4],
    ['a repeated language_model', renamed(llava(), 'language_model.', 'language_model.language_model.'), 'language_model.language_model.', 'error'],
  ],
});

// biome-ignore format: one row a case
testModels(wrongPrefix, {
  invalid: [
    ['policy.', renamed(llama(), /^/, 'policy.'), 'prefix', 'error', 'under "policy."'],
  ],
});

// biome-ignore format: one row a case
testModels(bareBackbone, {
  invalid: [
    ['for transformers 5', unprefixed, 'bare', 'warning', 'so transformers 4.40 to 4.57 refuses it', FOR_5],
    ['for transformers 4', unprefixed, 'bare', 'error', 'so transformers 4.40 to 4.57 refuses it', FOR_4],
  ],
});

// biome-ignore format: one row a case
testModels(tiedEmbeddings, {
  invalid: [
    ['for transformers 5', headOnly, 'embedding', 'warning', 'so transformers 4.40 to 4.57 fails', FOR_5],
    ['for transformers 4', headOnly, 'embedding', 'error', 'so transformers 4.40 to 4.57 fails', FOR_4],
  ],
});
