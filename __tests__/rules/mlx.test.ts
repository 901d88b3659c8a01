import { expect, test } from '@jest/globals';
import { llama, quantized, without } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { bitsInMlx } from '../../src/rules/mlx/bits.js';
import { packedByMlx } from '../../src/rules/mlx/elsewhere.js';
import { fieldsInMlx } from '../../src/rules/mlx/fields.js';
import { filesInMlx, straysInMlx } from '../../src/rules/mlx/files.js';
import { headInMlx } from '../../src/rules/mlx/head.js';
import { typeInMlx } from '../../src/rules/mlx/model-type.js';
import { quantizationInMlx } from '../../src/rules/mlx/quantization.js';
import { ropeInMlx } from '../../src/rules/mlx/rope.js';
import { extraInMlx, missingInLayersInMlx, namesInMlx, shapesInMlx } from '../../src/rules/mlx/tensors.js';
import { tokenizerInMlx } from '../../src/rules/mlx/tokenizer.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { saved, write } from '../support/files.js';
import { renamed } from '../support/models.js';
import {
  awqConfig,
  ctConfig,
  FP8,
  gemm,
  gptq,
  gptqConfig,
  group,
  mlx,
  mlxFloat,
  withTensors,
} from '../support/quantized.js';

const target = 'mlx-lm';
const SINGLE = { shards: 1, index: null, nameOf: () => 'model.safetensors' };
const OWN = { metadata: { format: 'mlx' } };
const model = (fields = {}) => llama({ rms_norm_eps: 1e-5, ...fields });
const single = (one = model(), options = {}) => checkpointFiles(one, { ...SINGLE, ...options });
const from = single();
const set = (key, value) => edit.set('config.json', key, value);
const unset = (key) => edit.unset('config.json', key);
const error = (subject, message, rest = {}) => ({ subjects: [subject], severity: 'error', message, ...rest });
const typed = (type, name, fields = {}) => model({ model_type: type, architectures: [name], ...fields });
const fixedTo = (fields) => ({ fix: 'safe', fixed: { 'config.json': fields } });

/** A Mixtral with four experts a layer: one tensor each, stacked as MLX does, or fused as transformers holds them. */
function mixtral(layout) {
  const dense = typed('mixtral', 'MixtralForCausalLM', { num_local_experts: 4, num_experts_per_tok: 2 });
  const [up, down] = [
    [128, 64],
    [64, 128],
  ];
  const pieces = [0, 1, 2, 3].flatMap((n) =>
    [up, down, up].map((shape, i) => [`experts.${n}.w${i + 1}.weight`, shape]),
  );
  const experts = {
    apart: Object.fromEntries(pieces),
    stacked: {
      'switch_mlp.gate_proj.weight': [4, ...up],
      'switch_mlp.up_proj.weight': [4, ...up],
      'switch_mlp.down_proj.weight': [4, ...down],
    },
    fused: { 'experts.gate_up_proj': [4, 256, 64], 'experts.down_proj': [4, ...down] },
  }[layout];
  const tensors = [0, 1, 2, 3].flatMap((i) =>
    Object.entries({ ...experts, 'gate.weight': [4, 64] }).map(([name, shape]) => [
      `model.layers.${i}.block_sparse_moe.${name}`,
      ['BF16', shape],
    ]),
  );
  return withTensors(without(dense, /\.mlp\./), Object.fromEntries(tensors));
}

testCheck(typeInMlx, {
  from,
  target,
  others: undefined,
  valid: [
    {
      name: 'a type of another MLX package',
      from: single(model({ model_type: 'idefics3' }), OWN),
      target: undefined,
      skipped: 'lacks the type',
    },
    { change: [set('model_type', 'plamo2')], skipped: 'not learnt' },
  ],
  invalid: [
    { change: [set('model_type', 'opt')], ...error('mlx model_type', 'no module for the model type "opt"') },
    {
      change: [set('model_file', 'own.py')],
      subjects: ['mlx model_file'],
      severity: 'warning',
      help: '--trust-remote-code',
    },
  ],
});

testCheck(filesInMlx, {
  from,
  target,
  valid: [{ name: 'shards', from: checkpointFiles(model()) }],
  invalid: [
    { change: [edit.rename('model.safetensors', 'weights.safetensors')], ...error('mlx files', 'weights.safetensors') },
    {
      name: 'other names',
      from: checkpointFiles(model(), { nameOf: (n) => `part${n}.safetensors` }),
      ...error('mlx files', 'not match model*.safetensors'),
    },
  ],
});

