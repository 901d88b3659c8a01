import { words } from '../../util/words.js';
import { awq, bytes, fp4Blocks, gptq, nibbles, rows, unpacked } from './packing.js';
import type { Scheme } from './types.js';

const BNB_STATE = ['weight.quant_state.bitsandbytes__nf4', 'weight.quant_state.bitsandbytes__fp4'];
const FP8_SCALES = ['weight_scale_inv', 'weight_scale', 'scale', 'qscale_weight'];
const HQQ_SETTINGS = words(
  'nbits group_size shape axis packing unpack_view_dtype view_as_float quant_scale quant_zero compute_dtype offload_meta encoded_state_dict stores_quant_config channel_wise optimize round_zero',
);
const COMPRESSED = {
  weight_zero_point: 'asymmetric',
  weight_g_idx: 'actOrder',
  input_scale: 'staticInput',
  input_zero_point: 'asymmetricInput',
  input_global_scale: 'globalInput',
  output_scale: 'staticOutput',
} as const;
const FOUR_OVER_SIX = words('quantized_weight_values quantized_weight_scale_factors quantized_weight_amax');
const FP_QUANT = {
  forward_hadamard_matrix: 'unstated',
  backward_hadamard_matrix: 'unstated',
  weight_global_scale: 'unstated',
  act_global_scale: 'unstated',
} as const;

