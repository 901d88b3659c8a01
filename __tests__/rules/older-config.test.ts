import { llama } from '../../scripts/checkpoints.js';
import { olderDtype } from '../../src/rules/config/older-dtype.js';
import { olderFields } from '../../src/rules/config/older-fields.js';
import { olderTensorNames } from '../../src/rules/config/older-tensor-names.js';
import { olderTying } from '../../src/rules/config/older-tying.js';
import { droppedType, olderType } from '../../src/rules/config/older-type.js';
import { earlyYarn } from '../../src/rules/config/older-yarn.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';

const from = checkpointFiles(llama(), { shards: 1, index: null, nameOf: () => 'model.safetensors' });

/** Each row has a folder, the releases in which it is found, and those beside them in which it is not. */
function testRows(check, rows) {
  const casesOf = ({ fields, tensor, ...row }, releases) =>
    (releases.match(/\S+/g) ?? []).map((release) => ({
      ...row,
      name: `${row.message} in ${JSON.stringify(fields)} for ${release}`,
      target: release === 'none' ? undefined : `transformers@${release}`,
      change: [
        ...Object.entries(fields).map(([key, value]) => edit.set('config.json', key, value)),
        ...(tensor ? [edit.write('model.safetensors', safetensors({ [tensor]: ['BF16', [4, 64]] }))] : []),
      ],
    }));
  testCheck(check, {
    from,
    // The weights are those of a Llama, whatever the type.
    others: undefined,
    valid: rows.flatMap(({ subject, fails, loads, ...row }) => casesOf(row, loads)),
    invalid: rows.flatMap(({ subject, fails, loads, ...row }) => casesOf({ ...row, subjects: [subject] }, fails)),
  });
}

const row = (fields, subject, message, fails, loads, rest = {}) => ({
  fields,
  subject,
  message,
  fails,
  loads,
  ...rest,
});
const sound = (fields, loads, rest = {}) => row(fields, '', 'nothing', '', loads, rest);

const fixedTo = (config, fix = 'safe') => ({ fix, fixed: { 'config.json': config } });
const NO_FIX = { fix: false };

const ORIGINAL = 'original_max_position_embeddings';
const yarn = (max, writer, type = 'llama') => ({
  model_type: type,
  max_position_embeddings: max,
  transformers_version: writer,
  rope_scaling: { rope_type: 'yarn', factor: 4, [ORIGINAL]: 64 },
});
const LINEAR = { type: 'linear', factor: 2.5 };
const phi3 = (scaling) => ({ model_type: 'phi3', rope_scaling: { short_factor: [1], long_factor: [2], ...scaling } });
const t5 = (fields) => ({ model_type: 't5', architectures: ['T5ForConditionalGeneration'], ...fields });
const AXIAL = { model_type: 'pixtral', rope_parameters: { rope_type: 'axial', rope_theta: 10_000 } };
const TIE = 'tie_word_embeddings';
const SCALE = 'scale_decoder_outputs';

