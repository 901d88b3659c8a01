// The verdicts are those of vLLM 0.33 on folders of the same layouts.
import { describe } from '@jest/globals';
import { llama, quantized, without } from '../../scripts/checkpoints.js';
import { quantizedLayers } from '../../src/rules/vllm/quant/mismatches.js';
import { quantizationSettings } from '../../src/rules/vllm/quant/settings.js';
import { undeclaredInVllm } from '../../src/rules/vllm/quant/undeclared.js';
import { groupWidths } from '../../src/rules/vllm/quant/widths.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import {
  awqConfig,
  blocks,
  bnb4,
  bnbConfig,
  ctConfig,
  ctNvfp4,
  ctPacked,
  FP8,
  fp8Config,
  gemm,
  gptq,
  gptqConfig,
  group,
  INT4,
  inLayers,
  mixed,
  modeloptConfig,
  NVFP4,
  perChannel,
  perTensor,
  plus,
  staticNvfp4,
  vision,
  withConfig,
} from '../support/quantized.js';

const target = 'vllm@0.33';
/** What only transformers minds is still a warning. */
const WARNED = { others: ['warning quant-config-mismatch'] };
const SCALAR = ['F32', []];
const ONE = ['BF16', [1]];

/** A Qwen3-MoE, whose router is a linear layer in vLLM. */
function qwenMoe(fields = {}) {
  const dense = llama({
    architectures: ['Qwen3MoeForCausalLM'],
    model_type: 'qwen3_moe',
    head_dim: 16,
    num_experts: 2,
    num_experts_per_tok: 2,
    moe_intermediate_size: 64,
    ...fields,
  });
  const experts = [0, 1].flatMap((i) => ['gate', 'up', 'down'].map((role) => `mlp.experts.${i}.${role}_proj.weight`));
  return inLayers(without(dense, /\.mlp\./), {
    'self_attn.q_norm.weight': ['BF16', [16]],
    'self_attn.k_norm.weight': ['BF16', [16]],
    'mlp.gate.weight': ['BF16', [2, 64]],
    ...Object.fromEntries(experts.map((name) => [name, ['BF16', [64, 64]]])),
  });
}

const ROUTERS = [0, 1, 2, 3].map((i) => `model.layers.${i}.mlp.gate`);
const inLayer = (number, ...modules) => modules.map((module) => `model.layers.${number}.${module}`);
const QKV = inLayer(1, 'self_attn.q_proj', 'self_attn.k_proj', 'self_attn.v_proj');

/** All projections are packed, but those that `plain` matches. */
const folder = (config, pack, { plain = /^$/, model = llama(), pointers = false } = {}) =>
  checkpointFiles(
    quantized(model, config, pack, (name) => !plain.test(name)),
    { pointers },
  );
const set = (field, value) => [edit.set('config.json', ['quantization_config', field], value)];

const w4a16 = (...ignore) => ctConfig('pack-quantized', group(INT4), { ignore: ['lm_head', ...ignore] });
const fp8 = (fields = {}) => fp8Config({ weight_block_size: null, ...fields });
const autoRound = (fields = {}) => ({
  quant_method: 'auto-round',
  packing_format: 'auto_round:auto_gptq',
  data_type: 'int',
  bits: 4,
  group_size: 32,
  sym: true,
  block_name_to_quantize: 'model.layers',
  ...fields,
});
const withoutOrder = (bits) => (o, i) => {
  const { g_idx, ...members } = gptq(bits)(o, i);
  return members;
};
const staticFp8 = plus(perTensor, { input_scale: SCALAR });
const sidecar = (quant_algo, exclude_modules) => ({
  producer: { name: 'modelopt', version: '0.29.0' },
  quantization: { quant_algo, kv_cache_quant_algo: null, exclude_modules },
});
/** Some projections have 8 bits, and the others 4. */
const widened = (config, wide, pack, options = {}) =>
  checkpointFiles(
    mixed(llama(), config, (name) => pack(wide.test(name) ? 8 : 4)),
    options,
  );