const laterLayer = safetensors({ 'model.layers.9.input_layernorm.weight': ['BF16', [64]] });

testCheck(straysInMlx, {
  from,
  target,
  valid: [{ change: [edit.write('extra.safetensors', laterLayer)], others: undefined }],
  invalid: [
    {
      change: [edit.write('model_old.safetensors', laterLayer)],
      ...error('mlx files', 'refuses model.layers.9'),
      others: undefined,
    },
  ],
});

const GEMMA_2 = { head_dim: 16, query_pre_attn_scalar: 16, sliding_window: null };
const windowed = (size) => single(typed('mistral', 'MistralForCausalLM', { sliding_window: size }));

testCheck(fieldsInMlx, {
  from,
  target,
  valid: [{ change: [set('hidden_act', 'swish')] }, { name: 'no window', from: windowed(null) }],
  invalid: [
    {
      change: [unset('rms_norm_eps')],
      ...error('mlx fields', 'rms_norm_eps is absent'),
      ...fixedTo({ rms_norm_eps: 1e-6 }),
    },
    { change: [set('model_type', 'olmo')], ...error('mlx fields', 'd_model'), fix: false, others: undefined },
    { change: [set('hidden_act', 'gelu')], ...error('mlx hidden_act', 'does not follow'), fix: false },
    {
      name: 'Gemma 2 with no cap',
      from: single(typed('gemma2', 'Gemma2ForCausalLM', GEMMA_2)),
      change: [set('attn_logit_softcapping', null)],
      ...error('mlx attn_logit_softcapping', 'does not follow'),
      others: undefined,
    },
    { name: 'a short window', from: windowed(64), ...error('mlx sliding_window', 'loads the model wrong') },
    { name: 'a wide window', from: windowed(4096), subjects: ['mlx sliding_window'], severity: 'warning' },
  ],
});

const deepseek = (...names) =>
  withTensors(
    typed('deepseek_v3', 'DeepseekV3ForCausalLM'),
    Object.fromEntries(names.map((name) => [name, ['F32', [8]]])),
  );
const sharedExperts = deepseek('model.layers.3.mlp.shared_experts.up_proj.weight');
const layerTypes = ['sliding_attention', 'sliding_attention', 'sliding_attention', 'full_attention'];

// biome-ignore format: a table
test.each([
  ['GPT-BigCode', typed('gpt_bigcode', 'GPTBigCodeForCausalLM', { n_embd: 64, n_inner: null }), 'n_inner', '256'],
  ['EXAONE 4', typed('exaone4', 'Exaone4ForCausalLM', { layer_types: layerTypes, sliding_window_pattern: 4 }), 'sliding_window_pattern', '"LLLG"'],
  ['DeepSeek with shared experts', sharedExperts, 'n_shared_experts', '1'],
  ['DeepSeek with none', deepseek(), 'n_shared_experts', undefined],
])('a field of %s that transformers saves otherwise', async (_, one, field, value) => {
  const { checkpoints } = await lint({ paths: [saved(one)], target });
  const found = checkpoints[0].findings.find(({ subject }) => subject === `mlx ${field}`);
  expect(found?.help.split(' (')[0]).toBe(value && `set ${field} to ${value}`);
});

const rope = (settings) => set('rope_parameters', { rope_type: 'default', rope_theta: 500000, ...settings });

testCheck(ropeInMlx, {
  from,
  target,
  others: undefined,
  valid: [{ change: [rope({ rope_theta: 10000 })] }, { change: [rope(), set('rope_theta', 500000)] }],
  invalid: [
    { change: [rope()], ...error('mlx rope_theta', 'takes 10000'), ...fixedTo(/"rope_theta": ?500000\.0/) },
    {
      name: 'in a folder of its own',
      target: undefined,
      change: [rope(), set('quantization', { bits: 4, group_size: 32 })],
      ...error('mlx rope_theta', 'takes 10000'),
    },
    {
      change: [rope({ rope_theta: 10000, rope_type: 'linear', factor: 2 })],
      ...error('mlx rope_scaling', 'leaves it out'),
      ...fixedTo({ rope_theta: 10000, rope_scaling: { rope_type: 'linear', factor: 2 } }),
    },
    {
      name: 'a type with no scaling',
      from: single(mixtral('apart')),
      change: [set('rope_scaling', { type: 'linear', factor: 2 })],
      ...error('mlx rope_scaling', 'does not follow'),
      fix: false,
    },
  ],
});

