import { expect, test } from '@jest/globals';
import { llama, pointerText } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { configExists } from '../../src/rules/config/absent.js';
import { configFields } from '../../src/rules/config/fields.js';
import { modelType } from '../../src/rules/config/model-type.js';
import { configSyntax } from '../../src/rules/config/syntax.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import { editText, read, remove, saved, write } from '../support/files.js';
import { findings } from '../support/run.js';

const CONFIG = 'config.json';
const from = checkpointFiles(llama(), { shards: 1 });
const replace = (text, by) => [edit.replace(CONFIG, text, by)];
const pointer = [edit.write(CONFIG, pointerText('a'.repeat(64), 700))];
const unparsed = (name, change) => ({ name, change, subjects: ['config.json syntax'] });

testCheck(configSyntax, {
  from,
  valid: [
    { name: 'Infinity and NaN', change: replace('{', '{"limit": [0.0, Infinity, -Infinity, NaN], "note": "NaN",') },
    { name: 'CRLF', change: replace(/\n/g, '\r\n') },
    { name: 'a pointer', change: pointer },
  ],
  invalid: [
    { ...unparsed('a byte-order mark', replace(/^/, '\ufeff')), subjects: [`${CONFIG} encoding`] },
    unparsed('a trailing comma', replace(/\n}/, ',$&')),
    unparsed('Python’s True', replace('false', 'False')),
    unparsed('-NaN', replace('{', '{"a": -NaN,')),
    { name: 'a list', change: [edit.write(CONFIG, [])], subjects: [CONFIG] },
    { name: 'a pointer where weights are required', change: pointer, require: 'weights', subjects: [CONFIG] },
    { change: replace('{', '{"vocab_size": 1,'), subjects: ['config.json duplicates'], severity: 'warning' },
  ],
});

testCheck(configExists, {
  from,
  valid: [{ change: [edit.remove(CONFIG)], require: 'index', skipped: 'whether config.json exists' }],
  invalid: [{ change: [edit.remove(CONFIG)], subjects: ['absent'], severity: 'warning' }],
});

testCheck(modelType, {
  from,
  invalid: [
    { change: [edit.unset(CONFIG, 'model_type')], subjects: ['model_type'], help: 'add "model_type": "llama"' },
    {
      change: [edit.unset(CONFIG, 'model_type'), edit.set(CONFIG, 'architectures', ['Own'])],
      subjects: ['model_type'],
      severity: 'warning',
    },
  ],
});

const strict = (writer, target, severity) => ({
  name: `a value that only 5 refuses, written by ${writer}, for ${target}`,
  change: [edit.set(CONFIG, 'rms_norm_eps', 1), edit.set(CONFIG, 'transformers_version', writer)],
  target,
  subjects: ['rms_norm_eps'],
  severity,
});

testCheck(configFields, {
  from,
  valid: [{ name: 'a pointer', change: pointer, skipped: 'the fields of the config: config.json is an LFS pointer' }],
  invalid: [
    { change: replace('96', '"96"'), subjects: ['vocab_size'] },
    {
      change: replace(/(?<="hidden_size": )64/, 'Infinity'),
      subjects: ['hidden_size'],
      message: 'hidden_size is Infinity',
    },
    { change: [edit.set(CONFIG, 'eos_token_id', [1, '2'])], subjects: ['eos_token_id.*'] },
    strict('5.17.0', 'transformers@4.57', 'warning'),
    strict('5.17.0', 'transformers@5.17', 'error'),
    strict('4.57.6', 'transformers@4.57', 'warning'),
    strict('4.57.6', 'transformers@5.17', 'error'),
  ],
});

test('positions stay true after a bare Infinity', async () => {
  const folder = editText(saved(llama()), CONFIG, (text) =>
    text.replace('"vocab_size": 96', '"a": [NaN, Infinity], "vocab_size": 100'),
  );
  const [{ file, line, column }] = await findings(folder);
  expect(
    read(folder, file)
      .split('\n')
      [line - 1].slice(column - 1),
  ).toMatch(/^"vocab_size"/);
});

test('with no config, the tensors are a skip where only the index is required', async () => {
  const cwd = remove(saved(llama()), CONFIG);
  const [{ findings: found, skipped }] = (await lint({ cwd, require: 'index' })).checkpoints;
  expect(found).toEqual([]);
  expect(skipped).toContainEqual({
    rule: 'missing-component',
    reason: expect.stringContaining('there is no config.json'),
  });
});

