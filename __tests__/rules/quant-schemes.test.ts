import { describe, expect, test } from '@jest/globals';
import { llama, moe, quantized, without } from '../../scripts/checkpoints.js';
import { buildTensors } from '../../src/facts/tensors.js';
import { declaredByMarker, declaredInConfig, declaredInSidecar } from '../../src/tensors/quant/declaration.js';
import { SCHEMES } from '../../src/tensors/quant/schemes.js';
import {
  awqConfig,
  blocks,
  bnb4,
  bnbConfig,
  bnbNested,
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
  LAYOUTS,
  linted,
  mixed,
  mlx,
  mlxFloat,
  modelIn,
  modeloptConfig,
  NVFP4,
  perChannel,
  perTensor,
  plus,
  renamed,
  stackedExperts,
  staticNvfp4,
  VIEWS,
  verdictsOn,
  vision,
  withConfig,
  withTensors,
} from '../support/quantized.js';

const INCOMPLETE = 'error incomplete-quant-group';
const layouts = Object.entries(LAYOUTS);
const membersIn = ({ pack, stacked }) => Object.keys((pack ?? stacked)(64, 64));

function schemeIds({ config, files = {}, tensors }) {
  const [[name, value] = []] = Object.entries(files);
  const declared =
    (config && declaredInConfig({ path: 'config.json', value: config })) ??
    (name && (name.startsWith('hf_') ? declaredInSidecar({ name, json: { value } }) : declaredByMarker(name, name)));
  const { series } = buildTensors([{ name: 'shard', listed: Object.keys(tensors) }], declared);
  return [...new Set(series.flatMap(({ forms }) => forms.map(([{ scheme }]) => scheme.id)))];
}

async function inEachView(model) {
  const found = {};
  for (const view of Object.keys(VIEWS)) found[view] = (await verdictsOn(model, view)).join();
  return found;
}

test.each(SCHEMES)('$id has a layout, with every member that it requires', ({ id, required }) => {
  const members = layouts.filter(([, layout]) => layout.id === id).flatMap(([, layout]) => membersIn(layout));
  expect(members.map((member) => member.replace(/^\./, ''))).toEqual(expect.arrayContaining(required.flat()));
});

test.each(layouts)('%s is recognised, and sound in every view', async (_, layout) => {
  const model = modelIn(layout);
  expect(schemeIds(model)).toEqual([layout.id]);
  // By its names, AWQ Marlin is AWQ without its zero points.
  const guessed = layout.id === 'awq-marlin' ? 'warning incomplete-quant-group' : '';
  expect(Object.values(await inEachView(model))).toEqual(['', '', guessed, guessed]);
});

/** Each member of each scheme, in the first layout that has it. */
const drops = [
  ...new Map(
    layouts.toReversed().flatMap(([name, layout]) =>
      membersIn(layout).map((member) => {
        const need = layout.spare?.includes(member) ? 'spare' : layout.open?.includes(member) ? 'open' : 'needed';
        return [`${layout.id} ${member} ${need}`, { name, layout, member, need }];
      }),
    ),
  ).values(),
];

function dropped({ layout, member }, layer = '') {
  const model = modelIn(layout);
  const suffix = `${layer ? 'down' : ''}_proj${layout.pack ? '.' : ''}${member}`;
  const gone = Object.keys(model.tensors).filter((name) => name.includes(layer) && name.endsWith(suffix));
  for (const name of gone) delete model.tensors[name];
  return { model, gone };
}

// Without its config, these are ordinary names, and one that is missing is a missing key like any other.
const isGeneric = ({ layout, member }) =>
  ['marlin', 'fbgemm-fused', 'mlx-float'].includes(layout.id) ||
  (layout.id === 'fp8' && member === 'scale') ||
  (layout.id === 'ct-8bit' && /^(input_zero_point|output_scale)$/.test(member));