testCheck(headInMlx, {
  from,
  target,
  valid: [{ change: [set('tie_word_embeddings', true)], others: undefined }],
  invalid: [
    {
      change: [unset('tie_word_embeddings')],
      ...error('mlx tie_word_embeddings', 'drops it'),
      ...fixedTo({ tie_word_embeddings: false }),
    },
    {
      name: 'a lost head',
      from: single(without(model(), /lm_head/)),
      ...error('mlx tie_word_embeddings', 'no lm_head.weight'),
      fix: false,
    },
  ],
});

testCheck(namesInMlx, {
  from: single(mixtral('apart')),
  target,
  valid: [{ name: 'stacked experts', from: single(mixtral('stacked')), target: undefined }],
  invalid: [
    { name: 'fused experts', from: single(mixtral('fused')), ...error('mlx names', 'experts.'), others: undefined },
    {
      name: 'no prefix',
      from: single(renamed(model(), /^model\./, '')),
      ...error('mlx names', 'wants model.'),
      others: undefined,
    },
    ...[
      ['no prefix', '', 'error'],
      ['the prefix of torch.compile', '_orig_mod.model.', 'error'],
      ['a prefix that was never tried', 'decoder.', 'warning'],
    ].map(([name, prefix, severity]) => ({
      name: `${name}, in a folder of its own`,
      from: single(renamed(model(), /^model\./, prefix), OWN),
      ...error('mlx names', 'wants model.', { severity }),
      others: undefined,
    })),
  ],
});

testCheck(missingInLayersInMlx, {
  from: single(mixtral('stacked')),
  invalid: [
    {
      name: 'stacked experts',
      from: checkpointFiles(without(mixtral('stacked'), /1\..*up_proj/)),
      ...error('mlx missing', 'layers.1.block_sparse_moe.switch_mlp.up_proj'),
    },
    {
      name: 'one expert',
      from: single(without(mixtral('apart'), /2\..*3\.w2/)),
      target,
      ...error('mlx missing', 'experts.3.w2'),
    },
  ],
});

const withTensor = (name) => ({ name, from: single(withTensors(model(), { [name]: ['F32', [8]] })) });

testCheck(extraInMlx, {
  from,
  target,
  valid: [withTensor('model.layers.0.self_attn.rotary_emb.inv_freq')],
  invalid: [{ ...withTensor('v_head.summary.bias'), ...error('mlx unexpected', 'v_head.summary.bias') }],
});

const FOUR_BITS = { bits: 4, group_size: 32, mode: 'affine' };
const packed = quantized(model(), FOUR_BITS, mlx(4, 32));
const own = single({ ...packed, config: { ...packed.config, quantization: FOUR_BITS } }, OWN);

testCheck(shapesInMlx, {
  from: own,
  invalid: [{ change: [set('intermediate_size', 160)], ...error('mlx shapes', 'of the config') }],
});

testCheck(packedByMlx, {
  from: own,
  invalid: [{ target: 'transformers', ...error('mlx packed', 'transformers cannot unpack') }],
});

const foreign = (name, settings, layout) => ({ name, from: single(quantized(model(), settings, layout)), target });

const stale = (format) => set('quantization_config', ctConfig(format, [group(FP8)]));

testCheck(quantizationInMlx, {
  from: own,
  valid: [
    foreign('AWQ', awqConfig(), gemm),
    { from, target, change: [stale('pack-quantized')], others: undefined },
    { from, target: 'mlx-lm@0.31', change: [stale('float-quantized')], others: undefined },
  ],
  invalid: [
    {
      change: [unset('quantization')],
      ...error('mlx quantization', 'KeyError'),
      ...fixedTo({ quantization: FOUR_BITS }),
    },
    {
      from,
      target,
      change: [set('quantization_config', awqConfig())],
      ...error('mlx method', 'no module is packed'),
      fix: 'unsafe',
    },
    {
      from,
      target,
      change: [set('quantization_config', { load_in_4bit: true })],
      ...error('mlx quantization', 'KeyError'),
      fix: false,
    },
    { from, target, change: [stale('float-quantized')], ...error('mlx method', 'refuses its format'), fix: 'unsafe' },
    { ...foreign('GPTQ', gptqConfig(), gptq()), ...error('mlx method', 'GPTQ') },
  ],
});

