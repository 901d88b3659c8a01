import { describe, expect, test } from '@jest/globals';
import { llama, moe, quantized } from '../../scripts/checkpoints.js';
import { read } from '../support/files.js';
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
  judged,
  LAYOUTS,
  mixed,
  mlx,
  modelIn,
  modeloptConfig,
  NVFP4,
  perChannel,
  perTensor,
  savedIn,
  stackedExperts,
  staticNvfp4,
  verdictsOn,
  withConfig,
} from '../support/quantized.js';
import { findings } from '../support/run.js';

const ERROR = ['error quant-config-mismatch'];
const WARNING = ['warning quant-config-mismatch'];
const w4a16 = (fields = {}, weights = {}) => ctConfig('pack-quantized', group({ ...INT4, ...weights }), fields);
const autoRound = { quant_method: 'auto-round', bits: 4, group_size: 32 };
const butLayer1 = (name) => !name.includes('layers.1.');

async function expectOne(model, view, expected) {
  expect((await judged(model, view)).findings).toMatchObject([
    { rule: 'quant-config-mismatch', severity: 'error', ...expected },
  ]);
}

describe.each(['headers', 'pointers'])('with %s', (view) => {
  test.each([
    ['bitsandbytes', bnbConfig(), ERROR],
    ['AWQ', awqConfig(), ERROR],
    ['GPTQ', gptqConfig(), ERROR],
    ['FP8', fp8Config(), ERROR],
    ['compressed-tensors', w4a16(), ERROR],
    ['ModelOpt', modeloptConfig('NVFP4'), ERROR],
    ['MXFP4', { quant_method: 'mxfp4' }, ERROR],
    ['MLX', { bits: 4, group_size: 64 }, WARNING],
    ['EXL2', { quant_method: 'exl2' }, WARNING],
    ['torchao', { quant_method: 'torchao' }, []],
  ])('a config for %s over plain weights', async (_, quantization_config, verdicts) => {
    expect(await verdictsOn(llama({ quantization_config }), view)).toEqual(verdicts);
  });

  test.each([
    ['bitsandbytes stored as BF16', ERROR],
    ['bitsandbytes int8', ERROR],
    ['AWQ gemm', ERROR],
    ['GPTQ with desc_act', ERROR],
    ['FP8 in blocks', ERROR],
    ['compressed-tensors W4A16', ERROR],
    ['gpt-oss MXFP4', ERROR],
    ['MLX affine', ERROR],
    ['AQLM', ERROR],
    ['EXL2', []],
  ])('%s with no quantization_config', async (name, verdicts) => {
    expect(await verdictsOn(withConfig(modelIn(LAYOUTS[name]), { quantization_config: undefined }), view)).toEqual(
      verdicts,
    );
  });

  test('a config of another scheme', () =>
    expectOne(quantized(llama(), bnbConfig(), gemm), view, {
      message: expect.stringMatching(/declares bitsandbytes .* are AWQ/),
    }));

  test.each([
    [bnbConfig(), bnb4, 'model.layers.1.mlp.up_proj to llm_int8_skip_modules'],
    [awqConfig(), gemm, 'model.layers.1.mlp.up_proj to modules_to_not_convert'],
    [w4a16(), ctPacked(), 'model.layers.1.mlp.up_proj to ignore'],
    [modeloptConfig('NVFP4', { ignore: ['model.layers.9*'] }), staticNvfp4, 'model.layers.1.mlp.up_proj to ignore'],
    [gptqConfig(), gptq(), '"-:model.layers.1.mlp.up_proj$": {} to dynamic'],
    [autoRound, gptq(), '"model.layers.1.mlp.up_proj": {"bits": 16} to extra_config'],
  ])('a float module names the entry to add: %#', (config, pack, entry) =>
    expectOne(
      quantized(llama(), config, pack, (name) => !name.includes('1.mlp.up')),
      view,
      { help: expect.stringContaining(`add ${entry},`) },
    ),
  );

  test.each([
    ['a layer', llama(), butLayer1],
    ['one projection in every layer', llama(), (name) => !name.includes('down_proj')],
    ['every expert', moe(), (name) => !name.includes('.experts')],
  ])('%s in float under FP8', (_, model, isPacked) =>
    expectOne(quantized(model, fp8Config(), blocks, isPacked), view, { file: 'config.json' }),
  );

  test('a projection in float in every layer is a warning under GPTQ', async () => {
    const model = quantized(llama(), gptqConfig(), gptq(), (name) => !name.includes('down_proj'));
    expect(await verdictsOn(model, view)).toEqual(WARNING);
  });

  test.each([
    ['modules_to_not_convert excludes 3', awqConfig({ modules_to_not_convert: ['model.layers.1.mlp'] }), gemm],
    ['llm_int8_skip_modules excludes 4', bnbConfig({ llm_int8_skip_modules: ['o_proj', 'lm_head'] }), bnb4],
    ['ignore excludes 4', w4a16({ ignore: ['re:.*gate', 'lm_head'] }), ctPacked()],
    [
      'llm_int8_skip_modules excludes 12',
      bnbConfig({ llm_int8_skip_modules: ['model.layers.*.mlp', 'lm_head'] }),
      bnb4,
    ],
    ['ignore excludes 4', modeloptConfig('NVFP4', { ignore: ['model.layers.1.self_attn*'] }), staticNvfp4],
    ['exclude excludes 4', { quant_method: 'quark', exclude: ['*.o_proj'] }, perTensor],
    ['dynamic skips 7', gptqConfig({ dynamic: { '-:model.layers.0': {} } }), gptq()],
  ])('%s modules that are packed', (start, config, pack) =>
    expectOne(quantized(llama(), config, pack), view, {
      message: expect.stringContaining(`${start} modules that are packed`),
    }),
  );

  test.each([
    ['the other 4-bit type', quantized(llama(), bnbConfig({ bnb_4bit_quant_type: 'fp4' }), bnb4)],
    ['nested scales that are not declared', quantized(llama(), bnbConfig(), bnbNested)],
    [
      'a cache scheme with no scales',
      quantized(llama(), ctConfig('float-quantized', group(FP8), { kv_cache_scheme: FP8 }), perTensor),
    ],
    [
      'a float layer that may be offloaded',
      quantized(llama(), bnbConfig({ llm_int8_enable_fp32_cpu_offload: true }), bnb4, butLayer1),
    ],
    [
      'packed weights under the model’s own code',
      quantized(llama({ auto_map: { AutoModel: 'maker/model--modeling.Model' } }), undefined, gemm),
    ],
    [
      'a config in a sidecar only',
      { ...quantized(llama(), undefined, gptq()), files: { 'quantize_config.json': { bits: 4, group_size: 32 } } },
    ],
  ])('%s is a warning', async (_, model) => {
    expect(await verdictsOn(model, view)).toEqual(WARNING);
  });
});

