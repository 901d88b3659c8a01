import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, moe, without, writeCheckpoint } from '../../scripts/checkpoints.js';
import { renamed as renamedInVllm } from '../../src/expect/vllm/renames.js';
import { lint } from '../../src/index.js';
import { configFields } from '../../src/rules/config/fields.js';
import { sharedWith } from '../../src/rules/sharing.js';
import { layerKeys } from '../../src/rules/tensors/layer-keys.js';
import { shapes } from '../../src/rules/tensors/shapes.js';
import { wrapperNames } from '../../src/rules/tensors/wrapper-names.js';
import { architecture, remoteCode } from '../../src/rules/vllm/architecture.js';
import { configFieldsInVllm } from '../../src/rules/vllm/fields.js';
import { mistralFormat, shardsInSubfolder, strayFiles } from '../../src/rules/vllm/files.js';
import { preprocessorInVllm } from '../../src/rules/vllm/preprocessor.js';
import { vllmSharing } from '../../src/rules/vllm/shared.js';
import { tiedInVllm } from '../../src/rules/vllm/tied-embeddings.js';
import { unexpectedInVllm } from '../../src/rules/vllm/unexpected-keys.js';
import { missingShardsCheck } from '../../src/rules/weights/missing-shards.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { saved, scratch, write } from '../support/files.js';
import { configured, having, inLayers, llava, plus, renamed } from '../support/models.js';

const target = 'vllm@0.33';
const SINGLE = { shards: 1, index: null, nameOf: () => 'model.safetensors' };
const single = (model = llama()) => checkpointFiles(model, SINGLE);
const from = single();
const set = (key, value) => edit.set('config.json', key, value);
const named = (name) => set('architectures', [name]);
const folderOf = (name, model, rest = {}) => ({ name, from: single(model), ...rest });
const error = (subject, message, rest = {}) => ({ subjects: [subject], severity: 'error', message, ...rest });
const warning = (subject, message, rest = {}) => ({ ...error(subject, message, rest), severity: 'warning' });

const typed = (type, name) => [set('model_type', type), named(name)];
const bare = renamed(without(llama(), /lm_head/), /^model\./, '');
const published = renamed(llava(), /^vision_tower\./, 'vision_tower.vision_model.');
const glm = moe({ head_dim: 16 });

testCheck(architecture, {
  from,
  target,
  others: undefined,
  valid: [
    { change: [edit.unset('config.json', 'architectures')] },
    { change: [named('LlamaForSequenceClassification')] },
    { change: typed('mpt', 'MptForCausalLM'), target: 'vllm@0.19' },
    {
      change: [named('OwnForCausalLM'), set('auto_map', { AutoModel: 'own.OwnModel' })],
      skipped: 'not in its registry',
    },
    { change: [named('FSDPLlamaForCausalLM')], target: 'vllm@0.36', skipped: 'not in its registry' },
  ],
  invalid: [
    {
      change: typed('mpt', 'MptForCausalLM'),
      ...error('vllm architecture', 'no implementation', { help: /before 0\.\d+/ }),
    },
    { change: typed('t5', 'T5ForConditionalGeneration'), ...error('vllm architecture', 'backend cannot run it') },
    {
      change: [named('FSDPLlamaForCausalLM')],
      ...error('vllm architecture', 'neither', { help: 'write LlamaForCausalLM', fix: 'unsafe' }),
      others: [],
    },
  ],
});

// An object with this key cannot be turned into text or a number.
const NO_TEXT = { toString: 1 };

test.each([
  ['config.json', { ...llama().config, model_type: NO_TEXT }],
  ['generation_config.json', { pad_token_id: NO_TEXT }],
  [
    'config.json',
    {
      ...llama().config,
      quantization_config: {
        quant_method: 'compressed-tensors',
        format: 'float-quantized',
        config_groups: { all: { targets: ['Linear'], weights: { num_bits: 8, type: NO_TEXT, strategy: NO_TEXT } } },
      },
    },
  ],
])('an object in the place of a word or an id in %s does not end the run', async (name, value) => {
  const cwd = scratch();
  writeCheckpoint(cwd, llama());
  writeFileSync(join(cwd, name), JSON.stringify(value));
  expect((await lint({ cwd, target })).checkpoints).toHaveLength(1);
});