describe('the method and its settings', () => {
  const refused = (name, from, field, change = []) => ({
    name,
    from,
    change,
    subjects: [`vllm quantization ${field}`],
  });
  const ordered = ctConfig('pack-quantized', group({ ...INT4, actorder: 'group' }));
  const withOrder = plus(ctPacked(), (_, i) => ({ weight_g_idx: ['I32', [i]] }));
  const from = folder(gptqConfig(), gptq());
  testCheck(quantizationSettings, {
    target,
    from,
    valid: [
      {
        name: 'activation order with one group a row',
        from: folder(gptqConfig({ desc_act: true, group_size: -1 }), gptq(4, 128)),
      },
    ],
    invalid: [
      {
        name: 'bitsandbytes',
        from: folder(bnbConfig(), bnb4),
        subjects: ['vllm method'],
        message: 'Unknown quantization',
      },
      {
        name: 'a method in another spelling',
        from: folder(ctConfig('pack-quantized', group(INT4), { quant_method: 'compressedtensors' }), ctPacked()),
        subjects: ['vllm method'],
        others: undefined,
        fix: 'safe',
        fixed: { 'config.json': /"quant_method": "compressed-tensors"/ },
      },
      {
        name: 'ignore as null',
        from: folder(ctConfig('pack-quantized', group(INT4), { ignore: null }), ctPacked()),
        subjects: ['vllm quantization ignore'],
        others: undefined,
        fix: 'safe',
      },
      refused('asymmetric GPTQ', from, 'sym', set('sym', false)),
      refused('3-bit GPTQ', folder(gptqConfig({ bits: 3 }), gptq(3)), 'bits'),
      refused('GPTQ in groups of 16', folder(gptqConfig({ group_size: 16 }), gptq(4, 16)), 'group_size'),
      refused('activation order', from, 'desc_act', set('desc_act', true)),
      refused('activation order in a rule', from, 'dynamic', set('dynamic', { '.*down_proj': { desc_act: true } })),
      refused('activation order in a group', folder(ordered, withOrder), 'config_groups'),
      refused('AWQ with no zero_point', folder(awqConfig({ zero_point: undefined }), gemm), 'zero_point'),
      refused('FP8 with no scheme', folder(fp8({ activation_scheme: undefined }), perTensor), 'activation_scheme'),
      refused('ModelOpt AWQ', folder(modeloptConfig('W4A16_AWQ'), perTensor), 'quant_algo'),
      {
        name: 'a deprecated method',
        from: folder({ quant_method: 'fbgemm_fp8', modules_to_not_convert: ['lm_head'] }, perChannel),
        subjects: ['vllm deprecated method'],
        severity: 'warning',
        help: '--allow-deprecated-quantization',
      },
    ],
  });
});

describe('what the quantizers write', () => {
  const dynamicFp8 = { ...FP8, strategy: 'token', dynamic: true };
  const compressed = (format, weights, input_activations, fields = {}) =>
    ctConfig(format, group(weights, { format, input_activations }), {
      ignore: [...ROUTERS, 'lm_head'],
      sparsity_config: {},
      transform_config: {},
      ...fields,
    });
  const cacheScales = { 'self_attn.k_scale': ONE, 'self_attn.v_scale': ONE };
  const excluded = { ignore: ['lm_head', 'model.embed_tokens', ...ROUTERS] };
  const plainRouters = {
    extra_config: Object.fromEntries(ROUTERS.map((name) => [name, { bits: 16, data_type: 'fp' }])),
  };
  const outputs = {
    'llmcompressor W4A16': [compressed('pack-quantized', INT4, null), ctPacked()],
    'llmcompressor FP8_DYNAMIC': [
      compressed('float-quantized', { ...FP8, strategy: 'channel' }, dynamicFp8),
      perChannel,
    ],
    'llmcompressor FP8 with a cache': [
      compressed('float-quantized', FP8, FP8, { kv_cache_scheme: FP8 }),
      staticFp8,
      cacheScales,
    ],
    'llmcompressor NVFP4': [
      compressed('nvfp4-pack-quantized', NVFP4, { ...NVFP4, dynamic: 'local' }),
      plus(ctNvfp4, { input_global_scale: ['F32', [1]] }),
    ],
    'ModelOpt FP8': [modeloptConfig('FP8', excluded), staticFp8],
    'ModelOpt NVFP4': [modeloptConfig('NVFP4', { ...excluded, group_size: 16 }), staticNvfp4],
    AutoRound: [autoRound(plainRouters), withoutOrder(4)],
    GPTQModel: [gptqConfig({ lm_head: false, checkpoint_format: 'gptq', pack_dtype: 'int32' }), gptq()],
  };
  testCheck(quantizedLayers, {
    target,
    from: folder(w4a16(...ROUTERS), ctPacked(), { model: qwenMoe() }),
    valid: Object.entries(outputs).flatMap(([name, [config, pack, more = {}]]) =>
      [false, true].map((pointers) => ({
        name: `${name}${pointers ? ', behind pointers' : ''}`,
        from: folder(config, pack, { model: inLayers(qwenMoe(), more), pointers }),
        ...(['llmcompressor NVFP4', 'GPTQModel'].includes(name) && WARNED),
      })),
    ),
    invalid: [
      {
        name: 'a router that is not excluded',
        change: set('ignore', ['lm_head']),
        subjects: ['vllm plain layers'],
        help: 'add model.layers.{0..3}.mlp.gate',
        fix: 'safe',
      },
      {
        name: 'ModelOpt’s scales by channel, in experts',
        from: folder(modeloptConfig('FP8_PER_CHANNEL_PER_TOKEN', excluded), perChannel, { model: qwenMoe() }),
        subjects: ['vllm refused layers'],
      },
    ],
  });
});