// What is expected here is what transformers 5.17 did with each config.

const QWEN3 = { model_type: 'qwen3', architectures: ['Qwen3ForCausalLM'] };
const BY_4 = { transformers_version: '4.57.6' };
const VAE_FILE = 'diffusion_pytorch_model.safetensors';
const FUTURE = { transformers_version: '99.0.0' };
const FULL = 'full_attention';

/** A Llama's folder with other fields in its config. `#32.0` stands for that spelling of a number. */
function folderWith(fields) {
  const config = { ...llama().config, transformers_version: '5.17.0', ...fields };
  return write(saved(llama(), { shards: 1 }), CONFIG, JSON.stringify(config, null, 2).replace(/"#([^"]+)"/g, '$1'));
}

const configFindings = async (folder) => (await findings(folder)).filter(({ rule }) => rule === 'invalid-config');

const said = async (fields) =>
  (await configFindings(folderWith(fields))).map(({ severity, message, help }) => `${severity}: ${message}; ${help}`);

test.each([
  [{ max_position_embeddings: '8192' }, /^error: max_position_embeddings is "8192", not an integer.*as 8192 \(`/],
  [{ max_position_embeddings: '8192', ...BY_4 }, /^error/],
  [{ max_position_embeddings: '#256.0' }, /^error: max_position_embeddings is 256\.0, not an integer.*as 256 \(`/],
  [{ max_position_embeddings: '#1e3' }, /^error: .* is 1e3, not an integer.*as 1000 \(`/],
  [{ max_position_embeddings: '#256.0', ...BY_4 }, /^warning: .*transformers 5\.0 to .* refuses/],
  [{ rms_norm_eps: 1 }, /^error: rms_norm_eps is 1, not a number with a decimal point.*as 1\.0 \(`/],
  [{ mlp_bias: 'False' }, /^error: mlp_bias is "False", not true or false.*as false \(`/],
  [{ vocab_size: null }, /^error: vocab_size is null, not an integer/],
  [{ eos_token_id: [1, '2'] }, /^error: eos_token_id\.1 is "2", not an integer/],
  [{ hidden_size: '64', vocab_size: '96' }, /^error: hidden_size is "64".*likewise vocab_size/],
  [{ num_attention_heads: 6 }, /^error: num_attention_heads \(6\) does not divide hidden_size \(64\)/],
  [{ num_attention_heads: 6, head_dim: 16, ...BY_4 }, /^warning: .*transformers 5\.0 to .* refuses/],
  [{ num_key_value_heads: 3 }, /^error: num_key_value_heads \(3\) does not divide .*first input/],
  [{ ...QWEN3, layer_types: [FULL, FULL] }, /^error: layer_types has 2 entries.*num_hidden_layers \(4\)/],
  [{ ...QWEN3, layer_types: [FULL, 'full_atention', FULL, FULL] }, /^error: layer_types\.1 .*mean "full_attention"/],
  [{ hidden_act: 'SiLU' }, /^error: hidden_act is "SiLU".*mean "silu"/],
  [{ rope_scaling: { type: 'linaer', factor: 2 } }, /^error: rope_scaling\.type is "linaer".*mean "linear"/],
  [{ rope_scaling: { type: 'yarn' } }, /^error: rope_scaling has no factor/],
  [
    { rope_parameters: { rope_type: 'llama3', rope_theta: 1e4, factor: 8 } },
    /^error: .* has no low_freq_factor and high_freq_factor/,
  ],
  [{ rope_parameters: { rope_type: 'default', rope_theta: '1e4' } }, /^error: rope_parameters\.rope_theta is "1e4"/],
  [{ rope_theta: '500000', ...BY_4 }, /^error: rope_theta is "500000", not a number/],
  [{ dtype: 'bf16' }, /^error: dtype is "bf16".*as "bfloat16" \(`/],
  [{ torch_dtype: 'torch.float16' }, /^error: torch_dtype .*as "float16" \(`/],
  [{ pad_token_id: 96 }, /^error: pad_token_id \(96\) is outside the embedding/],
  [{ id2label: { negative: '0' } }, /^error: id2label has the key "negative"/],
  [{ model_type: 'phi3', architectures: ['Phi3ForCausalLM'] }, /^error: pad_token_id \(32000 by default\)/],
  [{ hidden_act: 'novel', ...FUTURE }, /^warning: hidden_act/],
  [{ hidden_act: 'newlu', architectures: ['EagleDraftModel'] }, /^warning: hidden_act/],
  [{ model_type: 'Llama' }, /^error: model_type is "Llama".*as "llama" \(`/],
  [{ model_type: 'lama', ...FUTURE }, /^error: .*as "llama"/],
  [{ model_type: 'llama9', ...FUTURE }, /^warning: model_type/],
  [{ hidden_act: 'swiglu', ...FUTURE }, /^warning: hidden_act/],
  [{ hidden_act: 'SiLU', ...FUTURE }, /^error: hidden_act/],
  [{ rope_scaling: { type: 'llama9' }, ...FUTURE }, /^warning: rope_scaling\.type/],
  [{ rope_scaling: { type: 'linaer', factor: 2 }, ...FUTURE }, /^error: rope_scaling\.type/],
  [{ rope_scaling: { type: 'yarn' }, ...FUTURE }, /^error: rope_scaling has no factor/],
  [{ ...QWEN3, layer_types: [FULL, 'novel_attention', FULL, FULL], ...FUTURE }, /^warning: layer_types\.1/],
  [{ ...QWEN3, layer_types: [FULL, FULL], ...FUTURE }, /^error: layer_types has 2 entries/],
  [{ dtype: 'float6_e2m3fn', ...FUTURE }, /^warning: dtype/],
  [{ dtype: 'bf16', ...FUTURE }, /^error: dtype/],
  [{ pad_token_id: 96, ...FUTURE }, /^error: pad_token_id/],
  [{ max_position_embeddings: '8192', ...FUTURE }, /^error: max_position_embeddings/],
  [{ id2label: ['negative'] }, /^error: id2label is .*not an object/],
  [{ model_type: 'llama9' }, /^warning: model_type is "llama9"/],
  [{ model_type: 'constructor', architectures: ['toString'] }, /^warning: model_type is "constructor"/],
])('%j is refused', async (fields, expected) => {
  expect(await said(fields)).toEqual([expect.stringMatching(expected)]);
});

test.each([
  { attention_dropout: 0, rms_norm_eps: '#1.0', head_dim: null, eos_token_id: [1, 2] },
  { rms_norm_eps: { __float__: 'Infinity' } },
  { ...QWEN3, layer_types: ['attention', 'deepseek_sparse_attention', 'qwen_sparse_attention', 'minimax_m3_sparse'] },
  { dtype: 'half', torch_dtype: 'bf16' },
  { ...QWEN3, num_attention_heads: 6, head_dim: 16 },
  { rope_scaling: { type: 'linear', factor: 2 }, rope_parameters: { rope_type: 'linear' } },
  { rope_scaling: { type: 'unread', rope_type: 'default' } },
  { model_type: 'qwen2_vl_text', architectures: undefined, rope_scaling: { type: 'mrope' } },
  { model_type: 't5', architectures: ['T5Model'], feed_forward_proj: 'gated-silu' },
  { model_type: 'bart', architectures: ['BartForCausalLM'], num_attention_heads: 5 },
  { model_type: 'brand_new', auto_map: { AutoConfig: 'code.Config' } },
  { hidden_act: 'swiglu', num_attention_heads: 6, auto_map: { AutoModelForCausalLM: 'code.Model' } },
])('%j is taken', async (fields) => {
  expect(await said(fields)).toEqual([]);
});

test('a tower is checked as its type, at its own line', async () => {
  const folder = folderWith({
    model_type: 'llava',
    architectures: ['LlavaForConditionalGeneration'],
    text_config: { model_type: 'qwen3', num_attention_heads: 96, num_key_value_heads: 8 },
    vision_config: { model_type: 'clip_vision_model', num_attention_heads: 7 },
  });
  const [finding, ...rest] = await configFindings(folder);
  expect(rest).toEqual([]);
  expect(finding.message).toMatch(/^vision_config\.num_attention_heads \(7\) .*hidden_size \(768 by default\)/);
  expect(read(folder, 'config.json').split('\n')[finding.line - 1]).toContain('"num_attention_heads": 7');
});

test('a number as text in a config of diffusers is a warning', async () => {
  const folder = saved(
    { tensors: { 'quant_conv.bias': ['F32', [8]] } },
    { shards: 1, index: null, nameOf: () => VAE_FILE },
  );
  const config = { _class_name: 'AutoencoderKL', _diffusers_version: '0.35.2', act_fn: 'silu', latent_channels: '4' };
  expect(await configFindings(write(folder, 'config.json', config))).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('latent_channels is "4"') },
  ]);
});