const OWN_CONFIG = set('auto_map', { AutoConfig: 'own.OwnConfig' });

testCheck(remoteCode, {
  from,
  target,
  others: undefined,
  valid: [{ change: [OWN_CONFIG] }],
  invalid: [
    {
      change: [OWN_CONFIG, set('model_type', 'own')],
      ...warning('vllm remote code', 'own code', { help: '--trust-remote-code' }),
    },
  ],
});

testCheck(unexpectedInVllm, {
  from,
  target,
  valid: [
    {
      name: 'a name in the index alone',
      from: checkpointFiles(llama()),
      change: [edit.set(INDEX, ['weight_map', 'old.weight'], 'model-00001-of-00003.safetensors')],
      others: undefined,
    },
    folderOf('an old buffer', plus(llama(), 'model.layers.0.self_attn.rotary_emb.inv_freq')),
    folderOf('a tied head', llama({ tie_word_embeddings: true })),
    folderOf('a tower as it is published', published),
    folderOf('experts', glm),
    folderOf('a fused bias', having(llama({ mlp_bias: true }), inLayers({ 'mlp.gate_up_proj.bias': [256] })), {
      others: undefined,
    }),
    folderOf(
      'a further layer of a tower',
      plus(published, 'vision_tower.vision_model.encoder.layers.3.layer_norm1.weight'),
      { others: undefined },
    ),
    folderOf(
      'a class that is its type’s base model too',
      plus(
        { config: { model_type: 'llama4', architectures: ['Llama4ForConditionalGeneration'] }, tensors: {} },
        'vision_model.class_embedding',
      ),
      { others: undefined },
    ),
    folderOf(
      'a head beside a base model that is made from its generator',
      configured(glm, { architectures: ['Glm4MoeModel'] }),
    ),
    folderOf(
      'a base model that is made from its generator',
      configured(renamed(without(glm, /lm_head/), /^model\./, ''), { architectures: ['Glm4MoeModel'] }),
    ),
    folderOf(
      'a declared draft layer',
      plus(configured(glm, { num_nextn_predict_layers: 1 }), 'model.layers.4.enorm.weight'),
    ),
    folderOf('a value head, for transformers', plus(llama(), 'v_head.summary.weight'), {
      target: 'transformers',
      others: undefined,
    }),
    { name: 'an embedder', from: { ...single(bare), 'modules.json': [] }, others: undefined },
    { change: [named('InternLM2ForCausalLM')], skipped: 'no data on the tensors', others: undefined },
  ],
  invalid: [
    folderOf('a value head', plus(llama(), 'v_head.summary.weight'), error('vllm top', 'no place for v_head')),
    folderOf('mtp', plus(llama(), 'mtp.norm.weight'), error('vllm mtp', 'no place for mtp')),
    {
      change: [set('num_hidden_layers', 3)],
      ...error('vllm next-layer', 'model.layers.3', { help: 'set num_hidden_layers to 4' }),
    },
    folderOf('cache scales', plus(llama(), 'model.layers.0.self_attn.k_scale'), error('vllm cache-scale', 'k_scale')),
    folderOf(
      'no prefix',
      renamed(llama(), /^model\./, ''),
      error('vllm spelling', 'no place for', { help: 'put "model."', others: ['warning misnamed-tensors'] }),
    ),
    folderOf('a spare prefix', renamed(llama(), /^/, 'model.'), {
      ...error('vllm spelling', 'model.*', { help: 'take the first' }),
      others: undefined,
    }),
    folderOf(
      'a state of Transformer Engine',
      plus(llama(), 'model.layers.0.mlp.up_proj._extra_state'),
      error('vllm top', '_extra_state'),
    ),
    {
      change: [edit.unset('config.json', 'architectures')],
      target: 'vllm@0.36',
      ...error('vllm top', 'LlamaModel of vLLM has no place for lm_head'),
    },
    folderOf('a flat tower', llava(), error('vllm spelling', 'vision_tower', { help: '"vision_model."' })),
    folderOf(
      'a base model',
      configured(bare, { architectures: ['LlamaModel'] }),
      warning('vllm spelling', 'generator', { help: '--runner pooling' }),
    ),
    folderOf('a bias', having(llama(), inLayers({ 'self_attn.o_proj.bias': [64] })), error('vllm bias', 'in silence')),
    folderOf(
      'biases throughout',
      having(llama(), inLayers({ 'self_attn.o_proj.bias': [64], 'mlp.down_proj.bias': [64] })),
      warning('vllm bias', 'in silence'),
    ),
    { change: [named('Qwen3ForCausalLM')], ...error('vllm missing', 'q_norm', { help: 'goes by architectures' }) },
  ],
});