describe('fused layers', () => {
  const unlike = (name, from) => ({ name, from, subjects: ['vllm unlike layers'] });
  const twoGroups = (...targets) =>
    ctConfig('pack-quantized', [group(INT4), group({ ...INT4, num_bits: 8 }, { targets })]);
  const dynamic = (pattern) => gptqConfig({ dynamic: { [pattern]: { bits: 8 } } });
  const attention = /layers\.1\.self_attn\.[qkv]/;
  testCheck(quantizedLayers, {
    target,
    from: folder(w4a16(...QKV), ctPacked(), { plain: attention }),
    valid: [
      { name: 'q, k and v have a group of their own', from: widened(twoGroups(...QKV), attention, ctPacked) },
      { name: 'a rule for a whole module', from: widened(dynamic('.*self_attn'), /self_attn/, gptq), ...WARNED },
    ],
    invalid: [
      unlike('v alone is plain', folder(w4a16('re:.*v_proj'), ctPacked(), { plain: /v_proj/ })),
      unlike('behind pointers', folder(w4a16('re:.*v_proj'), ctPacked(), { plain: /v_proj/, pointers: true })),
      unlike(
        'up alone is plain',
        folder(awqConfig({ modules_to_not_convert: ['up_proj'] }), gemm, { plain: /up_proj/ }),
      ),
      unlike('a group for k', widened(twoGroups('re:.*k_proj'), /k_proj/, ctPacked)),
      unlike('a rule for q', widened(dynamic('.*q_proj'), /q_proj/, gptq)),
      unlike('a rule for q, behind pointers', widened(dynamic('.*q_proj'), /q_proj/, gptq, { pointers: true })),
      unlike(
        'an override for q',
        widened(autoRound({ extra_config: { [QKV[0]]: { bits: 8 } } }), /1\.self_attn\.q/, withoutOrder),
      ),
      unlike(
        'one expert is plain',
        folder(w4a16(...ROUTERS, 're:.*experts.1'), ctPacked(), { model: qwenMoe(), plain: /experts\.1/ }),
      ),
      {
        name: 'a rule for the pieces, which misses the fused name',
        from: widened(dynamic('.*\\.[qkv]_proj'), /[qkv]_proj/, gptq),
        subjects: ['vllm format layers'],
        help: 'self_attn.qkv_proj',
      },
      {
        name: 'a list that omits v',
        change: set('ignore', ['lm_head', ...QKV.slice(0, 2)]),
        subjects: ['vllm split layers'],
        fix: 'safe',
      },
    ],
  });
});