const floatMode = single({
  ...quantized(model(), undefined, mlxFloat),
  config: model({ quantization: FOUR_BITS }).config,
});
const eightBits = set(['quantization', 'bits'], 8);
const entry = set(['quantization', 'model.layers.0.mlp.up_proj'], { bits: 8, group_size: 32 });

testCheck(bitsInMlx, {
  from: own,
  valid: [{ change: [eightBits] }, { name: 'a misstated mode', from: floatMode, others: [] }],
  invalid: [
    { change: [eightBits], target: 'mlx-lm@0.31', ...error('mlx bits', 'the shapes give 4') },
    { change: [entry], ...error('mlx entries', 'the shapes give 4') },
  ],
});

test.each([
  ['a header', OWN, '', 'mlx-lm'],
  ['its card, behind pointers', { pointers: true }, '---\r\nlicense: mit\r\nlibrary_name: mlx\r\n---\r\n', 'mlx-lm'],
  ['a card that a header contradicts', {}, '---\nlibrary_name: mlx\n---\n', 'transformers'],
])('the loader of a folder, by %s', async (_, options, card, loader) => {
  const folder = write(saved(model(), options), 'README.md', card);
  const { checkpoints } = await lint({ paths: [folder] });
  expect(checkpoints[0].targets).toMatchObject([{ target: expect.stringContaining(loader), status: 'loads' }]);
});

testCheck(tokenizerInMlx, {
  from,
  target,
  others: undefined,
  valid: [
    { name: 'its own folder, with no target', from: single(model(), { ...OWN, tokenizer: false }), target: undefined },
  ],
  invalid: [
    {
      name: 'no tokenizer',
      from: single(model(), { tokenizer: false }),
      ...error('mlx tokenizer', 'cannot load or convert'),
    },
  ],
});

test('a shard of another save is one finding', async () => {
  const folder = write(saved(model()), 'model-00009-of-00009.safetensors', laterLayer);
  const { findings } = (await lint({ paths: [folder], target })).checkpoints[0];
  expect(findings.map(({ subject }) => subject)).toEqual(['mlx files']);
});

test('a top-level vocab_size wins over that of text_config', async () => {
  const text = typed('gemma3_text', 'Gemma3ForCausalLM');
  const config = { model_type: 'gemma3', text_config: text.config, vocab_size: text.config.vocab_size + 64 };
  const folder = saved({ ...renamed(text, /^/, 'language_model.'), config });
  const { findings } = (await lint({ paths: [folder], target })).checkpoints[0];
  expect(findings.find(({ subject }) => subject === 'mlx shapes')?.tensors).toContain(
    'language_model.model.embed_tokens.weight',
  );
});

test.each([true, false])('mtp.* in a Qwen3-Next is refused only if MLX wrote it: %s', async (isOwn) => {
  const one = withTensors(typed('qwen3_next', 'Qwen3NextForCausalLM'), { 'mtp.fc.weight': ['F32', [8]] });
  const { findings } = (await lint({ paths: [saved(one, isOwn ? OWN : {})], target })).checkpoints[0];
  expect(findings.some(({ subject, tensors }) => /^mlx/.test(subject) && tensors?.includes('mtp.fc.weight'))).toBe(
    isOwn,
  );
});

test('mlx-lm reads n_embd, whatever its alias says', async () => {
  const config = { model_type: 'gpt_bigcode', n_embd: 64, hidden_size: 128, n_layer: 1, n_head: 4, vocab_size: 100 };
  const tensors = { 'transformer.wte.weight': ['F32', [100, 64]], 'transformer.h.0.ln_1.weight': ['F32', [64]] };
  const { findings } = (await lint({ paths: [saved({ config, tensors }, SINGLE)], target })).checkpoints[0];
  const subjects = findings.map(({ subject }) => subject);
  expect([subjects.includes('mlx missing'), subjects.includes('mlx shapes')]).toEqual([true, false]);
});