test('scales left beside dequantized weights are a warning', async () => {
  expect(await verdictsOn(quantized(llama(), undefined, (o, i) => perChannel(o, i, 'BF16')))).toEqual(WARNING);
});

test('the finding points at the list to edit', async () => {
  const folder = savedIn(quantized(llama(), w4a16(), ctPacked(), butLayer1));
  const [{ line }] = await findings(folder);
  expect(read(folder, 'config.json').split('\n')[line - 1]).toContain('"ignore"');
});

test.each([
  ['says 8 bits, but the shapes give 4', awqConfig({ bits: 8 }), gemm],
  ['says group size 64, but the shapes give 32', awqConfig({ group_size: 64 }), gemm],
  ['says 4 bits, but the shapes give 8', gptqConfig(), gptq(8)],
  ['says group size -1, but the shapes give 32', gptqConfig({ group_size: -1 }), gptq()],
  ['columns, as scales has', gptqConfig(), gemm],
  ['says 8 bits in groups of 32', w4a16({}, { num_bits: 8 }), ctPacked()],
  ['says 4 bits in groups of 16', w4a16({}, { group_size: 16 }), ctPacked()],
  ['says group size 32', ctConfig('nvfp4-pack-quantized', group({ ...NVFP4, group_size: 32 })), ctNvfp4],
  ['says group size 32', modeloptConfig('NVFP4', { group_size: 32 }), staticNvfp4],
  ['says 4 bits in groups of 32', { bits: 4, group_size: 32 }, mlx(8)],
  ['says blocks of [16, 16]', fp8Config({ weight_block_size: [16, 16] }), blocks],
])('shapes contradict the config: %s', async (text, config, pack) => {
  const model = quantized(llama(), config, pack);
  await expectOne(model, 'headers', { message: expect.stringContaining(text) });
  // Behind pointers, only too few bytes show.
  expect(await verdictsOn(model, 'pointers')).toEqual(
    text.startsWith('says 8 bits') ? ['warning implausible-size'] : [],
  );
});

test('the group for a class applies to the modules that no name picks', () => {
  const config = ctConfig('pack-quantized', [
    group(INT4),
    group({ ...INT4, num_bits: 8 }, { targets: ['re:.*down_proj'] }),
  ]);
  return expectOne(
    mixed(llama(), config, (name) => ctPacked(/down|1\.mlp\.up/.test(name) ? 8 : 4)),
    'headers',
    {
      message: expect.stringMatching(/^model.layers.1.mlp.up_proj: /),
    },
  );
});

test('MXFP4 blocks and scales must fit each other', () =>
  expectOne(
    stackedExperts({ quant_method: 'mxfp4' }, (o, i) => ({
      _blocks: ['U8', [o, i / 32, 16]],
      _scales: ['U8', [o, i / 16]],
    })),
    'headers',
    {
      message: expect.stringContaining('do not fit each other'),
    },
  ));
