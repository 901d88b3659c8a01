// Quantized layouts as their libraries write them. Nothing here is derived from the table of schemes.
import { checkpointFiles, llama, quantized, without } from '../../scripts/checkpoints.js';
import { checksWhere } from '../../src/engine/check.js';
import { checkCheckpoint } from '../../src/engine/check-checkpoint.js';
import { openContext } from '../../src/facts/context.js';
import { openFolder } from '../../src/facts/model-folder.js';
import { searchFolder } from '../../src/facts/search.js';
import { filesOf } from '../../src/plugins/tester/folder.js';
import { builtInChecks } from '../../src/rules/index.js';
import { checks as inTransformers } from '../../src/rules/quant/transformers/index.js';
import { openMemory } from '../../src/sources/memory.js';
import { llava } from './models.js';

const ONE = ['F32', [1]];
const SCALAR = ['F32', []];
const up = Math.ceil;

export const bnbConfig = (fields = {}) => ({
  quant_method: 'bitsandbytes',
  load_in_4bit: true,
  load_in_8bit: false,
  bnb_4bit_quant_type: 'nf4',
  bnb_4bit_use_double_quant: false,
  llm_int8_skip_modules: null,
  ...fields,
});

export const bnb4 = (o, i, type = 'nf4') => ({
  weight: ['U8', [(o * i) / 2, 1]],
  'weight.absmax': ['F32', [(o * i) / 64]],
  'weight.quant_map': ['F32', [16]],
  [`weight.quant_state.bitsandbytes__${type}`]: ['U8', [77]],
});

export const bnbNested = (o, i) => ({
  ...bnb4(o, i),
  'weight.absmax': ['U8', [(o * i) / 64]],
  'weight.nested_absmax': ['F32', [up((o * i) / 64 / 256)]],
  'weight.nested_quant_map': ['F32', [256]],
});

export const gptqConfig = (fields = {}) => ({
  quant_method: 'gptq',
  bits: 4,
  group_size: 32,
  desc_act: false,
  sym: true,
  ...fields,
});

export const gptq =
  (bits = 4, group = 32, word = 32) =>
  (o, i) => ({
    qweight: [`I${word}`, [up((i * bits) / word), o]],
    qzeros: [`I${word}`, [up(i / group), up((o * bits) / word)]],
    scales: ['F16', [up(i / group), o]],
    g_idx: ['I32', [i]],
  });

export const awqConfig = (fields = {}) => ({
  quant_method: 'awq',
  bits: 4,
  group_size: 32,
  zero_point: true,
  version: 'GEMM',
  ...fields,
});

export const gemm = (o, i) => ({
  qweight: ['I32', [i, o / 8]],
  qzeros: ['I32', [i / 32, o / 8]],
  scales: ['F16', [i / 32, o]],
});

export const INT4 = { num_bits: 4, type: 'int', strategy: 'group', group_size: 32, symmetric: true, actorder: null };
export const FP8 = {
  num_bits: 8,
  type: 'float',
  strategy: 'tensor',
  group_size: null,
  symmetric: true,
  dynamic: false,
};
export const NVFP4 = {
  num_bits: 4,
  type: 'float',
  strategy: 'tensor_group',
  group_size: 16,
  symmetric: true,
  dynamic: false,
};

export const group = (weights, fields = {}) => ({
  targets: ['Linear'],
  weights,
  input_activations: null,
  output_activations: null,
  ...fields,
});

export const ctConfig = (format, groups, fields = {}) => ({
  quant_method: 'compressed-tensors',
  format,
  config_groups: Object.fromEntries([groups].flat().map((settings, i) => [`group_${i}`, settings])),
  ignore: ['lm_head'],
  quantization_status: 'compressed',
  ...fields,
});

export const ctPacked =
  (bits = 4, size = 32) =>
  (o, i) => ({
    weight_packed: ['I32', [o, up((i * bits) / 32)]],
    weight_scale: ['BF16', [o, up(i / size)]],
    weight_shape: ['I64', [2]],
  });

export const ctNvfp4 = (o, i) => ({
  weight_packed: ['U8', [o, i / 2]],
  weight_scale: ['F8_E4M3', [o, i / 16]],
  weight_global_scale: ONE,
});