testRows(olderFields, [
  row({ model_type: 'mistral', head_dim: 32 }, 'head_dim', 'do not read head_dim', '4.42', '4.43', NO_FIX),
  row({ head_dim: 32 }, 'head_dim', 'do not read head_dim', '4.44', '4.45'),
  sound({ head_dim: 16 }, '4.40'),
  sound({ model_type: 'deepseek_v3', head_dim: 8 }, '4.51'),
  sound({ model_type: 'glm', partial_rotary_factor: 0.5 }, '4.46'),
  sound({ model_type: 'maskformer', backbone_config: {} }, '4.57'),
  row({ mlp_bias: true }, 'mlp_bias', 'drops those biases', '4.40', '4.41'),
  row({ model_type: 'phi3', partial_rotary_factor: 0.75 }, 'partial_rotary_factor', 'do not read', '4.48', '4.49'),
  row(
    { model_type: 'qwen3_moe', num_local_experts: 4 },
    'num_local_experts',
    'num_experts as 128',
    '5.0',
    '5.1',
    fixedTo({ num_experts: 4, num_local_experts: 4 }),
  ),
  row(
    { model_type: 'qwen2_vl', text_config: { ...llama().config, model_type: 'qwen2_vl_text', max_window_layers: 7 } },
    'text_config',
    'do not take a text_config',
    '4.45 4.51',
    '4.52',
    fixedTo({ model_type: 'qwen2_vl', max_window_layers: 7, text_config: undefined }),
  ),
  row({ rope_scaling: { rope_type: 'llama3', factor: 8 } }, 'rope_scaling', 'no rope type "llama3"', '4.42', '4.43'),
  row(
    { rope_scaling: { ...LINEAR, rope_type: 'linear' } },
    'rope_scaling',
    'only type and factor',
    '4.42',
    '4.43',
    fixedTo({ rope_scaling: LINEAR }),
  ),
  row({ rope_scaling: { ...LINEAR, rope_theta: 7.5 } }, 'rope_scaling', 'only type and factor', '4.42', '', NO_FIX),
  row(
    { rope_parameters: { rope_theta: 5.5 }, rope_theta: 7.5 },
    'rope_parameters',
    'as 7.5',
    '4.57',
    '',
    fixedTo({ rope_theta: 5.5 }, 'unsafe'),
  ),
  row(
    { rope_parameters: { rope_type: 'linear', factor: 2.5, rope_theta: 5.5, partial_rotary_factor: 0.5 } },
    'rope_parameters',
    'do not read',
    '4.57',
    '',
    fixedTo({ rope_theta: 5.5, rope_scaling: LINEAR, partial_rotary_factor: 0.5 }),
  ),
  row(
    { model_type: 'gemma3_text', rope_parameters: { full_attention: { rope_theta: 5.5 }, sliding_attention: LINEAR } },
    'rope_parameters',
    'do not read',
    '4.57',
    '',
    NO_FIX,
  ),
  row(
    { time_step_limit: [0, { __float__: 'Infinity' }] },
    'time_step_limit',
    'as an object',
    '4.57',
    '5.0',
    fixedTo(/0,\s*Infinity\s*\]/),
  ),
  sound({ rope_scaling: LINEAR }, '4.40'),
  row({ model_type: 'qwen2', rope_scaling: LINEAR }, 'rope_scaling', 'do not read rope_scaling', '4.44', '4.45'),
  row(phi3({ type: 'longrope' }), 'rope_scaling', 'no rope type "longrope"', '4.42', '4.43', fixedTo(/"type": ?"su"/)),
  row(phi3({ rope_type: 'longrope' }), 'rope_scaling', 'take only type', '4.57', '5.0', { fix: 'safe' }),
  row(phi3({ type: 'longrope', attention_factor: 1.5 }), 'rope_scaling', 'take only type', '4.57', '', NO_FIX),
  sound(phi3({ type: 'su' }), '4.41 4.43'),
  row({ rope_parameters: { rope_type: 'proportional' } }, 'rope_parameters.rope_type', 'no rope type', '5.4', '5.5'),
  row(
    { rope_parameters: { rope_theta: 5 } },
    'rope_parameters',
    'transformers 4.40 to 4.57 takes',
    '4.40 4.57',
    '5.0',
    fixedTo({ rope_theta: 5, rope_parameters: { rope_theta: 5 } }),
  ),
  row(yarn(256, '4.51.3'), `rope_scaling.${ORIGINAL}`, 'takes it as 256', '4.43 4.50', '4.51 none'),
  sound(yarn(256, '4.46.3'), '4.50'),
  row(
    yarn(64, '4.57.6'),
    'rope_scaling.factor',
    'takes it as 1 ',
    '4.51 4.55',
    '4.50 4.56',
    fixedTo({ max_position_embeddings: 256 }, 'unsafe'),
  ),
  row(yarn(64, '4.51.3'), 'rope_scaling.factor', 'takes it as 1 ', '4.51', 'none', { severity: 'warning' }),
  row({ hidden_act: 'xielu' }, 'hidden_act', 'no activation "xielu"', '4.55', '4.56'),
  row(
    { quantization_config: { quant_method: 'mxfp4' } },
    'quantization_config.quant_method',
    'transformers 4.40 to 4.48 refuses the config, and transformers 4.49 to 4.54 takes the weights as plain',
    '4.48 4.54',
    '4.55',
  ),
  sound({ quantization_config: { quant_method: 'bitsandbytes', load_in_4bit: true } }, '4.40'),
  row({ model_type: 'deepseek_v32', layer_types: ['indexed_attention'] }, 'layer_types', 'no layer', '5.17', '5.18', {
    help: 'write "deepseek_sparse_attention" for',
    ...fixedTo({ layer_types: ['deepseek_sparse_attention'] }),
  }),
  row(
    { model_type: 'olmo3', rope_parameters: { full_attention: { rope_type: 'default', rope_theta: 500_000 } } },
    'rope_parameters.full_attention',
    'by layer type',
    '5.0 5.12',
    '5.13',
  ),
  row(AXIAL, 'rope_parameters.rope_type', 'no rope type "axial"', '5.0 5.16', '4.57 5.17', { fix: 'safe' }),
  row(
    { model_type: 'dbrx', ffn_config: { hidden_size: 64 } },
    'ffn_config.hidden_size',
    'do not take',
    '4.57',
    '',
    fixedTo({ ffn_config: {} }),
  ),
  row({ model_type: 'detr', backbone_config: {} }, 'backbone_config', 'conflicts', '4.40 5.0', '5.1'),
  row({ model_type: 'csm', [TIE]: true }, TIE, 'for csm', '4.52 5.20', '5.21'),
  row(t5({ [TIE]: true, [SCALE]: false }), SCALE, 'scales the output', '4.40 4.57', '5.0', fixedTo({ [TIE]: false })),
  row(t5({ [TIE]: true, [SCALE]: false, d_ff: 8 }), SCALE, 'scales the output', '4.57', '', {
    tensor: 'shared.weight',
    ...NO_FIX,
  }),
  sound(t5({ [TIE]: true, [SCALE]: false, architectures: ['T5EncoderModel'] }), '4.57'),
  row(t5({}), TIE, 'an untied t5 as tied', '5.0', '4.57 5.1', fixedTo({ [SCALE]: false })),
  sound(t5({ [SCALE]: false }), '5.0'),
  row(t5({ model_type: 'umt5' }), TIE, 'an untied umt5 as tied', '5.3 5.23', '5.2 5.24'),
  row(t5({ model_type: 'mt5', [TIE]: true, transformers_version: '5.0.0' }), TIE, 'every mt5', '4.57', '5.0'),
]);