describe.each(drops.filter(({ need }) => need !== 'spare'))('$name without "$member"', (drop) => {
  const { layout, member, need } = drop;
  const isDeclared = Boolean(layout.config ?? layout.files);
  const rest = membersIn(layout).filter((other) => other !== member);
  const looksPlain = ['weight', ''].includes(rest.join());

  test('in one module is one finding, which names the tensor', async () => {
    const { model, gone } = dropped(drop, 'layers.2.');
    // MLX goes by the tensors, so behind pointers the module may be a float one.
    const severity = layout.id === 'mlx-float' && looksPlain ? 'warning' : 'error';
    for (const view of Object.keys(VIEWS)) {
      const { findings } = await linted(model, view);
      if (VIEWS[view].bare && isGeneric(drop)) expect(findings).toMatchObject([{ rule: 'inconsistent-layers' }]);
      else if (VIEWS[view].bare && layout.id === 'awq-marlin') expect(findings[0].severity).toBe('error');
      else {
        const expected = { rule: 'incomplete-quant-group', severity: view === 'pointers' ? severity : 'error' };
        expect(findings).toMatchObject([expected]);
        // Where a member has several spellings and the config is absent, any of them may be named.
        if (!VIEWS[view].bare) expect(findings[0].tensors).toEqual(gone);
      }
    }
  });

  if (!isDeclared) return;
  // The rest is another scheme that the same declaration allows.
  const isUndecidable = need === 'open' || (layout.id === 'ascend-dynamic' && member === 'weight_offset');

  test(`in every module is ${isUndecidable ? 'sound' : 'one finding'}`, async () => {
    const { model } = dropped(drop);
    const overPlain = `${layout.id === 'mlx-float' ? 'warning' : 'error'} quant-config-mismatch`;
    const isStacked = layout.id === 'fp8-fused';
    // SINQ's "meta" alone is too common a word to show that anything is packed.
    const isTraceless = rest.join() === 'meta';
    expect(await verdictsOn(model)).toEqual(isUndecidable ? [] : [isTraceless ? overPlain : INCOMPLETE]);
    expect(await verdictsOn(model, 'pointers')).toEqual(
      isUndecidable ? [] : [isTraceless || (looksPlain && !isStacked) ? overPlain : INCOMPLETE],
    );
  });
});

test.each(drops.filter(({ need }) => need === 'spare'))('$name is sound without $member', async (drop) => {
  expect(await verdictsOn(dropped(drop, 'layers.2.').model)).toEqual([]);
  expect(await verdictsOn(dropped(drop).model, 'pointers')).toEqual([]);
});

test.each([
  ['bitsandbytes nf4', 'weight.absmax', INCOMPLETE],
  ['bitsandbytes double-quantized', 'weight.nested_absmax', INCOMPLETE],
  ['bitsandbytes int8', 'SCB', INCOMPLETE],
  ['AWQ gemm', 'scales', INCOMPLETE],
  ['AWQ gemm', 'qzeros', 'warning incomplete-quant-group'],
  ['GPTQ with desc_act', 'qzeros', INCOMPLETE],
  ['GPTQ with desc_act', 'g_idx', ''],
  ['compressed-tensors W4A16', 'weight_scale', INCOMPLETE],
  ['compressed-tensors W4A16', 'weight_shape', ''],
  ['FP8 in blocks', 'weight', 'warning incomplete-quant-group'],
  ['FP8 in blocks', 'weight_scale_inv', ''],
  ['MLX affine', 'scales', INCOMPLETE],
  ['gpt-oss MXFP4', '_scales', 'warning incomplete-quant-group'],
  ['MindSpore static', 'quant_op.input_zp', INCOMPLETE],
])('with no config, %s without %s in any module gives "%s"', async (name, member, verdict) => {
  const { model } = dropped({ layout: LAYOUTS[name], member });
  for (const view of ['headers, no config', 'index alone'])
    expect((await verdictsOn(model, view)).join()).toBe(verdict);
});