export const perTensor = (o, i) => ({ weight: ['F8_E4M3', [o, i]], weight_scale: ONE });
export const perChannel = (o, i, dtype = 'F8_E4M3') => ({ weight: [dtype, [o, i]], weight_scale: ['F32', [o, 1]] });

export const fp8Config = (fields = {}) => ({
  quant_method: 'fp8',
  fmt: 'e4m3',
  activation_scheme: 'dynamic',
  weight_block_size: [48, 48],
  ...fields,
});

export const blocks = (o, i, name = 'weight_scale_inv', dtype = 'F32') => ({
  weight: ['F8_E4M3', [o, i]],
  [name]: [dtype, [up(o / 48), up(i / 48)]],
});

export const modeloptConfig = (quant_algo, fields = {}) => ({
  quant_method: 'modelopt',
  quant_algo,
  ignore: ['lm_head'],
  ...fields,
});

export const modeloptNvfp4 = (o, i) => ({
  weight: ['U8', [o, i / 2]],
  weight_scale: ['F8_E4M3', [o, i / 16]],
  weight_scale_2: SCALAR,
});

export const staticNvfp4 = (o, i) => ({ ...modeloptNvfp4(o, i), input_scale: SCALAR });

export const transformersNvfp4 = (o, i) => ({
  weight: ['U8', [o, i / 2]],
  weight_sf: ['I32', [128, i / 64]],
  weight_sf_rowmajor: ['U8', [o, i / 16]],
  weight_global_scale: ONE,
});

export const mlx =
  (bits = 4, size = 32) =>
  (o, i) => ({ weight: ['U32', [o, (i * bits) / 32]], scales: ['F16', [o, i / size]], biases: ['F16', [o, i / size]] });

export const mlxFloat = (o, i) => ({ weight: ['U32', [o, i / 8]], scales: ['U8', [o, i / 32]] });

/** A packer with further tensors. */
export const plus = (pack, more) => (o, i) => ({ ...pack(o, i), ...(typeof more === 'function' ? more(o, i) : more) });

/** Packs each projection in the way that `choose(name)` gives, if it gives one. */
export const mixed = (model, config, choose) =>
  [...new Set(Object.keys(model.tensors).filter((name) => name.endsWith('_proj.weight')))].reduce(
    (result, name) => (choose(name) ? quantized(result, config, choose(name), (other) => other === name) : result),
    model,
  );

export const withTensors = (model, tensors) => ({ ...model, tensors: { ...model.tensors, ...tensors } });

export const withConfig = (model, fields) => ({ ...model, config: { ...model.config, ...fields } });

/** The same tensors in each of the four layers. */
export const inLayers = (model, tensors) =>
  withTensors(
    model,
    Object.fromEntries(
      [0, 1, 2, 3].flatMap((i) => Object.entries(tensors).map(([key, tensor]) => [`model.layers.${i}.${key}`, tensor])),
    ),
  );

export const renamed = (model, rename) => ({
  ...model,
  tensors: Object.fromEntries(Object.entries(model.tensors).map(([name, tensor]) => [rename(name), tensor])),
});

/** A model with four stacked experts a layer; `pack` gives the suffixes of a bare parameter. */
export function stackedExperts(quantization_config, pack) {
  const { config, tensors } = llama({
    architectures: ['StackedForCausalLM'],
    quantization_config,
  });
  const attention = Object.fromEntries(Object.entries(tensors).filter(([name]) => !name.includes('.mlp.')));
  const experts = Object.entries({ gate_up_proj: pack(256, 64), down_proj: pack(64, 128) }).flatMap(([name, members]) =>
    Object.entries(members).map(([suffix, [dtype, shape]]) => [`mlp.experts.${name}${suffix}`, [dtype, [4, ...shape]]]),
  );
  return inLayers(
    { config, tensors: attention },
    { 'mlp.router.weight': ['BF16', [4, 64]], ...Object.fromEntries(experts) },
  );
}

/** A LLaVA, with the names that it has on disk. */
export function vision() {
  const model = without(llava(llama(), { hidden_size: 32, num_hidden_layers: 2 }), 'vision_tower.encoder.layers.2');
  return renamed(model, (name) => name.replace(/^vision_tower/, '$&.vision_model'));
}