testRows(olderDtype, [
  row({ dtype: 'float32', torch_dtype: null }, 'dtype', 'takes BF16', '4.55', '4.56 none', {
    severity: 'warning',
    ...fixedTo({ torch_dtype: 'float32' }),
  }),
  sound({ dtype: 'bfloat16', torch_dtype: null }, '4.55'),
]);

testRows(earlyYarn, [
  row(yarn(256, '4.46.3'), `rope_scaling.${ORIGINAL}`, 'did not read', '4.51 none', '', {
    severity: 'warning',
    ...NO_FIX,
  }),
  sound(yarn(256, '4.51.3'), 'none'),
  sound(yarn(64, '4.46.3'), 'none'),
  sound(yarn(256, '4.46.3', 'deepseek_v3'), 'none'),
  sound({ ...yarn(256, '4.46.3'), rope_scaling: { type: 'yarn', factor: 4, [ORIGINAL]: 64 } }, 'none'),
]);

const qwen2Vl = (top, text) => ({
  model_type: 'qwen2_vl',
  architectures: ['Qwen2VLForConditionalGeneration'],
  [TIE]: top,
  text_config: { model_type: 'qwen2_vl_text', [TIE]: text },
});
const SAVED_BY_4_57 = {
  ...qwen2Vl(),
  architectures: undefined,
  text_config: { model_type: 'qwen2_vl_text', architectures: ['Qwen2VLForConditionalGeneration'], [TIE]: true },
};
const NO_HEAD = { tensor: 'model.embed_tokens.weight' };
const TIED = { ...NO_HEAD, fix: 'safe' };

testRows(olderTying, [
  row(qwen2Vl(true), TIE, 'true at the top but not in text_config', '4.52 4.57', '4.51 5.0', TIED),
  row(qwen2Vl(undefined, true), TIE, 'true in text_config but not at the top', '5.0 5.15', '4.57 5.16 none', TIED),
  row(
    { ...qwen2Vl(false, true), model_type: 'paligemma', transformers_version: '5.0.0' },
    TIE,
    'in place of the stored head',
    '4.57',
    '5.0',
  ),
  sound({ ...qwen2Vl(false, true), model_type: 'paligemma' }, '4.57'),
  row(SAVED_BY_4_57, TIE, 'true in text_config', '5.0', '4.57', NO_HEAD),
  sound(qwen2Vl(true, true), '4.57 5.0', NO_HEAD),
  sound(qwen2Vl(undefined, true), '5.0'),
]);

testRows(olderTensorNames, [
  row({ model_type: 'clip_vision_model' }, 'names', 'without vision_model.', '4.40 5.5', '5.6', {
    tensor: 'embeddings.position_embedding.weight',
    help: 'vision_model.embeddings.position_embedding.weight',
    fix: 'safe',
    fixed: { 'model.safetensors': ['vision_model.embeddings.position_embedding.weight'] },
  }),
  sound({ model_type: 'clip_vision_model' }, '4.40', { tensor: 'vision_model.embeddings.position_embedding.weight' }),
]);

testRows(olderType, [
  row({ model_type: 'qwen3' }, 'model_type', 'no model type "qwen3"', '4.50', '4.51'),
  row({ model_type: 'llava', text_config: { model_type: 'qwen3' } }, 'text_config.model_type', 'qwen3', '4.40', '4.51'),
  sound({ model_type: 'clip_text_model' }, '4.40'),
]);

testRows(droppedType, [
  row({ model_type: 'nezha' }, 'model_type removed', '"nezha" was removed', '5.0 none', ''),
  sound({ model_type: 'nezha', auto_map: { AutoModel: 'modeling.Nezha' } }, 'none'),
]);