const stray = (name, tensors) => edit.write(name, safetensors(tensors));
const NORM = { 'model.norm.weight': ['BF16', [64]] };

testCheck(strayFiles, {
  from,
  target,
  valid: [
    { from: checkpointFiles(llama()), change: [stray('value_head.safetensors', { 'v_head.weight': ['BF16', [1]] })] },
    { change: [stray('a_copy.safetensors', NORM)] },
    { change: [edit.write('other.bin', 'anything')] },
  ],
  invalid: [
    {
      change: [stray('value_head.safetensors', { 'v_head.weight': ['BF16', [1]] })],
      ...error('vllm files', 'stops at v_head'),
    },
    { change: [stray('model_old.safetensors', NORM)], ...error('vllm files', 'overwrites 1 tensor') },
    { change: [edit.write('notes.safetensors', 'not a file of weights')], ...error('vllm files', 'holds no weights') },
  ],
});

const nested = checkpointFiles(llama(), { nameOf: (i) => `weights/${i}.safetensors` });

testCheck(shardsInSubfolder, {
  from: checkpointFiles(llama()),
  target,
  valid: [{ name: 'a release that follows the index there', from: nested, target: 'vllm@0.36' }],
  invalid: [{ name: 'shards in a subfolder', from: nested, ...error('vllm subfolder', 'in a subfolder') }],
});

const CONSOLIDATED = stray('consolidated.safetensors', { 'norm.weight': ['BF16', [64]] });

testCheck(mistralFormat, {
  from: checkpointFiles(llama()),
  target,
  invalid: [
    { change: [CONSOLIDATED], ...error('vllm consolidated', 'no params.json') },
    {
      change: [CONSOLIDATED, edit.write('params.json', {})],
      ...warning('vllm consolidated', 'base model', { help: '--load-format' }),
    },
    {
      change: [{ ...CONSOLIDATED, file: 'original/consolidated.safetensors' }],
      ...error('vllm consolidated', 'finds no weights'),
    },
  ],
});

testCheck(configFieldsInVllm, {
  from: single(glm),
  target,
  valid: [
    {
      name: 'DeepSeek with no experts',
      from,
      change: typed('deepseek_v3', 'DeepseekV3ForCausalLM'),
      others: undefined,
    },
    {
      name: 'a head size that the class derives',
      from,
      change: [...typed('zamba2', 'Zamba2ForCausalLM'), set('attention_head_dim', 32)],
      others: undefined,
    },
    folderOf(
      'no head, for a class that always ties',
      configured(without(llama(), /post_attention|lm_head/), {
        model_type: 'cohere',
        architectures: ['CohereForCausalLM'],
      }),
      { others: ['warning missing-component'] },
    ),
  ],
  invalid: [
    {
      change: [edit.unset('config.json', 'head_dim')],
      ...error('vllm head_dim', 'needs it', { help: 'set head_dim to 16', fix: 'safe' }),
    },
    {
      change: typed('deepseek_v3', 'DeepseekV3ForCausalLM'),
      ...error('vllm topk_method', 'needs it', { help: 'noaux_tc', fix: false }),
      others: undefined,
    },
    { change: [set('hidden_act', 'relu')], ...error('vllm hidden_act', 'does not follow') },
  ],
});

testCheck(preprocessorInVllm, {
  from: single(published),
  target,
  invalid: [
    { change: [edit.remove('preprocessor_config.json')], ...error('vllm processor', 'even to serve text') },
    {
      from,
      change: [edit.remove('tokenizer_config.json')],
      ...warning('vllm tokenizer', 'no tokenizer', { help: '--tokenizer' }),
    },
  ],
});

const tied = llama({ tie_word_embeddings: true });

testCheck(tiedInVllm, {
  from: single(without(tied, /lm_head/)),
  target,
  others: undefined,
  invalid: [
    folderOf(
      'the head alone',
      without(tied, /embed_tokens/),
      error('vllm tied', 'leaves the embeddings empty', { fix: 'safe' }),
    ),
  ],
});