const ONE = ['F32', [1]];
const HEAD = 'lm_head';
const butLayer1 = (name) => !name.includes('layers.1.');
const MODULES = [
  'self_attn.q_proj',
  'self_attn.k_proj',
  'self_attn.v_proj',
  'self_attn.o_proj',
  'mlp.gate_proj',
  'mlp.up_proj',
  'mlp.down_proj',
];
const layer1 = MODULES.map((module) => `model.layers.1.${module}`);
const keyed = (names, value) => Object.fromEntries(names.map((name) => [name, value]));
const floatLayer = (config, pack) => quantized(llama(), config, pack, butLayer1);
const twoWays = (config, usual, other) => mixed(llama(), config, (name) => (butLayer1(name) ? usual : other));
const w4a16 = (fields, targets = ['Linear']) => ctConfig('pack-quantized', group(INT4, { targets }), fields);
const autoRound = (fields) => ({
  quant_method: 'auto-round',
  bits: 4,
  group_size: 32,
  packing_format: 'auto_round:auto_gptq',
  ...fields,
});
const inText = (name) => name.includes('language_model');
const textOnly = (config, pack) => quantized(vision(), config, pack, inText);
const withDraft = () =>
  withConfig(moe({ num_hidden_layers: 5 }), { num_hidden_layers: 4, num_nextn_predict_layers: 1 });
const unknownFamily = (fields = {}) => llama({ architectures: ['NewForCausalLM'], ...fields });

