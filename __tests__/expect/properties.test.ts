import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { awq, llama, moe, without } from '../../scripts/checkpoints.js';
import { isWithin } from '../../src/util/dotted.js';
import { saved } from '../support/files.js';
import { configured, llava, plus } from '../support/models.js';
import { findings, verdicts } from '../support/run.js';

const MODELS = [llama(), moe(), awq(llama()), llava(), configured(llama(), { vocab_size: 100 })];
const STARTS = [
  '',
  'model.',
  'model.model.',
  '_orig_mod.',
  'module.',
  'base_model.model.',
  'mtp.',
  'model.layers.9.',
  'model.layers.1.',
  'model.layers.2.mlp.',
  'model.layers.1.mlp.experts.7.',
  'vision_tower.',
  'language_model.language_model.',
];
const ENDS = ['spare', 'fc.weight', 'spare.weight', 'spare.base_layer.weight', 'spare.bias', 'spare.scales'];

const errorsOf = async (model) =>
  (await findings(saved(model, { shards: 1 }))).filter(({ severity }) => severity === 'error');

test('adding a tensor never removes an error about something else', async () => {
  const broken = fc.constantFrom(...MODELS).chain((model) =>
    fc.tuple(fc.constantFrom(...Object.keys(model.tensors)), fc.boolean()).map(([name, isEverywhere]) => {
      const module = name.replace(/\.\w+$/, '.');
      return without(model, isEverywhere ? new RegExp(`^${module.replace(/\d+/g, '\\d+')}`) : module);
    }),
  );
  const stray = fc.tuple(fc.constantFrom(...STARTS), fc.constantFrom(...ENDS)).map((parts) => parts.join(''));
  const property = fc.asyncProperty(broken, stray, async (model, name) => {
    const before = (await errorsOf(model)).flatMap(({ tensors }) => tensors);
    const after = new Set((await errorsOf(plus(model, name))).flatMap(({ tensors }) => tensors));
    expect(before).not.toEqual([]);
    expect(before.filter((tensor) => !isWithin(after, tensor))).toEqual([]);
  });
  await fc.assert(property, { seed: 20261226, numRuns: 40 });
});

test('a stray doubled prefix hides nothing', async () => {
  expect(await verdicts(saved(plus(without(llama(), /embed|down_proj/), 'model.model.spare')))).toEqual([
    'error inconsistent-layers',
    'error missing-component',
    'warning misnamed-tensors',
  ]);
});

test('a class behind a wrapper’s prefix is checked as that class', async () => {
  const wrapped = llama({ architectures: ['FSDPLlamaForCausalLM'] });
  expect(await verdicts(saved(wrapped))).toEqual(['warning misnamed-tensors']);
  expect(await verdicts(saved(without(wrapped, 'lm_head')))).toEqual([
    'error missing-component',
    'warning misnamed-tensors',
  ]);
});
