import { expect, test } from '@jest/globals';
import { INDEX, llama, moe, quantized, without } from '../../scripts/checkpoints.js';
import { read, saved } from '../support/files.js';
import {
  awqConfig,
  blocks,
  fp8Config,
  gemm,
  gptq,
  gptqConfig,
  judged,
  verdictsOn,
  withConfig,
} from '../support/quantized.js';
import { findings } from '../support/run.js';

const fp8 = (model = llama()) => quantized(model, fp8Config(), blocks);

test('the finding names the module, the member and the scheme, at the line of the module', async () => {
  const folder = saved(without(quantized(llama(), awqConfig(), gemm), 'model.layers.2.mlp.up_proj.scales'));
  const [{ message, line }] = await findings(folder);
  expect(message).toBe('model.layers.2.mlp.up_proj has no scales; AWQ needs qweight, qzeros and scales');
  expect(read(folder, INDEX).split('\n')[line - 1]).toContain('model.layers.2.mlp.up_proj.');
});

test('a group may be split over shards', async () => {
  expect(await findings(saved(quantized(llama(), awqConfig(), gemm), { shards: 40 }))).toEqual([]);
});

test.each(['headers', 'pointers'])('many experts without scales are one finding, in ranges (%s)', async (view) => {
  const model = without(
    fp8(moe({ num_hidden_layers: 6 })),
    /layers\.[1-3]\.mlp\.experts\.\d\.up_proj\.weight_scale_inv/,
  );
  expect((await judged(model, view)).findings).toMatchObject([
    {
      rule: 'incomplete-quant-group',
      severity: 'error',
      message: expect.stringContaining(
        '12 modules have no weight_scale_inv: model.layers.{1..3}.mlp.experts.{0..3}.up_proj',
      ),
    },
  ]);
});

test('a member that only the config calls for says so', async () => {
  const model = without(quantized(llama(), gptqConfig({ desc_act: true }), gptq()), /g_idx/);
  expect((await judged(model)).findings[0].message).toMatch(/28 modules have no g_idx: .*; config.json calls for it$/);
});

test('behind pointers, a bare weight may have been left in float, and the help says so', async () => {
  const { findings: found } = await judged(without(fp8(), 'model.layers.2.mlp.up_proj.weight_scale_inv'), 'pointers');
  expect(found[0].help).toContain('add model.layers.2.mlp.up_proj to modules_to_not_convert');
});

test('with no config, several bare weights are a warning', async () => {
  const model = without(fp8(), /layers\.[12]\.mlp\.up_proj\.weight_scale_inv/);
  expect(await verdictsOn(model, 'index alone')).toEqual(['warning incomplete-quant-group']);
});

test('a bare weight in a draft layer is a warning', async () => {
  const model = withConfig(fp8(moe({ num_hidden_layers: 5 })), { num_hidden_layers: 4, num_nextn_predict_layers: 1 });
  const bare = without(model, 'model.layers.4.self_attn.o_proj.weight_scale_inv');
  expect(await verdictsOn(bare, 'pointers')).toEqual(['warning incomplete-quant-group']);
});