// biome-ignore format: one row a checkpoint
const SOUND = {
  'a layer in float, by its name': floatLayer(bnbConfig({ llm_int8_skip_modules: ['lm_head', 'model.layers.1'] }), bnb4),
  'a layer in float, by its modules': floatLayer(fp8Config({ modules_to_not_convert: [HEAD, ...layer1] }), blocks),
  'a layer in float, by ignored_layers': floatLayer(fp8Config({ ignored_layers: [HEAD, ...layer1] }), blocks),
  'a layer in float, by a substring': floatLayer(awqConfig({ modules_to_not_convert: ['layers.1.'] }), gemm),
  'a layer in float, by a pattern': floatLayer(fp8Config({ modules_to_not_convert: [HEAD, 'model\\.layers\\.(1|9)\\.'] }), blocks),
  'layers 1 and 10 in float, by a final dot that transformers reads as any character': quantized(llama({ num_hidden_layers: 11 }), bnbConfig({ llm_int8_skip_modules: [HEAD, 'model.layers.1.'] }), bnb4, (name) => !name.includes('layers.1')),
  'a layer in float, by re:': floatLayer(w4a16({ ignore: [HEAD, 're:.*layers\\.1\\..*'] }), ctPacked()),
  'a layer in float, outside the targets': floatLayer(w4a16({}, ['re:model\\.layers\\.[023]\\..*proj$']), ctPacked()),
  'a layer in float, by a wildcard': floatLayer(modeloptConfig('NVFP4', { ignore: ['model.layers.1*'] }), staticNvfp4),
  'a layer in float, by a wildcard with a class': floatLayer(modeloptConfig('FP8', { ignore: ['*.layers.[19].*'] }), perTensor),
  'a layer in float, by dynamic': floatLayer(gptqConfig({ dynamic: { '-:.*\\.1\\..*': {} } }), gptq()),
  'a layer in float, by extra_config': floatLayer(autoRound({ extra_config: keyed(layer1, { bits: 16, data_type: 'float' }) }), gptq()),
  'a layer in float, by block_name_to_quantize': floatLayer(autoRound({ block_name_to_quantize: 'model.layers.0,model.layers.2,model.layers.3' }), gptq()),
  'a layer in float, by Quark': floatLayer({ quant_method: 'quark', exclude: ['re:.*layers.1.*'] }, perTensor),
  'a layer in float, by AQLM': floatLayer({ quant_method: 'aqlm', linear_weights_not_to_quantize: layer1.map((name) => `${name}.weight`) }, (o, i) => ({ codes: ['I8', [o, i / 8, 2]], codebooks: ['F16', [2, 256, 1, 8]], scales: ['F16', [o, 1, 1, 1]] })),
  'a layer in float, which MLX does not record': floatLayer({ bits: 4, group_size: 32 }, mlx()),
  'one MLP in float': quantized(llama(), fp8Config({ modules_to_not_convert: [HEAD, 'model.layers.1.mlp'] }), blocks, (name) => !name.includes('1.mlp')),
  'attention in float, by the names that vLLM merges it into': quantized(llama(), w4a16({ ignore: [HEAD, 're:.*qkv_proj', 're:.*o_proj'] }), ctPacked(), (name) => name.includes('mlp')),
  'attention left out of modules_in_block_to_quantize': quantized(llama(), gptqConfig({ modules_in_block_to_quantize: [['mlp.gate_proj', 'mlp.up_proj'], ['mlp.down_proj']] }), gptq(), (name) => name.includes('mlp')),
  'entries that match nothing': quantized(llama(), w4a16({ ignore: [HEAD, 're:.*router', 'visual', 'RMSNorm'] }), ctPacked()),

  'GPTQ with an 8-bit layer': twoWays(gptqConfig({ dynamic: { '+:model\\.layers\\.1\\.': { bits: 8, group_size: 64 } } }), gptq(), gptq(8, 64)),
  'auto-round with an 8-bit layer': twoWays(autoRound({ extra_config: keyed(layer1, { bits: 8 }) }), gptq(), gptq(8)),
  'auto-round with overrides by pattern and by suffix': mixed(llama(), autoRound({ extra_config: { '.*self_attn.*': { bits: 8 }, 'mlp.down_proj': { bits: 2 } } }), (name) => gptq(name.includes('attn') ? 8 : name.includes('down') ? 2 : 4)),
  'auto-round with a float router whose name begins that of gate_proj': quantized(moe(), autoRound({ extra_config: { 'mlp.gate': { bits: 16 } } }), gptq()),
  'auto-round with a float tower whose layers are named like the text model’s': textOnly(autoRound({ extra_config: { 'vision_model.model.layers.0.self_attn.q_proj': { bits: 16 } } }), gptq()),
  'MLX mxfp4 with an affine layer': twoWays({ bits: 4, group_size: 32, mode: 'mxfp4', ...keyed(layer1, { bits: 8, group_size: 64 }) }, mlxFloat, mlx(8, 64)),
  'MLX with a module switched off': quantized(llama(), { bits: 4, group_size: 32, 'model.layers.1.mlp.up_proj': false }, mlx(), (name) => !name.includes('1.mlp.up')),
  'NVFP4 with an FP8 layer': twoWays(ctConfig('mixed-precision', [group(NVFP4, { format: 'nvfp4-pack-quantized' }), group(FP8, { format: 'float-quantized', targets: ['re:model.layers.1.*'] })]), ctNvfp4, perTensor),
  'static inputs in all layers but one': twoWays(ctConfig('float-quantized', [group(FP8, { input_activations: FP8 }), group(FP8, { targets: layer1 })]), plus(perTensor, { input_scale: ONE }), perTensor),
  'ModelOpt with an FP8 layer': twoWays(modeloptConfig('MIXED_PRECISION', { quantized_layers: { ...keyed([0, 2, 3].map((i) => `model.layers.${i}`), { quant_algo: 'NVFP4', group_size: 16 }), ...keyed(layer1, { quant_algo: 'FP8' }) } }), staticNvfp4, plus(perTensor, { input_scale: ONE })),
  'ModelOpt with a layer that it calls unquantized': floatLayer(modeloptConfig('MIXED_PRECISION', { quantized_layers: { 'model.layers': { quant_algo: 'FP8' }, ...keyed(layer1, { quant_algo: 'UNQUANTIZED' }) } }), perTensor),
  'a layer with only its activations quantized': twoWays(ctConfig('float-quantized', [group(FP8), group(null, { targets: layer1, input_activations: FP8 })]), perTensor, (o, i) => ({ weight: ['BF16', [o, i]], input_scale: ONE })),
  'Quark with a dynamic layer': twoWays({ quant_method: 'quark', global_quant_config: { weight: {}, input_tensors: { is_dynamic: false } }, layer_quant_config: { '*layers.1.*': { weight: {}, input_tensors: { is_dynamic: true } } } }, plus(perTensor, { input_scale: ONE }), perTensor),

  'AWQ experts under a float router': quantized(moe(), awqConfig(), gemm),
  'FP8 experts under a float router': quantized(moe(), fp8Config(), blocks),
  'experts alone packed': quantized(moe(), w4a16({ ignore: [HEAD, 're:.*self_attn.*', 're:.*mlp\\.(gate|up|down)_proj.*'] }), ctPacked(), (name) => name.includes('experts')),
  'experts that bitsandbytes passes over': quantized(moe(), bnbConfig(), bnb4, (name) => !name.includes('.experts')),
  'float experts, listed by their stacked names': quantized(moe(), fp8Config({ modules_to_not_convert: [1, 2, 3].flatMap((i) => [`model.layers.${i}.mlp.experts.gate_up_proj`, `model.layers.${i}.mlp.experts.down_proj`]).concat(HEAD) }), blocks, (name) => !name.includes('.experts')),
  'a packed draft layer': quantized(withDraft(), fp8Config(), blocks),
  'a float draft layer that is excluded': quantized(withDraft(), modeloptConfig('NVFP4', { ignore: ['model.layers.4*'] }), staticNvfp4, (name) => !name.includes('layers.4.')),
  'a draft layer kept in the FP8 of the source model': mixed(withDraft(), w4a16({ ignore: [HEAD, 're:model.layers.4.*'] }), (name) => (name.includes('layers.4.') ? blocks : ctPacked())),

  'a tower excluded as vision_tower': textOnly(bnbConfig({ llm_int8_skip_modules: [HEAD, 'vision_tower'] }), bnb4),
  'a tower excluded as vision_model': textOnly(awqConfig({ modules_to_not_convert: ['vision_model'] }), gemm),
  'a tower excluded by its name in memory': textOnly(w4a16({ ignore: [HEAD, 're:model\\.vision_tower.*'] }), ctPacked()),
  'a tower outside a nested config': ((model) => withConfig(model, { quantization_config: undefined, text_config: { ...model.config.text_config, quantization_config: w4a16() } }))(textOnly(undefined, ctPacked())),
  'a text layer excluded by its name in memory': quantized(vision(), bnbConfig({ llm_int8_skip_modules: [HEAD, 'model.vision_tower', 'model.language_model.layers.1'] }), bnb4, (name) => inText(name) && butLayer1(name)),
  'GPTQ overrides by names in memory': mixed(vision(), gptqConfig({ dynamic: { '+:model\\.language_model\\.layers\\.1\\.': { bits: 8 } } }), (name) => inText(name) && gptq(butLayer1(name) ? 4 : 8)),
  'auto-round overrides by names in memory': mixed(vision(), autoRound({ extra_config: keyed(MODULES.map((module) => `model.language_model.layers.1.${module}`), { bits: 8 }) }), (name) => inText(name) && gptq(butLayer1(name) ? 4 : 8)),

  'cache scales on the attention module': inLayers(quantized(llama(), ctConfig('float-quantized', [group(FP8), group(null, { targets: ['LlamaAttention'], input_activations: FP8 })], { kv_cache_scheme: FP8 }), perTensor), keyed(['self_attn.k_scale', 'self_attn.v_scale', 'self_attn.q_scale'], ONE)),
  'cache scales as output scales': inLayers(quantized(llama(), ctConfig('float-quantized', group(FP8), { kv_cache_scheme: FP8 }), perTensor), keyed(['self_attn.k_proj.output_scale', 'self_attn.v_proj.output_scale'], ONE)),
  'cache scales alone': inLayers(llama({ quantization_config: ctConfig('dense', [], { kv_cache_scheme: FP8 }) }), keyed(['self_attn.k_scale', 'self_attn.v_scale'], ONE)),
  'cache scales of ModelOpt': inLayers(quantized(llama(), modeloptConfig('NVFP4'), staticNvfp4), keyed(['self_attn.k_proj.k_scale', 'self_attn.v_proj.v_scale', 'self_attn.k_proj.k_bias'], ONE)),
  'cache scales of Quark': inLayers(quantized(llama(), { quant_method: 'quark' }, perTensor), keyed(['self_attn.k_proj.output_scale', 'self_attn.prob_output_scale'], ONE)),
  'an FP8 embedding among static modules': withTensors(quantized(llama(), fp8Config({ activation_scheme: 'static' }), plus(blocks, { activation_scale: ONE })), { 'model.embed_tokens.weight': ['F8_E4M3', [96, 64]], 'model.embed_tokens.weight_scale': ONE }),
  'a packed head': withTensors(without(quantized(llama(), gptqConfig({ lm_head: true }), gptq()), 'lm_head'), renamed({ tensors: gptq()(96, 64) }, (name) => `lm_head.${name}`).tensors),
  'GPTQ with biases, adapters and its own scalars': withTensors(quantized(llama(), gptqConfig(), plus(gptq(), (o, i) => ({ bias: ['F16', [o]], 'lora_A.weight': ['F16', [8, i]], 'lora_B.weight': ['F16', [o, 8]] }))), keyed(['gptq_bits', 'gptq_groupsize'], ['I64', [1]])),
  'dense weights with scales': quantized(llama(), ctConfig('dense', group(FP8)), (o, i) => perChannel(o, i, 'BF16')),
  'calibrated weights that are not packed yet': quantized(llama(), w4a16({ quantization_status: 'frozen' }), (o, i) => ({ weight: ['BF16', [o, i]], weight_scale: ['BF16', [o, i / 32]] })),
  'BitNet that quantizes as it runs': llama({ quantization_config: { quant_method: 'bitnet', linear_class: 'autobitlinear', quantization_mode: 'online' } }),
  'BitNet with unpacked weights': quantized(llama(), { quant_method: 'bitnet', linear_class: 'autobitlinear' }, (o, i) => ({ weight: ['BF16', [o, i]], weight_scale: ONE })),
  'an unfrozen quanto model': quantized(llama(), { quant_method: 'quanto' }, (o, i) => ({ weight: ['BF16', [o, i]], input_scale: ONE, output_scale: ONE })),
  'plain weights that the config says to dequantize': llama({ quantization_config: { quant_method: 'mxfp4', dequantize: true } }),
  'double quantization in a mixture of experts': quantized(moe(), bnbConfig({ bnb_4bit_use_double_quant: true }), bnbNested),

  'AWQ activation scales': inLayers(quantized(unknownFamily(), awqConfig(), gemm), keyed(['mlp.act.scales', 'mlp.gelu_impl.scales'], ['F16', [128]])),
  'scales that are parameters, under FP8': inLayers(quantized(unknownFamily(), fp8Config(), blocks), keyed(['router.scale', 'router.per_expert_scale', 'layer_scale', 'hc_attn_scale'], ['F32', [64]])),
  'a mask of bytes, under FP8': inLayers(quantized(unknownFamily(), fp8Config(), blocks), { 'self_attn.mask': ['U8', [1, 1, 8, 8]] }),
  'generic names in a plain model': inLayers(unknownFamily(), keyed(['logit_scale', 'ssm.B', 'ssm.s', 'vq.codes', 'vq.codebooks', 'pos.shape', 'pos.zero', 'pos.padding_idx', 'conv_blocks', 'gate.weight', 'gate.biases', 'mix.q_weight', 'self_attn.q_scale'], ['F32', [64]])),
};