const HQQ_SETTINGS = [
  ...[
    'nbits',
    'group_size',
    'shape',
    'axis',
    'packing',
    'unpack_view_dtype',
    'view_as_float',
    'quant_scale',
    'quant_zero',
  ],
  ...[
    'compute_dtype',
    'offload_meta',
    'encoded_state_dict',
    'stores_quant_config',
    'channel_wise',
    'optimize',
    'round_zero',
  ],
];
const bitmask = (o, i) => ({ compressed: ['BF16', [o, i / 2]], bitmask: ['U8', [o, i / 8]], shape: ['I64', [2, 1]] });
const sparse = (format) => ({ quant_method: 'compressed-tensors', sparsity_config: { format, targets: ['Linear'] } });
const mxfp4 = (dot) => (o, i) => ({ [`${dot}blocks`]: ['U8', [o, i / 32, 16]], [`${dot}scales`]: ['U8', [o, i / 32]] });
const FP_QUANT = {
  forward_hadamard_matrix: ['BF16', [32, 32]],
  backward_hadamard_matrix: ['BF16', [32, 32]],
  weight_global_scale: ONE,
  act_global_scale: ONE,
};
const QUANTO = { input_scale: SCALAR, output_scale: SCALAR };
const ASCEND = { 'quant_model_description.json': { model_quant_type: 'W8A8' } };
const quark = (weight, input_tensors) => ({
  quant_method: 'quark',
  global_quant_config: { weight, input_tensors },
  layer_quant_config: {},
  exclude: ['lm_head'],
});

/**
 * By name: the row that it should be read as, its config, and the tensors of one module. Each of those is needed
 * unless it is `spare` (never needed) or `open` (needed if the other layers have it).
 * `files` lie beside the checkpoint.
 */