/** Where several rows fit a module equally well, the first wins. */
// biome-ignore format: one row a scheme
export const SCHEMES: readonly Scheme[] = [
  { id: 'bnb-4bit', label: 'bitsandbytes 4-bit', required: ['weight', 'weight.absmax', 'weight.quant_map', BNB_STATE],
    conditional: { 'weight.nested_absmax': 'doubleQuant', 'weight.nested_quant_map': 'doubleQuant' },
    anchors: ['weight.absmax', 'weight.quant_map', ...BNB_STATE], packing: nibbles },
  { id: 'bnb-8bit', label: 'bitsandbytes 8-bit', required: words('weight SCB'), optional: ['weight_format'], anchors: words('SCB weight_format'), packing: bytes() },

  { id: 'awq', label: 'AWQ', required: words('qweight qzeros scales'), anchors: words('qweight qzeros'), packing: awq },
  { id: 'awq-gemv', label: 'AWQ GEMV', required: words('qweight qzeros scales') },
  { id: 'awq-marlin', label: 'AWQ Marlin', required: words('qweight scales') },
  { id: 'gptq', label: 'GPTQ', required: words('qweight qzeros scales'), conditional: { g_idx: 'actOrder' }, anchors: words('qweight qzeros g_idx'), packing: gptq },
  { id: 'marlin', label: 'Marlin', required: words('B s') },
  { id: 'marlin-24', label: 'Marlin 2:4', required: words('B_24 B_meta s'), anchors: words('B_24 B_meta') },

  { id: 'fp8', label: 'FP8', required: ['weight', FP8_SCALES], conditional: { input_scale: 'staticInput', activation_scale: 'staticInput', qscale_act: 'staticInput' }, packing: bytes(...FP8_SCALES) },
  { id: 'fp8-block', label: 'FP8', required: words('weight weight_scale_inv'), conditional: { activation_scale: 'unstated' }, anchors: ['weight_scale_inv'], packing: bytes('weight_scale_inv') },
  { id: 'fp8-mistral', label: 'FP8', required: words('weight qscale_weight'), conditional: { qscale_act: 'unstated' }, anchors: ['qscale_weight'], packing: bytes() },
  { id: 'fp8-fused', label: 'FP8', required: ['', '_scale_inv'], conditional: { _activation_scale: 'staticInput' }, hint: '_scale_inv', isFused: true },
  { id: 'fbgemm-fused', label: 'FP8', required: ['', '_scale'], isFused: true },

  // Seven schemes share weight_scale, so by itself it tells only that there is a payload.
  { id: 'scaled', label: 'scaled quantization', required: words('weight weight_scale'), conditional: { input_scale: 'staticInput', weight_zero_point: 'asymmetric' }, optional: ['pre_quant_scale'], anchors: ['weight_scale'] },
  { id: 'ct-int-packed', label: 'compressed-tensors packed', required: words('weight_packed weight_scale weight_shape'), conditional: COMPRESSED, anchors: words('weight_packed weight_shape'), packing: rows('weight_packed', 'weight_scale') },
  { id: 'ct-8bit', label: 'compressed-tensors 8-bit', required: words('weight weight_scale'), conditional: COMPRESSED, packing: bytes('weight_scale') },
  { id: 'ct-nvfp4', label: 'compressed-tensors NVFP4', required: words('weight_packed weight_scale weight_global_scale'), conditional: COMPRESSED, anchors: words('weight_packed weight_global_scale'), packing: rows('weight_packed', 'weight_scale', 4) },
  { id: 'ct-mxfp4', label: 'compressed-tensors MXFP4', required: words('weight_packed weight_scale'), conditional: COMPRESSED, anchors: ['weight_packed'], packing: rows('weight_packed', 'weight_scale', 4) },
  { id: 'ct-mxfp6', label: 'compressed-tensors MXFP6', required: words('weight_packed weight_scale'), conditional: COMPRESSED, packing: rows('weight_packed', 'weight_scale', 6) },
  { id: 'ct-lut', label: 'compressed-tensors LUT-B', required: words('weight_packed weight_codebook weight_scale'), conditional: COMPRESSED, anchors: words('weight_packed weight_codebook') },
  // A model that has run is saved with float weights, beside all that described the packed ones.
  { id: 'ct-decompressed', label: 'compressed-tensors decompressed', required: words('weight weight_scale'), conditional: COMPRESSED, optional: words('weight_shape weight_global_scale'), anchors: words('weight_shape weight_global_scale'), packing: unpacked },
  { id: 'ct-marlin-24', label: 'compressed-tensors Marlin 2:4', required: words('weight_packed scale_packed meta'), anchors: ['scale_packed'] },
  { id: 'ct-sparse-24', label: 'compressed-tensors 2:4 bitmask', required: words('compressed bitmask shape'), conditional: { weight_scale: 'unstated', input_scale: 'unstated' }, hint: 'bitmask' },
  { id: 'ct-sparse', label: 'compressed-tensors bitmask', required: words('compressed bitmask shape row_offsets'), conditional: { weight_scale: 'unstated', input_scale: 'unstated' }, hint: 'row_offsets' },

  { id: 'modelopt-nvfp4', label: 'ModelOpt NVFP4', required: words('weight weight_scale weight_scale_2'), conditional: { input_scale: 'unstated' }, optional: ['pre_quant_scale'], anchors: ['weight_scale_2'], packing: rows('weight', 'weight_scale', 4) },
  { id: 'modelopt-w4a8', label: 'ModelOpt W4A8', required: words('weight weight_scale weight_scale_2'), conditional: { input_scale: 'unstated' }, optional: ['pre_quant_scale'] },
  { id: 'modelopt-fused', label: 'ModelOpt', required: ['', '_weight_scale'], conditional: { _weight_scale_2: 'unstated', _input_scale: 'unstated' }, hint: '_weight_scale', isFused: true },

  { id: 'mxfp4', label: 'MXFP4', required: words('_blocks _scales'), hint: '_blocks', isFused: true, packing: fp4Blocks('_blocks', '_scales') },
  { id: 'mxfp4-openai', label: 'MXFP4', required: words('blocks scales'), hint: 'blocks', isSelfDescribing: true, packing: fp4Blocks('blocks', 'scales') },
  { id: 'mlx', label: 'MLX', required: words('weight scales biases'), hint: 'biases', packing: rows('weight', 'scales') },
  // It has no biases, but a model may mix it with modules that do.
  { id: 'mlx-float', label: 'MLX float', required: words('weight scales'), hint: 'biases', packing: rows('weight', 'scales') },
  { id: 'metal', label: 'Metal', required: words('weight scales qbiases'), anchors: ['qbiases'], packing: rows('weight', 'scales') },

  { id: 'exl2', label: 'EXL2', required: words('q_weight q_scale q_scale_max q_groups q_invperm'), anchors: words('q_scale_max q_groups q_invperm'), isSelfDescribing: true },
  { id: 'exl3', label: 'EXL3', required: ['trellis', words('suh su'), words('svh sv')], optional: words('mcg mul1'), anchors: words('trellis suh svh'), isSelfDescribing: true },
  { id: 'hqq', label: 'HQQ', required: ['W_q', 'scale', 'zero', ...HQQ_SETTINGS], anchors: words('W_q unpack_view_dtype') },
  { id: 'quanto-8bit', label: 'quanto 8-bit', required: words('weight._data weight._scale input_scale output_scale'), anchors: words('weight._data weight._scale') },
  { id: 'quanto-4bit', label: 'quanto 2/4-bit', required: words('weight._data._data weight._scale weight._shift input_scale output_scale'), anchors: words('weight._data._data weight._shift') },
  { id: 'torchao', label: 'torchao', required: words('_weight_qdata _weight_scale'), conditional: { _weight_zero_point: 'unstated' }, optional: words('_weight_act_pre_scale _weight_act_quant_scale'), anchors: words('_weight_qdata _weight_scale') },
  { id: 'torchao-tiled', label: 'torchao tile-packed int4', required: words('_weight_qdata _weight_scale_and_zero'), optional: ['_weight_act_pre_scale'], anchors: words('_weight_qdata _weight_scale_and_zero') },
  { id: 'aqlm', label: 'AQLM', required: words('codes codebooks scales'), hint: 'codebooks' },
  { id: 'eetq', label: 'EETQ', required: words('weight weight_scales'), anchors: ['weight_scales'] },
  { id: 'gemma-embedding', label: 'Gemma', required: words('embedding_quantized embedding_scale'), anchors: ['embedding_quantized'] },

  { id: 'fouroversix', label: 'Four Over Six', required: FOUR_OVER_SIX, conditional: { quantized_weight_metadata: 'unstated' }, anchors: FOUR_OVER_SIX },
  // transformers fills the payloads that a module does not use with empty tensors, and saves those too.
  { id: 'fp-quant', label: 'FP-Quant', required: words('qweight scales'), conditional: FP_QUANT, optional: words('weight dqweight'), hint: 'forward_hadamard_matrix' },
  { id: 'fp-quant-pseudo', label: 'FP-Quant, pseudo-quantized', required: ['dqweight'], conditional: FP_QUANT, optional: words('weight qweight scales'), anchors: ['dqweight'] },
  { id: 'higgs', label: 'HIGGS', required: words('weight scales tables tables2'), hint: 'tables2' },
  { id: 'nvfp4', label: 'transformers’ NVFP4', required: words('weight weight_sf weight_sf_rowmajor weight_global_scale'), anchors: words('weight_sf weight_sf_rowmajor') },
  // Its meta is a dictionary, which a safetensors file holds as tensors of other names.
  { id: 'sinq', label: 'SINQ', required: ['W_q'], conditional: { meta: 'unstated' }, hint: 'meta' },
  { id: 'spqr', label: 'SpQR', required: words('dense_weights row_offsets col_vals'), conditional: { in_perm: 'unstated' }, hint: 'col_vals' },
  { id: 'vptq', label: 'VPTQ', required: words('indices centroids.weight'), conditional: { weight_scale: 'unstated', weight_bias: 'unstated', perm: 'unstated' },
    optional: words('res_centroids.weight res_indices outlier_centroids.weight outlier_indices'), hint: 'centroids.weight' },

  { id: 'ascend-static', label: 'msModelSlim W8A8', required: words('weight input_scale input_offset deq_scale quant_bias'), optional: words('weight_scale weight_offset'), anchors: words('deq_scale input_offset'), packing: bytes() },
  { id: 'ascend-dynamic', label: 'msModelSlim dynamic', required: words('weight weight_scale weight_offset'), optional: words('scale_bias weight_scale_second weight_offset_second'), anchors: ['weight_offset'] },
  { id: 'mindspore-static', label: 'MindSpore static W8A8', required: words('_layer.weight _layer.matmul.dequant_scale _layer.matmul.quant_bias quant_op.input_scale quant_op.input_zp'), optional: ['quant_op.beta'],
    anchors: words('_layer.matmul.dequant_scale _layer.matmul.quant_bias quant_op.input_scale quant_op.input_zp'), isSelfDescribing: true },
  { id: 'mindspore-dynamic', label: 'MindSpore dynamic W8A8', required: words('_layer.weight _layer.matmul.weight_scale'), conditional: { '_layer.matmul.weight_zp': 'unstated' },
    anchors: words('_layer.weight _layer.matmul.weight_scale'), isSelfDescribing: true },
];
