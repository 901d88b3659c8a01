import { expect, test } from '@jest/globals';
import { llama, without } from '../../scripts/checkpoints.js';
import { saved } from '../support/files.js';
import { configured, having, llava, renamed, unknown } from '../support/models.js';
import { verdicts } from '../support/run.js';

const withCode = (model, name) => configured(model, { auto_map: { AutoModelForCausalLM: `modeling.${name}` } });
const inLayers = (modules) =>
  Object.fromEntries(
    [0, 1, 2, 3].flatMap((i) =>
      Object.entries(modules).map(([name, shape]) => [`model.layers.${i}.${name}.weight`, shape]),
    ),
  );
const fusedAttention = having(without(llama(), /[qkv]_proj/), inLayers({ 'self_attn.qkv_proj': [128, 64] }));
const phi3 = configured(
  having(without(fusedAttention, /(gate|up)_proj/), inLayers({ 'mlp.gate_up_proj': [256, 64] })),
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
const tiedInside = configured(without(llama(), 'lm_head'), { model_type: 'gemma', tie_word_embeddings: undefined });

const t5Names = Object.fromEntries(
  ['shared', 'encoder.block.0.layer.0.layer_norm', 'encoder.final_layer_norm'].map((name) => [
    `transformer.${name}.weight`,
    ['BF16', name === 'shared' ? [8, 8] : [8]],
  ]),
);

// biome-ignore format: one row a case
test.each([
  ['the makers’ own code is still the family', without(withCode(phi3, 'Phi3ForCausalLM'), 'model.layers.3.'), ['error inconsistent-layers']],
  ['other code is not', without(withCode(phi3, 'TunedForCausalLM'), 'model.layers.3.'), ['warning inconsistent-layers']],
  ['nor is code for a family that ships none', without(withCode(llama(), 'LlamaForCausalLM'), 'model.layers.3.'), ['warning inconsistent-layers']],
  ['layers with nothing but norms', without(llama(), /_proj/), ['error inconsistent-layers']],
  ['a module fused in every layer', fusedAttention, ['warning inconsistent-layers']],
  ['a language model under a multimodal prefix', renamed(llama(), /^model\./, 'model.language_model.'), ['error misnamed-tensors']],
  ['another library’s names', renamed(renamed(llama(), /_proj|_layernorm/, '_w'), 'model.embed_tokens', 'tok_embeddings'), ['error misnamed-tensors']],
  ['a private wrapper under own code', renamed(withCode(unknown(llama()), 'Novel'), /^/, '_orig_mod.'), ['error misnamed-tensors']],
  ['PEFT names under own code', adapted, ['warning misnamed-tensors']],
  ['adapters that the code builds in', configured(adapted, { vision_lora: { r: 8 } }), []],
  ['a draft model', eagle, []],
  ['a backbone for question answering', renamed(llama({ architectures: ['LlamaForQuestionAnswering'] }), /^model/, 'transformer'), []],
  ['a full model with a projection like a draft’s', having(without(llama(), 'model.norm'), { 'fc.weight': [8, 8] }), ['error missing-component']],
  ['a class that builds only the encoder', { config: { model_type: 'whisper', architectures: ['WhisperForAudioClassification'] }, tensors: { 'encoder.layers.0.fc1.weight': ['BF16', [8, 8]] } }, []],
  ['a text model that ties inside an untied one', llava(tiedInside), []],
  ['half a tower', configured(llava(), { vision_config: { num_hidden_layers: 6 } }), ['error inconsistent-layers']],
  ['a tower without its last layer', without(llava(), /encoder\.layers\.2/), ['warning inconsistent-layers']],
  ['parts that a search took out', configured(without(unknown(llama()), /layers\.(1\.(self|input)|2\.)/), searched([1, 2])), []],
  ['an embedding with more rows than the head', having(unknown(llama()), { 'model.embed_tokens.weight': [104, 64] }), []],
  ['a hybrid whose other layers follow the config', configured(renamed(unknown(llama()), /([13])\.self_attn/, '$1.mixer'), { head_dim: 8 }), []],
  ['a T5 inside a classifier', { config: { model_type: 't5', architectures: ['T5ForSequenceClassification'] }, tensors: t5Names }, []],
  ['a receptance in place of a query', renamed(unknown(llama()), 'q_proj', 'r_proj'), []],
])('%s', async (_, model, expected) => {
  expect(await verdicts(saved(model, { shards: 1 }))).toEqual(expected);
});