test.each(Object.entries(SOUND).flatMap(([name, model]) => Object.keys(VIEWS).map((view) => [name, view, model])))(
  '%s is sound (%s)',
  async (_, view, model) => {
    expect((await linted(model, view)).findings.map(({ rule, message }) => `${rule}: ${message}`)).toEqual([]);
  },
);

test.each([
  ['qqq', (o, i) => ({ B: ['I32', [i / 16, 2 * o]], s_channel: ['F32', [1, o]], weight_scale: ['F16', [i]] })],
  ['novel', (o, i) => ({ qweight: ['U8', [o, i / 2]], scales: ['U8', [(o * i) / 32]] })],
])('the unknown method %s is a stated skip', async (quant_method, pack) => {
  for (const view of ['headers', 'pointers']) {
    const { findings, skipped } = await linted(quantized(llama(), { quant_method }, pack), view);
    expect(findings).toEqual([]);
    expect(skipped).toContainEqual({
      rule: 'incomplete-quant-group',
      reason: expect.stringContaining(`"${quant_method}"`),
    });
  }
});

test('stacked experts in a spelling that the method is not known for are a stated skip', async () => {
  const model = stackedExperts(ctConfig('float-quantized', group(FP8)), (o, i) => ({
    '': ['F8_E4M3', [o, i]],
    _scale: ['F32', [o, 1]],
  }));
  const { findings, skipped } = await linted(model);
  expect(findings).toEqual([]);
  expect(skipped).toContainEqual({ rule: 'quant-config-mismatch', reason: expect.stringContaining('does not know') });
});

