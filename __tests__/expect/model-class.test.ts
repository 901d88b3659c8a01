import { expect, test } from '@jest/globals';
import { llama, without } from '../../scripts/checkpoints.js';
import { saved } from '../support/files.js';
import { configured, having, inLayers, llava, plus, renamed, unknown } from '../support/models.js';
import { verdicts } from '../support/run.js';

const withCode = (model, name) =>
  configured(model, { auto_map: { AutoModelForCausalLM: `maker/model--modeling.${name}` } });
const fromFuture = (model) => configured(model, { transformers_version: '99.0.0' });
const fusedAttention = having(without(llama(), /[qkv]_proj/), inLayers({ 'self_attn.qkv_proj.weight': [128, 64] }));
const phi3 = configured(
  having(without(fusedAttention, /(gate|up)_proj/), inLayers({ 'mlp.gate_up_proj.weight': [256, 64] })),
  {
    model_type: 'phi3',
    architectures: ['Phi3ForCausalLM'],
  },
);
const eagle = {
  config: llama({ num_hidden_layers: 1, draft_vocab_size: 32 }).config,
  tensors: having(renamed(without(llama({ num_hidden_layers: 1 }), 'model.embed'), 'model.layers.0', 'midlayer'), {
    'fc.weight': [64, 192],
  }).tensors,
};
const adapted = renamed(withCode(unknown(llama()), 'Novel'), 'o_proj', 'o_proj.base_layer');
const searched = (layers) => ({
  block_configs: [0, 1, 2, 3].map((i) => ({ attention: { no_op: layers.includes(i) }, ffn: { no_op: i === 2 } })),
});
const tiedInside = configured(without(llama(), 'lm_head'), {
  model_type: 'gemma',
  head_dim: 16,
  tie_word_embeddings: undefined,
});

const t5 = (className) =>
  having(
    {
      config: {
        model_type: 't5',
        architectures: [className],
        num_layers: 1,
        num_heads: 2,
        d_kv: 4,
        d_model: 8,
        d_ff: 8,
        vocab_size: 8,
      },
    },
    {
      'shared.weight': [8, 8],
      'encoder.final_layer_norm.weight': [8],
      ...inLayers({ 'layer_norm.weight': [8] }, 'encoder.block.0.layer', [0, 1]),
      ...Object.fromEntries(
        [...'qkvo'].map((name) => [`encoder.block.0.layer.0.SelfAttention.${name}.weight`, [8, 8]]),
      ),
      'encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight': [32, 2],
      'encoder.block.0.layer.1.DenseReluDense.wi.weight': [8, 8],
      'encoder.block.0.layer.1.DenseReluDense.wo.weight': [8, 8],
    },
  );

// biome-ignore format: one row a case
test.each([
  ['the makers’ own code is still the family', without(withCode(phi3, 'Phi3ForCausalLM'), 'model.layers.3.'), ['error inconsistent-layers']],
  ['other code is not', without(withCode(phi3, 'TunedForCausalLM'), 'model.layers.3.'), ['warning inconsistent-layers']],
  ['nor is code for a family that ships none', without(withCode(llama(), 'LlamaForCausalLM'), 'model.layers.3.'), ['warning inconsistent-layers']],
  ['layers with nothing but norms', without(llama(), /_proj/), ['error inconsistent-layers']],
  ['a module fused in every layer', fusedAttention, ['error inconsistent-layers', 'warning unused-tensors']],
  ['the same in a copy of the library’s code', renamed(withCode(phi3, 'Phi3ForCausalLM'), 'qkv_proj', 'Wqkv'), ['warning inconsistent-layers']],
  ['a tensor that a newer release may have added', fromFuture(plus(llama(), 'model.gate')), ['warning unused-tensors']],
  ['a module that it may have renamed', fromFuture(renamed(llama(), 'o_proj', 'o_linear')), ['warning inconsistent-layers', 'warning unused-tensors']],
  ['the same outside the layers', fromFuture(renamed(llama(), 'model.norm', 'model.last_norm')), ['warning missing-component', 'warning unused-tensors']],
  ['a stack that it may have moved', fromFuture(renamed(llama(), 'model.layers', 'model.decoder.layers')), ['warning misnamed-tensors']],
  ['a wrapper, which it did not add', fromFuture(renamed(llama(), /^/, 'policy.')), ['error misnamed-tensors']],
  ['biases that its config asks for', fromFuture(configured(llama(), { attention_bias: true })), ['error inconsistent-layers']],
  ['a norm that it lost', fromFuture(without(llama(), /input_layernorm/)), ['error inconsistent-layers']],
  ['another type’s tensors under its stamp', fromFuture(having(llama(), inLayers({ 'self_attn.q_norm.weight': [16], 'self_attn.k_norm.weight': [16] }))), ['warning unused-tensors']],
  ['no architectures, so any head', configured(without(llama(), 'lm_head'), { architectures: undefined }), []],
  ['the same with a missing tensor', configured(without(llama(), 'model.norm'), { architectures: undefined }), ['error missing-component']],
  ['the head of another type’s class', configured(without(llama(), 'lm_head'), { architectures: ['MistralForCausalLM'] }), ['error missing-component']],
  ['a spare head that another class takes', having(llama(), { 'score.weight': [2, 64] }), []],
  ['a language model under a multimodal prefix', renamed(llama(), /^model\./, 'model.language_model.'), ['error misnamed-tensors']],
  ['another library’s names', renamed(renamed(llama(), /_proj|_layernorm/, '_w'), 'model.embed_tokens', 'tok_embeddings'), ['error misnamed-tensors']],
  ['a private wrapper under own code', renamed(withCode(unknown(llama()), 'Novel'), /^/, '_orig_mod.'), ['error misnamed-tensors']],
  ['PEFT names under own code', adapted, ['warning misnamed-tensors']],
  ['adapters that the code builds in', configured(adapted, { vision_lora: { r: 8 } }), []],
  ['a draft model', eagle, []],
  ['a backbone for question answering', having(renamed(llama({ architectures: ['LlamaForQuestionAnswering'] }), /^model/, 'transformer'), { 'qa_outputs.weight': [2, 64], 'qa_outputs.bias': [2] }), []],
  ['a full model with a projection like a draft’s', having(without(llama(), 'model.norm'), { 'fc.weight': [8, 8] }), ['error missing-component', 'warning unused-tensors']],
  ['a class that builds only the encoder', t5('T5EncoderModel'), []],
  ['one that builds a decoder too', t5('T5Model'), ['error missing-component']],
  ['a text model that ties inside an untied one', llava(tiedInside), []],
  ['half a tower', llava(llama(), { num_hidden_layers: 6 }), ['error inconsistent-layers']],
  ['a tower without its last layer', without(llava(), /encoder\.layers\.2/), ['warning inconsistent-layers']],
  ['parts that a search took out', configured(without(unknown(llama()), /layers\.(1\.(self|input)|2\.)/), searched([1, 2])), []],
  ['an embedding with more rows than the head', having(unknown(llama()), { 'model.embed_tokens.weight': [104, 64] }), []],
  ['a hybrid whose other layers follow the config', configured(renamed(unknown(llama()), /([13])\.self_attn/, '$1.mixer'), { head_dim: 8 }), []],
  ['a T5 under its base prefix', renamed(t5('T5EncoderModel'), /^/, 'transformer.'), []],
  ['a receptance in place of a query', renamed(unknown(llama()), 'q_proj', 'r_proj'), []],
])('%s', async (_, model, expected) => {
  expect(await verdicts(saved(model, { shards: 1 }))).toEqual(expected);
});
