import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { declaredInConfig, declaredInSidecar } from '../../src/quant/declaration.js';
import { judged, LAYOUTS, modelIn, withConfig } from '../support/quantised.js';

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