// biome-ignore format: one row a layout
export const LAYOUTS = {
  'bitsandbytes nf4': { id: 'bnb-4bit', config: bnbConfig(), pack: bnb4 },
  'bitsandbytes fp4 with no quant_method': { id: 'bnb-4bit', config: { load_in_4bit: true, bnb_4bit_quant_type: 'fp4' }, pack: (o, i) => bnb4(o, i, 'fp4') },
  'bitsandbytes double-quantized': { id: 'bnb-4bit', config: bnbConfig({ bnb_4bit_use_double_quant: true }), pack: bnbNested },
  'bitsandbytes stored as BF16': { id: 'bnb-4bit', config: bnbConfig({ bnb_4bit_quant_storage: 'bfloat16' }), pack: plus(bnb4, (o, i) => ({ weight: ['BF16', [(o * i) / 4, 1]] })) },
  'bitsandbytes int8': { id: 'bnb-8bit', config: bnbConfig({ load_in_4bit: false, load_in_8bit: true }), pack: (o, i) => ({ weight: ['I8', [o, i]], SCB: ['F32', [o]], weight_format: ['U8', []] }), spare: ['weight_format'] },

  'AWQ gemm': { id: 'awq', config: awqConfig(), pack: gemm },
  'AWQ gemv': { id: 'awq-gemv', config: awqConfig({ version: 'gemv' }), pack: (o, i) => ({ qweight: ['I32', [o, i / 8]], qzeros: ['I32', [o, 4]], scales: ['F16', [o, 32]] }) },
  'AWQ gemv_fast': { id: 'awq-gemv', config: awqConfig({ version: 'gemv_fast' }), pack: (o, i) => ({ qweight: ['I16', [o / 4, i]], qzeros: ['F16', [32, o]], scales: ['F16', [32, o]] }) },
  'AWQ marlin': { id: 'awq-marlin', config: awqConfig({ version: 'marlin', zero_point: false }), pack: (o, i) => ({ qweight: ['I32', [i / 16, 2 * o]], scales: ['F16', [i / 32, o]] }) },
  'GPTQ with desc_act': { id: 'gptq', config: gptqConfig({ desc_act: true }), pack: gptq() },
  'GPTQ v2 in 3 bits, one group a row': { id: 'gptq', config: gptqConfig({ bits: 3, group_size: -1, checkpoint_format: 'gptq_v2' }), pack: gptq(3, 128), open: ['g_idx'] },
  'GPTQ in 16-bit words, with a partial group': { id: 'gptq', config: gptqConfig({ group_size: 48, pack_dtype: 'int16' }), pack: gptq(4, 48, 16), open: ['g_idx'] },
  'GPTQ marlin': { id: 'marlin', config: gptqConfig({ is_marlin_format: true }), pack: (o, i) => ({ B: ['I32', [i / 16, 2 * o]], s: ['F16', [i / 32, o]] }) },
  'Marlin 2:4': { id: 'marlin-24', config: gptqConfig({ checkpoint_format: 'marlin_24' }), pack: (o, i) => ({ B_24: ['I32', [i / 32, 2 * o]], B_meta: ['I16', [o, i / 16]], s: ['F16', [i / 32, o]] }) },
  'auto-round as GPTQ': { id: 'gptq', config: { quant_method: 'auto-round', bits: 4, group_size: 32, data_type: 'int', packing_format: 'auto_round:auto_gptq' }, pack: gptq(), open: ['g_idx'] },
  'auto-round as AWQ': { id: 'awq', config: { quant_method: 'auto-round', bits: 4, group_size: 32, packing_format: 'auto_round:auto_awq' }, pack: gemm },
  'auto-round as NVFP4': { id: 'ct-nvfp4', config: { quant_method: 'auto-round', bits: 4, group_size: 16, data_type: 'nv_fp', packing_format: 'auto_round:llm_compressor' }, pack: plus(ctNvfp4, { input_global_scale: ONE }), open: ['input_global_scale'] },

  'FP8 in blocks': { id: 'fp8', config: fp8Config(), pack: blocks },
  'FP8 in blocks with no config': { id: 'fp8-block', pack: blocks },
  'FP8 as DeepSeek-V4 names it': { id: 'fp8', config: fp8Config({ scale_fmt: 'ue8m0' }), pack: (o, i) => blocks(o, i, 'scale', 'F8_E8M0') },
  'FP8 with a plain scale': { id: 'fp8', config: fp8Config(), pack: (o, i) => blocks(o, i, 'scale', 'F8_E8M0') },
  MXFP8: { id: 'fp8', config: { quant_method: 'mxfp8', weight_block_size: [1, 32] }, pack: (o, i) => ({ weight: ['F8_E4M3', [o, i]], weight_scale_inv: ['U8', [o, i / 32]] }) },
  'static FP8 for vLLM': { id: 'fp8', config: { quant_method: 'fp8', activation_scheme: 'static' }, pack: plus(perTensor, { input_scale: SCALAR }) },
  'static FP8 for transformers': { id: 'fp8', config: fp8Config({ activation_scheme: 'static', weight_block_size: null }), pack: (o, i) => ({ weight: ['F8_E4M3', [o, i]], weight_scale_inv: SCALAR, activation_scale: SCALAR }) },
  'static FP8 as Mistral names it': { id: 'fp8', config: { quant_method: 'fp8', activation_scheme: 'static' }, pack: (o, i) => ({ weight: ['F8_E4M3', [o, i]], qscale_weight: SCALAR, qscale_act: SCALAR }) },
  'Mistral FP8 with no config': { id: 'fp8-mistral', pack: (o, i) => ({ weight: ['F8_E4M3', [o, i]], qscale_weight: SCALAR, qscale_act: SCALAR }), open: ['qscale_act'] },
  'stacked FP8 experts': { id: 'fp8-fused', config: fp8Config({ activation_scheme: 'static', modules_to_not_convert: ['self_attn', 'lm_head'] }), stacked: (o, i) => ({ '': ['F8_E4M3', [o, i]], _scale_inv: ['F32', [up(o / 48), up(i / 48)]], _activation_scale: SCALAR }) },
  fbgemm: { id: 'scaled', config: { quant_method: 'fbgemm_fp8' }, pack: perChannel },
  'stacked fbgemm experts': { id: 'fbgemm-fused', config: { quant_method: 'fbgemm_fp8' }, stacked: (o, i) => ({ '': ['F8_E4M3', [i, o]], _scale: ['F32', [1, o]] }) },

  'compressed-tensors W4A16': { id: 'ct-int-packed', config: ctConfig('pack-quantized', group(INT4)), pack: ctPacked() },
  'compressed-tensors asymmetric, in activation order': { id: 'ct-int-packed', config: ctConfig('pack-quantized', group({ ...INT4, symmetric: false, actorder: 'group' })), pack: plus(ctPacked(), (o, i) => ({ weight_zero_point: ['I32', [o / 8, i / 32]], weight_g_idx: ['I32', [i]] })) },
  'compressed-tensors in weight order, 3 bits, ten to a word': { id: 'ct-int-packed', config: ctConfig('pack-quantized', group({ ...INT4, num_bits: 3, actorder: 'weight' })), pack: plus(ctPacked(), (o, i) => ({ weight_packed: ['I32', [o, up(i / 10)]] })) },
  'compressed-tensors decompressed': { id: 'ct-decompressed', config: ctConfig('pack-quantized', group(INT4), { quantization_status: 'decompressed' }), pack: (o, i) => ({ weight: ['BF16', [o, i]], weight_scale: ['BF16', [o, i / 32]], weight_shape: ['I64', [2]] }), spare: ['weight_shape'] },
  'compressed-tensors packed but marked frozen': { id: 'ct-int-packed', config: ctConfig('pack-quantized', group({ ...INT4, num_bits: 8, strategy: 'channel', group_size: null }), { quantization_status: 'frozen' }), pack: ctPacked(8, 128) },
  'compressed-tensors FP8 with dynamic inputs': { id: 'ct-8bit', config: ctConfig('float-quantized', group({ ...FP8, strategy: 'channel' }, { input_activations: { ...FP8, dynamic: true } })), pack: perChannel },
  'compressed-tensors FP8 in blocks': { id: 'ct-8bit', config: ctConfig('float-quantized', group({ ...FP8, strategy: 'block', block_structure: [48, 48] })), pack: (o, i) => blocks(o, i, 'weight_scale') },
  'compressed-tensors W8A8 with static inputs and outputs': { id: 'ct-8bit', config: ctConfig('int-quantized', group({ ...FP8, type: 'int', strategy: 'channel' }, { input_activations: { ...FP8, symmetric: false }, output_activations: FP8 })), pack: (o, i) => ({ ...perChannel(o, i, 'I8'), input_scale: ONE, input_zero_point: ['I8', [1]], output_scale: ONE }) },
  'compressed-tensors MXFP8': { id: 'ct-8bit', config: ctConfig('mxfp8-quantized', group({ ...FP8, strategy: 'group', group_size: 32 })), pack: (o, i) => ({ weight: ['F8_E4M3', [o, i]], weight_scale: ['U8', [o, i / 32]] }) },
  'compressed-tensors NVFP4': { id: 'ct-nvfp4', config: ctConfig('nvfp4-pack-quantized', group(NVFP4, { input_activations: { ...NVFP4, dynamic: 'local' } })), pack: plus(ctNvfp4, { input_global_scale: ONE }) },
  'compressed-tensors MXFP6': { id: 'ct-mxfp6', config: ctConfig('mxfp6-pack-quantized', group({ ...INT4, num_bits: 6, type: 'float' })), pack: (o, i) => ({ weight_packed: ['U8', [o, (i * 3) / 4]], weight_scale: ['U8', [o, i / 32]] }) },
  'compressed-tensors LUT-B': { id: 'ct-lut', config: ctConfig('lut-b', group({ num_bits: 3, type: 'codebook', strategy: 'block', block_structure: [8, 64] })), pack: (o, i) => ({ weight_packed: ['U8', [o / 8, i / 64, 192]], weight_codebook: ['F8_E4M3', [o / 8, i / 64, 8]], weight_scale: ['U8', [o / 8, i / 64]] }) },
  'compressed-tensors MXFP4': { id: 'ct-mxfp4', config: ctConfig('mxfp4-pack-quantized', group({ ...INT4, type: 'float' })), pack: (o, i) => ({ weight_packed: ['U8', [o, i / 2]], weight_scale: ['U8', [o, i / 32]] }) },
  'compressed-tensors Marlin 2:4': { id: 'ct-marlin-24', config: ctConfig('marlin-24', group(INT4), { sparsity_config: { format: 'dense' } }), pack: (o, i) => ({ weight_packed: ['I32', [i / 32, 2 * o]], scale_packed: ['F16', [i / 32, o]], meta: ['I16', [i / 32, 2 * o]] }) },
  'compressed-tensors 2:4 bitmask': { id: 'ct-sparse-24', config: sparse('sparse-24-bitmask'), pack: bitmask },
  'compressed-tensors 2:4 bitmask in FP8': { id: 'ct-sparse-24', config: ctConfig('float-quantized', group(FP8), sparse('sparse-24-bitmask')), pack: plus(bitmask, { weight_scale: ONE }), open: ['weight_scale'] },
  'compressed-tensors bitmask': { id: 'ct-sparse', config: sparse('sparse-bitmask'), pack: plus(bitmask, (o) => ({ row_offsets: ['I64', [o]] })) },

  'ModelOpt FP8 with a sidecar': { id: 'scaled', files: { 'hf_quant_config.json': { quantization: { quant_algo: 'FP8', exclude_modules: ['lm_head'] } } }, pack: plus(perTensor, { input_scale: SCALAR }), open: ['input_scale'] },
  'ModelOpt FP8 in blocks': { id: 'scaled', config: modeloptConfig('fp8_pb_wo'), pack: plus(perTensor, { weight_scale: ['F32', [1, 1, 1, 1]] }) },
  'ModelOpt W4A16 AWQ': { id: 'scaled', config: modeloptConfig('W4A16_AWQ', { group_size: 32 }), pack: (o, i) => ({ weight: ['U8', [o / 2, i]], weight_scale: ['F32', [o, i / 32]], pre_quant_scale: ['F16', [i]] }), spare: ['pre_quant_scale'] },
  'ModelOpt NVFP4': { id: 'modelopt-nvfp4', config: modeloptConfig('W4A16_NVFP4', { group_size: 16 }), pack: staticNvfp4, open: ['input_scale'] },
  'ModelOpt W4A8 AWQ': { id: 'modelopt-w4a8', config: modeloptConfig('W4A8_AWQ'), pack: (o, i) => ({ weight: ['U8', [o / 2, i]], weight_scale: ['F32', [o, i / 32]], weight_scale_2: SCALAR, input_scale: SCALAR }), open: ['input_scale'] },
  'stacked ModelOpt experts': { id: 'modelopt-fused', config: modeloptConfig('W4A16_NVFP4', { ignore: ['*self_attn*'] }), stacked: (o, i) => ({ '': ['U8', [i / 2, o]], _weight_scale: ['F8_E4M3', [i / 16, o]], _weight_scale_2: SCALAR, _input_scale: SCALAR }), open: ['_weight_scale_2', '_input_scale'] },

  'gpt-oss MXFP4': { id: 'mxfp4', config: { quant_method: 'mxfp4', modules_to_not_convert: ['model.layers.*.self_attn', 'model.layers.*.mlp.router'] }, stacked: mxfp4('_') },
  'MXFP4 as OpenAI names it': { id: 'mxfp4-openai', config: { quant_method: 'mxfp4' }, stacked: mxfp4('.') },
  'MLX affine': { id: 'mlx', config: { group_size: 32, bits: 4 }, pack: mlx() },
  'MLX in 6 bits': { id: 'mlx', config: { group_size: 64, bits: 6 }, pack: mlx(6, 64) },
  'MLX mxfp4': { id: 'mlx-float', config: { group_size: 32, bits: 4, mode: 'mxfp4' }, pack: mlxFloat },
  Metal: { id: 'metal', config: { quant_method: 'metal', bits: 4, group_size: 32 }, pack: (o, i) => ({ weight: ['U32', [o, i / 8]], scales: ['F32', [o, i / 32]], qbiases: ['F32', [o, i / 32]] }) },

  EXL2: { id: 'exl2', config: { quant_method: 'exl2', bits: 4.25 }, pack: (o, i) => ({ q_weight: ['I32', [i / 8 + 1, o]], q_scale: ['I32', [i / 32, o / 8]], q_scale_max: ['F16', [i / 32]], q_groups: ['I16', [i / 16]], q_invperm: ['I32', [i]] }) },
  EXL3: { id: 'exl3', config: { quant_method: 'exl3', bits: 4 }, pack: (o, i) => ({ trellis: ['I16', [i / 16, o / 16, 64]], suh: ['F16', [i]], svh: ['F16', [o]], mcg: ['I32', []] }), spare: ['mcg'] },
  'EXL3 with packed signs': { id: 'exl3', config: { quant_method: 'exl3' }, pack: (o, i) => ({ trellis: ['I16', [i / 16, o / 16, 48]], su: ['I16', [i / 16]], sv: ['I16', [o / 16]] }) },
  HQQ: { id: 'hqq', config: { quant_method: 'hqq', skip_modules: ['lm_head'] }, pack: (o, i) => ({ W_q: ['U8', [(o * i) / 128, 64]], scale: ['F16', [(o * i) / 64, 1]], zero: ['F16', [(o * i) / 64, 1]], ...Object.fromEntries(HQQ_SETTINGS.map((name) => [name, ['I32', []]])) }) },
  'quanto int8': { id: 'quanto-8bit', files: { 'quanto_qmap.json': {} }, pack: (o, i) => ({ 'weight._data': ['I8', [o, i]], 'weight._scale': ['F16', [o, 1]], ...QUANTO }) },
  'quanto int4': { id: 'quanto-4bit', config: { quant_method: 'quanto', weights: 'int4' }, pack: (o, i) => ({ 'weight._data._data': ['U8', [o / 2, i]], 'weight._scale': ['F16', [o, 1]], 'weight._shift': ['F16', [o, 1]], ...QUANTO }) },
  'torchao int4': { id: 'torchao', config: { quant_method: 'torchao' }, pack: (o, i) => ({ _weight_qdata: ['I8', [o, i / 2]], _weight_scale: ['BF16', [i / 32, o]], _weight_zero_point: ['BF16', [i / 32, o]] }), open: ['_weight_zero_point'] },
  'torchao tile-packed int4': { id: 'torchao-tiled', config: { quant_method: 'torchao' }, pack: (o, i) => ({ _weight_qdata: ['I32', [o / 8, up(i / 128), 32, 4]], _weight_scale_and_zero: ['BF16', [i / 32, o, 2]] }) },
  'Four Over Six': { id: 'fouroversix', config: { quant_method: 'fouroversix' }, pack: (o, i) => ({ quantized_weight_values: ['U8', [o, i / 2]], quantized_weight_scale_factors: ['F8_E4M3', [(o * i) / 16]], quantized_weight_amax: ONE, quantized_weight_metadata: ['I32', [4]] }), open: ['quantized_weight_metadata'] },
  'FP-Quant': { id: 'fp-quant', config: { quant_method: 'fp_quant' }, pack: (o, i) => ({ qweight: ['U8', [o, i / 2]], scales: ['U8', [o, i / 32]], ...FP_QUANT }), open: Object.keys(FP_QUANT) },
  'FP-Quant, pseudo-quantized': { id: 'fp-quant-pseudo', config: { quant_method: 'fp_quant', pseudoquantization: true }, pack: (o, i) => ({ dqweight: ['BF16', [o, i]], ...FP_QUANT }), open: Object.keys(FP_QUANT) },
  HIGGS: { id: 'higgs', config: { quant_method: 'higgs', bits: 4 }, pack: (o, i) => ({ weight: ['I16', [o / 4, i]], scales: ['F16', [o, i / 64]], tables: ['F16', [16]], tables2: ['F16', [16, 16, 2]] }) },
  'NVFP4 as transformers holds it': { id: 'nvfp4', pack: transformersNvfp4 },
  SINQ: { id: 'sinq', config: { quant_method: 'sinq', method: 'sinq', nbits: 4 }, pack: (o, i) => ({ W_q: ['U8', [o / 2, i]], meta: ['U8', [64]] }), open: ['meta'] },
  SpQR: { id: 'spqr', config: { quant_method: 'spqr', bits: 3 }, pack: (o, i) => ({ dense_weights: ['I64', [(o * i) / 16]], row_offsets: ['I32', [o + 1]], col_vals: ['I32', [40]], in_perm: ['I32', [i / 2]] }), open: ['in_perm'] },
  VPTQ: { id: 'vptq', config: { quant_method: 'vptq' }, pack: (o, i) => ({ indices: ['I32', [1, o / 8, i / 2]], 'centroids.weight': ['F16', [1, 2048]], weight_scale: ['F16', [i]], weight_bias: ['F16', [i]], perm: ['I16', [i]] }), open: ['weight_scale', 'weight_bias', 'perm'] },
  AQLM: { id: 'aqlm', config: { quant_method: 'aqlm', linear_weights_not_to_quantize: ['lm_head.weight'] }, pack: (o, i) => ({ codes: ['I8', [o, i / 8, 2]], codebooks: ['F16', [2, 256, 1, 8]], scales: ['F16', [o, 1, 1, 1]] }) },
  EETQ: { id: 'eetq', config: { quant_method: 'eetq' }, pack: (o, i) => ({ weight: ['I8', [i, o]], weight_scales: ['F16', [o]] }) },
  'Quark static FP8': { id: 'scaled', config: quark({ dtype: 'fp8_e4m3' }, { dtype: 'fp8_e4m3', is_dynamic: false }), pack: plus(perTensor, { input_scale: SCALAR }) },
  'Quark uint4': { id: 'scaled', config: quark({ dtype: 'uint4', symmetric: false }, null), pack: (o, i) => ({ weight: ['I32', [i, o / 8]], weight_scale: ['F16', [i / 32, o]], weight_zero_point: ['I32', [i / 32, o / 8]] }) },
  BitNet: { id: 'scaled', config: { quant_method: 'bitnet' }, pack: (o, i) => ({ weight: ['U8', [o / 4, i]], weight_scale: ['BF16', [1]] }) },
  'Gemma embeddings': { id: 'gemma-embedding', config: { quant_method: 'gemma' }, stacked: (o, i) => ({ '.embedding_quantized': ['I8', [o, i]], '.embedding_scale': ['F32', [o, 1]] }) },

  'msModelSlim W8A8': { id: 'ascend-static', files: ASCEND, pack: (o, i) => ({ weight: ['I8', [o, i]], input_scale: ONE, input_offset: ONE, deq_scale: ['F32', [o]], quant_bias: ['I32', [o]] }) },
  'msModelSlim dynamic': { id: 'ascend-dynamic', files: ASCEND, pack: (o, i) => ({ ...perChannel(o, i, 'I8'), weight_offset: ['F32', [o, 1]] }) },
  'MindSpore static': { id: 'mindspore-static', pack: (o, i) => ({ '_layer.weight': ['I8', [o, i]], '_layer.matmul.dequant_scale': ['F32', [o]], '_layer.matmul.quant_bias': ['I32', [o]], 'quant_op.input_scale': ['BF16', [i]], 'quant_op.input_zp': ['I8', [i]] }) },
  'MindSpore dynamic': { id: 'mindspore-dynamic', pack: (o, i) => ({ '_layer.weight': ['I8', [o, i]], '_layer.matmul.weight_scale': ['F32', [o]] }) },
};