describe('FP4 experts under FP8', () => {
  const halved = (o, i) => ({ weight: ['I8', [o, i / 2]], scale: ['F8_E8M0', [o, i / 32]] });
  const model = (fields = {}) =>
    mixed(moe({ n_routed_experts: 16, moe_intermediate_size: 128 }), fp8Config(fields), (name) =>
      name.includes('.experts.') ? halved : (o, i) => blocks(o, i, 'scale'),
    );

  test.each([
    ['in the quantization config', model({ expert_dtype: 'fp4' })],
    ['beside it', withConfig(model(), { expert_dtype: 'fp4' })],
  ])('are sound with expert_dtype %s', async (_, declared) => {
    for (const view of ['headers', 'pointers']) expect(await verdictsOn(declared, view)).toEqual([]);
  });

  test('are too small without it', async () => {
    expect(await verdictsOn(model(), 'pointers')).toEqual(['warning implausible-size']);
  });
});

test('a float weight beside a "scale" is not packed', async () => {
  const model = quantized(unknownFamily(), fp8Config({ modules_to_not_convert: [HEAD, 'norm'] }), blocks);
  expect(await verdictsOn(inLayers(model, { 'norm.weight': ['BF16', [64]], 'norm.scale': ONE }))).toEqual([]);
});

test('packing transposes the Conv1D weights of GPT-2', async () => {
  const config = {
    architectures: ['GPT2LMHeadModel'],
    model_type: 'gpt2',
    n_embd: 64,
    n_head: 4,
    n_layer: 2,
    n_positions: 32,
    vocab_size: 96,
    quantization_config: gptqConfig(),
  };
  const tensors = { 'transformer.wte.weight': ['F16', [96, 64]], 'transformer.wpe.weight': ['F16', [32, 64]] };
  const shapes = { 'attn.c_attn': [192, 64], 'attn.c_proj': [64, 64], 'mlp.c_fc': [256, 64], 'mlp.c_proj': [64, 256] };
  for (const norm of ['ln_f', 'h.0.ln_1', 'h.0.ln_2', 'h.1.ln_1', 'h.1.ln_2'])
    Object.assign(tensors, keyed([`transformer.${norm}.weight`, `transformer.${norm}.bias`], ['F16', [64]]));
  for (const layer of [0, 1])
    for (const [module, [o, i]] of Object.entries(shapes))
      for (const [member, tensor] of Object.entries({ ...gptq()(o, i), bias: ['F16', [o]] }))
        tensors[`transformer.h.${layer}.${module}.${member}`] = tensor;
  expect(await verdictsOn({ config, tensors })).toEqual([]);
});