describe('exclusion lists', () => {
  const plain = /down_proj/;
  const all = [0, 1, 2, 3].flatMap((i) => inLayer(i, 'mlp.down_proj'));
  const notExcluded = (name, from, expected = {}) => ({
    name,
    from,
    subjects: ['vllm plain layers'],
    fix: 'safe',
    ...expected,
  });
  const exported = (...entries) => ({
    ...checkpointFiles(
      withConfig(
        quantized(llama(), {}, staticFp8, (name) => !plain.test(name)),
        { quantization_config: undefined },
      ),
    ),
    'hf_quant_config.json': sidecar('FP8', entries),
  });
  const tower = { model: vision(), plain: /vision_tower/ };
  testCheck(quantizedLayers, {
    target,
    from: folder(w4a16(...all), ctPacked(), { plain }),
    valid: [
      {
        name: 'FP8, by full names',
        from: folder(fp8({ ignored_layers: [...all, 'lm_head'] }), perTensor, { plain }),
        ...WARNED,
      },
      {
        name: 'AWQ, by a part',
        from: folder(awqConfig({ modules_to_not_convert: ['down'] }), gemm, { plain }),
        ...WARNED,
      },
      { name: 'ModelOpt, by a wildcard', from: exported('lm_head', '*.down_proj') },
      {
        name: 'a tower, by a pattern',
        from: folder(w4a16('re:.*lm_head', 're:vision_tower', 're:.*projector'), ctPacked(), tower),
        ...WARNED,
      },
      {
        name: 'a hostile pattern',
        from: folder(w4a16('re:((.*)*)*x'), ctPacked()),
        skipped: 'takes too long',
      },
      {
        name: 'an unknown method',
        from: checkpointFiles(withConfig(llama(), { quantization_config: { quant_method: 'torchao' } })),
        skipped: 'no data',
        ...WARNED,
      },
    ],
    invalid: [
      notExcluded(
        'FP8, by a leaf',
        folder(fp8({ modules_to_not_convert: ['lm_head', 'down_proj'] }), perTensor, { plain }),
        {
          message: 'leaves the scales empty',
          ...WARNED,
          help: 'add model.layers.{0..3}.mlp.down_proj to modules_to_not_convert',
        },
      ),
      notExcluded(
        'compressed-tensors, by a parent',
        folder(w4a16('model.layers.0'), ctPacked(), { plain: /layers\.0/ }),
      ),
      notExcluded(
        'a pattern for transformers’ name of a tower',
        folder(w4a16('re:model\\.vision_tower', 're:.*projector'), ctPacked(), tower),
      ),
      notExcluded(
        'FP8 as pointers, where a scale may be missing',
        folder(fp8(), perTensor, { plain, pointers: true }),
        { fix: false, others: undefined },
      ),
      notExcluded('ModelOpt, with no head', exported('*.down_proj')),
      notExcluded('AutoRound, with no override', folder(autoRound(), withoutOrder(4), { plain })),
      {
        name: 'an entry that takes in a packed module',
        from: folder(awqConfig({ modules_to_not_convert: ['mlp.gate'] }), gemm),
        subjects: ['vllm packed layers'],
      },
      {
        name: 'a config over plain weights',
        from: checkpointFiles(withConfig(llama(), { quantization_config: fp8Config() })),
        subjects: ['vllm plain'],
      },
      {
        name: 'transformers’ name for the scale of a whole tensor',
        from: folder(fp8(), (o, i) => ({ weight: ['F8_E4M3', [o, i]], weight_scale_inv: SCALAR })),
        subjects: ['vllm format layers'],
      },
    ],
  });
});

describe('no config', () => {
  const stripped = (config, pack) =>
    checkpointFiles(withConfig(quantized(llama(), config, pack), { quantization_config: undefined }));
  testCheck(undeclaredInVllm, {
    target,
    from: checkpointFiles(llama()),
    invalid: [
      { name: 'FP8 scales', from: stripped({}, blocks), subjects: ['vllm undeclared'] },
      {
        name: 'only quantize_config.json',
        from: { ...stripped({}, gptq()), 'quantize_config.json': gptqConfig() },
        subjects: ['vllm undeclared'],
        severity: 'warning',
        help: '--quantization gptq',
        fix: 'safe',
      },
    ],
  });
});

describe('widths', () => {
  const model = llama({ intermediate_size: 80 });
  testCheck(groupWidths, {
    target,
    from: folder(w4a16(), ctPacked()),
    valid: [{ name: 'left out', from: folder(w4a16('re:.*down'), ctPacked(), { model, plain: /down/ }) }],
    invalid: [
      {
        name: 'groups',
        from: folder(w4a16(), ctPacked(), { model }),
        subjects: ['vllm groups'],
        severity: 'error',
        message: '80 inputs',
      },
      { name: 'blocks', from: folder(fp8Config(), blocks), subjects: ['vllm blocks'] },
    ],
  });
});