/** A four-layer model in one of the layouts. */
export function modelIn({ config, files, pack, stacked }) {
  const model = stacked ? stackedExperts(config, stacked) : quantized(llama(), config, pack);
  return { ...model, files, config: config || files ? model.config : undefined };
}

/** What can be known of a checkpoint: all, no headers, no config, neither. */
export const VIEWS = {
  headers: {},
  pointers: { pointers: true },
  'headers, no config': { bare: true },
  'index alone': { bare: true, pointers: true },
};

/** The report of every rule, on a folder in memory. `require: index` allows for a config that is kept elsewhere. */
export async function linted(model, view = 'headers') {
  const { bare, pointers } = VIEWS[view];
  const files = checkpointFiles(bare ? { tensors: model.tensors } : model, { pointers, shards: 2 });
  const source = openMemory(filesOf({ ...files, ...(!bare && model.files) }));
  const [ref] = await searchFolder(source, '.', () => false);
  const context = await openContext(await openFolder(source, '.'), ref, { require: 'index' });
  // Many layouts here are for other engines. What transformers alone cannot take has tests of its own.
  const checks = checksWhere(builtInChecks(), (check) => !inTransformers.includes(check));
  const checkpoint = await checkCheckpoint(context, { checks });
  // Some models here have an invented type, or name code that they do not bring.
  const isOfFixture = ({ rule, subject }) => rule === 'missing-code' || subject === 'model_type unknown';
  return { ...checkpoint, findings: checkpoint.findings.filter((finding) => !isOfFixture(finding)) };
}

export const verdictsOn = async (model, view = 'headers') =>
  (await linted(model, view)).findings.map(({ severity, rule }) => `${severity} ${rule}`);
