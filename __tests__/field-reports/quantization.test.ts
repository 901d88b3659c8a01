import { describe, expect, test } from '@jest/globals';
import { llama, moe, quantized, without } from '../../scripts/checkpoints.js';
import {
  bnb4,
  bnbConfig,
  ctConfig,
  ctNvfp4,
  ctPacked,
  gptq,
  gptqConfig,
  group,
  INT4,
  inLayers,
  judged,
  mixed,
  mlx,
  modeloptConfig,
  modeloptNvfp4,
  NVFP4,
  perChannel,
  renamed,
  verdictsOn,
  vision,
  withConfig,
} from '../support/quantized.js';

const MISMATCH = 'error quant-config-mismatch';
const DOUBT = 'warning quant-config-mismatch';
const w4a16 = (ignore = []) => ctConfig('pack-quantized', group(INT4), { ignore: ['lm_head', ...ignore] });
const nvfp4 = ctConfig('nvfp4-pack-quantized', group(NVFP4));

/** An MLX model with 8 bits in one module, and an override for it under the given name. */
const overridden = (name) =>
  mixed(
    vision(),
    { bits: 4, group_size: 32, [name]: { bits: 8, group_size: 32 } },
    (own) => own.includes('language_model') && mlx(own.includes('1.mlp.up') ? 8 : 4),
  );

describe.each(['headers', 'pointers'])('with %s', (view) => {
  test('a merge keeps the 4-bit config over plain weights', async () => {
    expect(await verdictsOn(llama({ quantization_config: bnbConfig() }), view)).toEqual([MISMATCH]);
  });

  test('the float experts of a draft layer are not in the ignore list', async () => {
    const model = withConfig(
      renamed(moe({ num_hidden_layers: 5 }), (name) => name.replace('model.layers.4.', 'mtp.layers.0.')),
      { num_hidden_layers: 4, num_nextn_predict_layers: 1 },
    );
    const { findings } = await judged(
      quantized(model, w4a16(), ctPacked(), (name) => !/^mtp.*experts/.test(name)),
      view,
    );
    expect(findings).toMatchObject([
      {
        severity: 'warning',
        message: expect.stringContaining('speculative decoding in vLLM'),
        help: expect.stringContaining('add mtp.layers.0.mlp.experts.{0..3}.down_proj'),
      },
    ]);
  });

  test('modules_in_block_to_quantize leaves out attention that is packed', async () => {
    const config = gptqConfig({ modules_in_block_to_quantize: [['mlp.gate_proj', 'mlp.up_proj', 'mlp.down_proj']] });
    expect(await verdictsOn(quantized(llama(), config, gptq()), view)).toEqual([MISMATCH]);
  });

  test('the ignore list names the vision tower as it once was called', async () => {
    const model = quantized(vision(), w4a16(['re:visual\\..*']), ctPacked(), (name) => name.includes('language_model'));
    expect(await verdictsOn(model, view)).toEqual([DOUBT]);
  });

  test('MLX overrides are keyed by the names that transformers uses', async () => {
    expect(await verdictsOn(overridden('model.language_model.layers.1.mlp.up_proj'), view)).toEqual([
      view === 'headers' ? MISMATCH : DOUBT,
    ]);
    expect(await verdictsOn(overridden('language_model.model.layers.1.mlp.up_proj'), view)).toEqual([]);
  });

  test('a float router has no override, which cannot be told from a router that needs none', async () => {
    const config = { quant_method: 'auto-round', bits: 4, group_size: 32, extra_config: {} };
    expect(await verdictsOn(quantized(moe(), config, gptq()), view)).toEqual([]);
  });

  test('scaled weights come without a quantization_config', async () => {
    expect(await verdictsOn(quantized(llama(), undefined, perChannel), view)).toEqual([MISMATCH]);
  });

  test('weight-only NVFP4 has no input scales, in either producer’s spelling', async () => {
    expect(await verdictsOn(quantized(llama(), nvfp4, ctNvfp4), view)).toEqual([]);
    expect(await verdictsOn(quantized(llama(), modeloptConfig('W4A16_NVFP4'), modeloptNvfp4), view)).toEqual([]);
  });
});

test('an override declares 8 bits for a module that is packed in 4', async () => {
  const config = gptqConfig({ dynamic: { '+:.*layers\\.2\\.mlp\\.down_proj': { bits: 8 } } });
  expect((await judged(quantized(llama(), config, gptq()))).findings).toMatchObject([
    {
      severity: 'error',
      message: expect.stringContaining('model.layers.2.mlp.down_proj: the config says 8 bits, but the shapes give 4'),
    },
  ]);
});

test('a 4-bit weight has no quant_state', async () => {
  const model = without(quantized(llama(), bnbConfig(), bnb4), 'model.layers.0.mlp.up_proj.weight.quant_state');
  expect(await verdictsOn(model, 'index alone')).toEqual(['error incomplete-quant-group']);
});

test('one projection has its own width in every layer', async () => {
  const overrides = [0, 1, 2, 3].map((i) => [`model.layers.${i}.self_attn.kv_b_proj`, { bits: 8, group_size: 32 }]);
  const model = inLayers(llama({ architectures: ['LatentForCausalLM'] }), {
    'self_attn.kv_b_proj.weight': ['BF16', [128, 32]],
  });
  const config = { bits: 4, group_size: 32, ...Object.fromEntries(overrides) };
  expect(await verdictsOn(mixed(model, config, (name) => mlx(name.includes('kv_b') ? 8 : 4)))).toEqual([]);
});
