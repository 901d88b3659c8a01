import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { llama, quantized } from '../../scripts/checkpoints.js';
import { declaredInConfig, declaredInSidecar } from '../../src/tensors/quant/declaration.js';
import {
  bnb4,
  bnbConfig,
  gptq,
  gptqConfig,
  group,
  judged,
  LAYOUTS,
  modelIn,
  modeloptConfig,
  modeloptNvfp4,
  NVFP4,
  perChannel,
  savedIn,
  transformersNvfp4,
  vision,
  withConfig,
} from '../support/quantized.js';
import { verdicts } from '../support/run.js';

test.each([
  [{ quantization_config: { quant_method: 'AWQ' } }, 'awq', ['quantization_config']],
  [{ quantization_config: { load_in_8bit: true } }, 'bitsandbytes', ['quantization_config']],
  [{ quantization_config: { quant_method: 'modelopt_mixed' } }, 'modelopt', ['quantization_config']],
  [{ text_config: { quantization_config: { quant_method: 'fp8' } } }, 'fp8', ['text_config', 'quantization_config']],
  [{ quantization: { bits: 4 }, quantization_config: { quant_method: 'fp8' } }, 'mlx', ['quantization']],
])('config.json %j declares %s', (value, method, key) => {
  expect(declaredInConfig({ path: 'config.json', value })).toMatchObject({ method, key });
});

test.each([null, {}, [], 'awq', 4])('a quantization_config of %j declares nothing', (quantization_config) => {
  expect(declaredInConfig({ path: 'config.json', value: { quantization_config } })).toBeUndefined();
});

test.each([
  ['quant_config.json', { w_bit: 4, q_group_size: 64, version: 'GEMM' }, { schemes: ['awq'], bits: 4, groupSize: 64 }],
  ['quantize_config.json', { bits: 8, group_size: -1 }, { schemes: ['gptq'], bits: 8, groupSize: -1 }],
  ['quantize_config.json', { method: 'gptq', format: 'bitblas' }, { schemes: [] }],
  ['hf_quant_config.json', { quantization: { quant_algo: 'NVFP4', group_size: 16 } }, { groupSize: 16 }],
])('%s with %j', (name, value, recipe) => {
  expect(declaredInSidecar({ name, path: name, json: { value } })).toMatchObject({ recipe });
});

const ODD = JSON.parse(
  '[null, true, 0, -1, 1e308, 2.5, "", "constructor", "__proto__", "re:", "(", [], [null, 1, [""]], [0, 0], {}, {"__proto__": {"bits": 8}, "constructor": null, "": 1, "toString": {"weights": 1}}]',
);
const FIELDS = [
  ...[
    'quant_method',
    'bits',
    'group_size',
    'format',
    'version',
    'mode',
    'dynamic',
    'extra_config',
    'config_groups',
    'ignore',
  ],
  ...[
    'modules_to_not_convert',
    'modules_in_block_to_quantize',
    'block_name_to_quantize',
    'weight_block_size',
    'quant_algo',
  ],
  ...[
    'quantized_layers',
    'layer_quant_config',
    'global_quant_config',
    'sparsity_config',
    'kv_cache_scheme',
    '__proto__',
  ],
];

test(
  'no value of any field stops a run',
  () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...Object.values(LAYOUTS).filter(({ config }) => config)),
        fc.array(fc.tuple(fc.constantFrom(...FIELDS), fc.constantFrom(...ODD)), { minLength: 4 }),
        async (layout, fields) => {
          const quantization_config = Object.fromEntries([...Object.entries(layout.config), ...fields]);
          const { findings } = await judged(withConfig(modelIn(layout), { quantization_config }));
          for (const { message, help } of findings) expect(message + help).not.toMatch(/undefined|NaN|\[object/);
        },
      ),
      { seed: 1, numRuns: 150 },
    ),
  60_000,
);

const { quant_method: _, ...gptqSettings } = gptqConfig();

test.each([
  ['{} over plain weights', llama({ quantization_config: {} }), 'error', 'remove quantization_config'],
  ['{} over packed weights', quantized(llama(), {}, gptq()), 'error', 'restore the quantization_config'],
  ['{} beside a text config', withConfig(vision(), { quantization_config: {} }), 'warning', 'remove'],
  ['a string', llama({ quantization_config: 'awq' }), 'error', 'remove quantization_config'],
  ['no method', quantized(llama(), gptqSettings, gptq()), 'error', 'add "quant_method": "gptq"'],
  ['no method and no clue', llama({ quantization_config: { bits: 4 } }), 'error', 'add the quantizer’s quant_method'],
  ['GPTQ in capitals', quantized(llama(), gptqConfig({ quant_method: 'GPTQ' }), gptq()), 'error', 'write "gptq"'],
  [
    'a dash for an underscore',
    quantized(llama(), { quant_method: 'fbgemm-fp8' }, perChannel),
    'error',
    'write "fbgemm_fp8"',
  ],
  [
    'nvfp4, which is not loaded again',
    quantized(llama(), { quant_method: 'nvfp4' }, transformersNvfp4),
    'warning',
    'float weights',
  ],
  [
    'static NVFP4 with no input scale',
    quantized(llama(), modeloptConfig('NVFP4'), modeloptNvfp4),
    'warning',
    'W4A16_NVFP4',
  ],
])('a quantization_config with %s', async (_, model, severity, help) => {
  expect((await judged(model, 'pointers')).findings).toMatchObject([
    { rule: 'quant-config-mismatch', severity, help: expect.stringContaining(help) },
  ]);
});

test.each([
  ['null', llama({ quantization_config: null })],
  ['a flag of bitsandbytes beside any method', quantized(llama(), bnbConfig({ quant_method: 'BitsAndBytes' }), bnb4)],
  ['ModelOpt’s settings alone', quantized(llama(), { quant_algo: 'W4A16_NVFP4' }, modeloptNvfp4)],
  [
    'NVFP4 for the weights only',
    quantized(llama(), modeloptConfig('NVFP4', { config_groups: { a: group(NVFP4) } }), modeloptNvfp4),
  ],
  ['master weights', llama({ quantization_config: { quant_method: 'fouroversix', keep_master_weights: true } })],
])('a quantization_config with %s is sound', async (_, model) => {
  expect((await judged(model, 'pointers')).findings).toEqual([]);
});

test.each([{}, null])('%j beside a text config is an error for transformers 4', async (quantization_config) => {
  const folder = savedIn(withConfig(vision(), { quantization_config }), 'pointers');
  expect(await verdicts(folder, { target: 'transformers@4' })).toContain('error quant-config-mismatch');
});