// What the checks of transformers find is an error for vLLM only where vLLM meets it too.
const fused = having(without(llama(), /[qkv]_proj/), inLayers({ 'self_attn.qkv_proj.weight': [128, 64] }));

testCheck(sharedWith(vllmSharing)(layerKeys), {
  from,
  target,
  invalid: [
    folderOf('a missing piece', without(llama(), /2\.self_attn\.k_proj/), error('lost', 'k_proj')),
    folderOf(
      'biases that its class never has',
      configured(without(llama(), /post_attention|lm_head/), {
        model_type: 'cohere',
        architectures: ['CohereForCausalLM'],
        tie_word_embeddings: true,
        attention_bias: true,
      }),
      warning('attention_bias', 'q_proj.bias'),
    ),
    folderOf(
      'fused pieces under a class with towers',
      configured(having(fused, inLayers({ 'self_attn.qkv_proj.bias': [128] })), {
        model_type: 'qwen2_vl',
        architectures: ['Qwen2VLForConditionalGeneration'],
      }),
      { ...warning('lost', 'q_proj'), others: undefined },
    ),
    folderOf('fused pieces', fused, { ...warning('lost', 'q_proj'), others: undefined }),
  ],
});
testCheck(sharedWith(vllmSharing)(shapes), {
  from,
  target,
  invalid: [{ change: [set('intermediate_size', 64)], ...error('intermediate_size', '64') }],
});
testCheck(sharedWith(vllmSharing)(configFields), {
  from,
  target,
  others: undefined,
  invalid: [{ change: [set('hidden_size', '64')], ...error('hidden_size', 'hidden_size') }],
});
testCheck(sharedWith(vllmSharing)(wrapperNames), {
  from,
  target,
  invalid: [folderOf('compiled', renamed(llama(), /^/, '_orig_mod.'), error('_orig_mod.', '_orig_mod'))],
});

const staleIndex = {
  ...from,
  'model.safetensors.index.json': checkpointFiles(llama())['model.safetensors.index.json'],
};

testCheck(missingShardsCheck, {
  from,
  others: undefined,
  invalid: [
    { name: 'a stale index', from: staleIndex, target, ...error('shards', 'another build') },
    { name: 'a stale index, for transformers', from: staleIndex, ...warning('shards', 'another build') },
  ],
});

test('what vLLM was not tried on is unknown there, and still loads in transformers', async () => {
  const folder = saved(llama({ architectures: ['InternLM3ForCausalLM'] }));
  const statusesFor = async (model) =>
    (await lint({ paths: [model], target: [target, 'transformers'] })).checkpoints[0].targets.map(
      ({ status }) => status,
    );
  expect((await statusesFor(folder))[0]).toBe('unknown');
  expect(await statusesFor(saved(llama()))).toEqual(['loads', 'loads']);
  expect(await statusesFor(saved(renamed(llama(), /^model\./, '')))).toEqual(['fails', 'loads']);
});

test.each([
  [[['prefix', 'model.', '']], 'model.norm', 'norm'],
  [[['prefix', 'mtp.', null]], 'mtp.norm', undefined],
  [[['suffix', '.gamma', '.weight']], 'norm.gamma', 'norm.weight'],
  [[['substr', '.a.', '.$&.']], 'x.a.y.a.z', 'x.$&.y.a.z'],
  [[['regex', '^h\\.(\\d+)', 'layers.\\1']], 'h.3.mlp', 'layers.3.mlp'],
  [
    [
      ['prefix', 'a.', 'b.'],
      ['prefix', 'b.', 'c.'],
    ],
    'a.x',
    'c.x',
  ],
])('the renames %j give %s as %s', (renames, name, wanted) => {
  expect(renamedInVllm(name, { renames })).toBe(wanted);
});

test('a part of a pipeline is none of vLLM’s business', async () => {
  const folder = scratch();
  write(folder, 'model_index.json', '{}');
  const part = writeCheckpoint(join(folder, 'text_encoder'), plus(llama(), 'v_head.weight'), { tokenizer: false });
  const [{ targets, findings }] = (await lint({ paths: [part], target })).checkpoints;
  expect(targets[0].status).toBe('not-applicable');
  expect(findings.map(({ severity }) => severity)).toEqual(['warning']);
});
