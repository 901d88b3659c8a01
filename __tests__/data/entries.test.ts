import { expect, test } from '@jest/globals';
import { llama, without } from '../../scripts/checkpoints.js';
import { openCatalogue } from '../../src/data/catalogue.js';
import { errorInEntry } from '../../src/data/check.js';
import { fieldsOf } from '../../src/data/fields.js';
import { expectationOf } from '../../src/expect/expectation.js';
import { lint } from '../../src/index.js';
import { saved, write } from '../support/files.js';
import { having, llava, unknown } from '../support/models.js';
import { bundledCli, cli } from '../support/run.js';

test.each(['transformers', 'diffusers'])('every entry of %s is well formed', (library) => {
  const catalogue = openCatalogue();
  const types = catalogue.types(library);
  expect(types.length).toBeGreaterThan(0);
  expect(
    types.flatMap((type) => errorInEntry(catalogue.entry(type, library))?.replace(/^/, `${type}: `) ?? []),
  ).toEqual([]);
});

test.each([
  ['catalogue', llama()],
  ['mixed', llava(llama(), { model_type: 'novel_vision' })],
  ['siblings', unknown(llama())],
])('the report and inspect give the basis %s', async (basis, model) => {
  const cwd = saved(model);
  const [checkpoint] = (await lint({ cwd })).checkpoints;
  expect(checkpoint.basis).toBe(basis);
  expect(checkpoint.skipped.some(({ reason }) => reason.startsWith('exact modules'))).toBe(basis !== 'catalogue');
  expect((await cli(cwd, ['inspect', '.', '--format=json'])).stdout).toContain(`"${basis}"`);
});

test('the bundle finds the catalogue', async () => {
  const { stdout } = await bundledCli(saved(without(llama(), /o_proj/)));
  expect(stdout).toContain('though LlamaForCausalLM has them');
});

const TINY = {
  type: 'tiny',
  defaults: { width: 8 },
  classes: {
    TinyModel: {
      loops: { 'blocks.{i}': 'depth' },
      tensors: [{ name: 'blocks.{i}.mix.weight', shape: ['2 * width', 'width'] }],
    },
  },
};
const tiny = (width) =>
  having(
    { config: { model_type: 'tiny', depth: 1, auto_map: { AutoModel: 'other/repo--tiny.TinyModel' } } },
    { 'blocks.0.mix.weight': [2 * width, width] },
  );
const withEntry = (model, entry) =>
  cli(write(saved(model, { shards: 1 }), 'tiny.mjs', `export const entries = [${JSON.stringify(entry)}];`), [
    '--plugin=tiny.mjs',
  ]);

test('a plugin’s entry judges a model that brings its own code', async () => {
  expect(await withEntry(tiny(8), TINY)).toMatchObject({ status: 0 });
  expect(await withEntry(tiny(4), TINY)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('width is absent, so it is taken as 8; the tensors say 4'),
  });
});

test.each([
  [{ classes: {} }, "entry 1: it must have required property 'type'"],
  [
    { type: 'a', classes: { A: { tensors: [{ name: 'x', shapes: [1] }] } } },
    'entry a: classes.A.tensors.0 has the unknown key shapes',
  ],
  [{ type: 'a', derived: { x: '1 +' } }, 'the end is out of place in "1 +"'],
  [{ type: 'a', config: { kinds: { int: ['a'] } } }, 'config.kinds.int must be string'],
  [{ type: 'a', classes: { A: { ignoreUnused: ['('] } } }, 'Invalid regular expression'],
])('a malformed entry ends the run: %j', async (entry, text) => {
  expect(await withEntry(tiny(8), entry)).toMatchObject({ status: 2, stderr: expect.stringContaining(text) });
});

const slotsOf = (config, className) => {
  const catalogue = openCatalogue();
  return [
    ...expectationOf(className, fieldsOf(catalogue.entry(config.model_type), config, catalogue)).expectedTensors.keys(),
  ];
};

// biome-ignore format: one row a case
test.each([
  ['DeepseekV3Model', { model_type: 'deepseek_v3', num_hidden_layers: 1, q_lora_rank: null }, 'layers.0.self_attn.q_proj.weight', 'layers.0.self_attn.q_a_proj.weight'],
  ['RegNetModel', { model_type: 'regnet', depths: [3, 1, 1, 2] }, 'encoder.stages.3.layers.1.layer.0.convolution.weight', 'encoder.stages.3.layers.2.layer.0.convolution.weight'],
  ['AfmoeModel', { model_type: 'afmoe', num_hidden_layers: 2, num_dense_layers: 1, num_experts: 8 }, 'layers.1.mlp.router.gate.weight', 'layers.0.mlp.router.gate.weight'],
])('%s is known away from its defaults', (className, config, there, absent) => {
  expect(slotsOf(config, className)).toContain(there);
  expect(slotsOf(config, className)).not.toContain(absent);
});
