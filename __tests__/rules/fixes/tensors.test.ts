import { llama, moe, without } from '../../../scripts/checkpoints.js';
import { layerCounts } from '../../../src/rules/tensors/layer-counts.js';
import { layerKeys } from '../../../src/rules/tensors/layer-keys.js';
import { missingParts } from '../../../src/rules/tensors/missing-parts.js';
import { otherArchitecture } from '../../../src/rules/tensors/other-architecture.js';
import { shapes } from '../../../src/rules/tensors/shapes.js';
import { unexpectedKeys } from '../../../src/rules/tensors/unexpected-keys.js';
import { wrappedClassName } from '../../../src/rules/tensors/wrapped-class.js';
import { checkpointFiles } from '../../support/checks.js';
import { testFixes, WARNING } from '../../support/fixes.js';
import { having, inLayers, llava } from '../../support/models.js';

const CONFIG = 'config.json';
const from = checkpointFiles(llama());
const of = (model, more) => ({ from: checkpointFiles(model), ...more });
const full = (length) => Array(length).fill('full_attention');
const QWEN2 = { model_type: 'qwen2', architectures: ['Qwen2ForCausalLM'] };
const LLAMA = { model_type: 'llama', architectures: ['LlamaForCausalLM'] };
const classifier = having(without(llama({ architectures: ['LlamaForSequenceClassification'] }), 'lm_head'), {
  'score.weight': [3, 64],
});
const biased = having(
  llama(),
  inLayers({ 'mlp.gate_proj.bias': [128], 'mlp.up_proj.bias': [128], 'mlp.down_proj.bias': [64] }),
);
const normed = having(
  llama({ head_dim: 16 }),
  inLayers({ 'self_attn.q_norm.weight': [16], 'self_attn.k_norm.weight': [16] }),
);

// biome-ignore format: a table
testFixes(shapes, from, CONFIG, [
  ['a size', { vocab_size: 100 }, 'vocab_size', 'unsafe', { vocab_size: 96 }],
  ['two sizes', { vocab_size: 100, intermediate_size: 96 }, '', 'unsafe', { vocab_size: 96, intermediate_size: 128 }, { subjects: ['vocab_size', 'intermediate_size'] }],
  ['a size of a section', [], 'text_config.vocab_size', 'unsafe', /"vocab_size": 96/, of(llava({ ...llama(), config: llama({ vocab_size: 100 }).config }))],
  ['the size of a head', { head_dim: 32 }, 'head_dim', 'unsafe', { head_dim: 16 }],
  ['key-value heads, beside the size of a head', { num_key_value_heads: 4, head_dim: 16 }, 'num_key_value_heads', 'unsafe', { num_key_value_heads: 2 }],
  ['key-value heads that are as many as the heads', { num_key_value_heads: 4 }, 'num_key_value_heads', 'unsafe', { num_key_value_heads: 2 }],
  ['key-value heads, where fewer heads would fit too', { num_key_value_heads: 1 }, 'num_key_value_heads', false],
  ['the config of a wider model', { head_dim: 32, intermediate_size: 256 }, '', false, undefined, { subjects: ['intermediate_size', 'head_dim'] }],
  ['no labels', [], 'num_labels', 'unsafe', { num_labels: 3 }, of(classifier)],
  ['default labels', { id2label: { 0: 'LABEL_0' } }, 'id2label', 'unsafe', { label2id: { LABEL_0: 0, LABEL_1: 1, LABEL_2: 2 } }, of(classifier)],
  ['labels with names', { id2label: { 0: 'bad', 1: 'good' } }, 'id2label', false, undefined, of(classifier)],
]);

// biome-ignore format: a table
testFixes(layerCounts, from, CONFIG, [
  ['more layers', { num_hidden_layers: 3, layer_types: full(3) }, 'model.layers extra', 'unsafe', { num_hidden_layers: 4, layer_types: full(4) }, WARNING],
  ['more layers, of unknown kinds', { num_hidden_layers: 2, layer_types: ['sliding_attention', 'full_attention'] }, 'model.layers extra', false, undefined, WARNING],
  ['a draft layer', { num_hidden_layers: 3 }, 'model.layers extra', false, undefined, of(having(llama(), { 'model.layers.3.eh_proj.weight': [2] }), WARNING)],
  ['fewer layers, which the config lists', { num_hidden_layers: 5, layer_types: full(4) }, 'model.layers', 'unsafe', { num_hidden_layers: 4 }],
  ['a lost last layer', [], 'model.layers', false, undefined, of(without(llama(), 'model.layers.3.'))],
  ['a lost last layer, beside a list of some layers', { moe_layers: [1, 2, 3] }, 'model.layers', false, undefined, of(without(llama(), 'model.layers.3.'))],
  ['a lost last expert', [], 'model.layers.*.mlp.experts.', false, undefined, of(without(moe(), /experts\.3\./))],
  ['fewer experts, which the router shows', { n_routed_experts: 6 }, 'model.layers.*.mlp.experts.', 'unsafe', { n_routed_experts: 4 }, of(moe())],
]);

// biome-ignore format: a table
testFixes(layerKeys, from, CONFIG, [
  ['lost biases of a flag', { mlp_bias: true }, 'mlp_bias', false],
  ['lost biases of a type', { ...QWEN2, max_window_layers: 4 }, 'type', false],
  ['lost biases, and one stray field', { ...QWEN2, head_dim: 16 }, 'type', false],
  ['a type that the class contradicts', { model_type: 'qwen2' }, 'type', 'unsafe', LLAMA],
  ['a type that the fields contradict', { ...QWEN2, attention_bias: false, mlp_bias: false, pretraining_tp: 1 }, 'type', 'unsafe', LLAMA],
]);

// biome-ignore format: a table
testFixes(missingParts, from, CONFIG, [
  ['dense layers under a sparse config', moe().config, 'first_k_dense_replace', 'unsafe', { first_k_dense_replace: 4 }],
  ['a lost head', [], 'head', false, undefined, of(without(llama(), 'lm_head'))],
  ['the head of a classifier', LLAMA, 'head', 'unsafe', { architectures: classifier.config.architectures, num_labels: 3 }, of(classifier, WARNING)],
  ['the head of pretraining', { architectures: classifier.config.architectures }, 'lost', false],
]);

// biome-ignore format: a table
testFixes(unexpectedKeys, from, CONFIG, [
  ['biases', [], 'mlp_bias', 'unsafe', { mlp_bias: true }, of(biased)],
  ['the norms of another type', [], 'type', 'unsafe', { model_type: 'qwen3', architectures: ['Qwen3ForCausalLM'] }, of(normed)],
]);

testFixes(otherArchitecture, from, CONFIG, [['another type', { model_type: 'phi3' }, 'names', 'unsafe', LLAMA]]);

testFixes(wrappedClassName, from, CONFIG, [
  ['a wrapper', { architectures: ['FSDPLlamaForCausalLM'] }, 'architectures', 'safe', LLAMA, WARNING],
]);
