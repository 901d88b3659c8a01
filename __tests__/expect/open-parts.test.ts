import { expect, test } from '@jest/globals';
import { saved, write } from '../support/files.js';
import { verdicts } from '../support/run.js';

// Models whose entry leaves a stack, or a tensor's dtype, open.

function verdictsUnder(model, fields, tensors, options = {}) {
  const entry = { type: 'tiny', classes: { TinyModel: model } };
  const config = { model_type: 'tiny', ...fields };
  const folder = saved({ config, tensors }, { shards: 1, pointers: true, ...options });
  write(folder, 'tiny.mjs', `export const entries = [${JSON.stringify(entry)}];`);
  return verdicts(folder, { plugins: ['tiny.mjs'], require: 'index' });
}

const keyed = (names, tensor = ['BF16', [8]]) => Object.fromEntries(names.map((name) => [name, tensor]));
const HEAD = { name: 'head.weight', shape: [8] };
const blocks = (...numbers) =>
  keyed(['head.weight', ...numbers.flatMap((i) => [`blocks.${i}.mix.weight`, `blocks.${i}.norm.weight`])]);

test.each([
  ['fewer', {}, 8, []],
  ['more', {}, 3, []],
  ['fewer', { 'blocks.{i}': 'num_hidden_layers' }, 8, ['warning inconsistent-layers']],
  ['more', { 'blocks.{i}': 'num_hidden_layers' }, 3, ['warning inconsistent-layers']],
])('%s blocks than a depth count only if the model reads it for them: %j', async (_, loops, depth, expected) => {
  const tensors = [HEAD, ...Object.keys(loops).map((loop) => ({ name: `${loop}.mix.weight`, shape: [8] }))];
  const model = { loops, tensors, unknown: [{ under: 'blocks' }] };
  expect(await verdictsUnder(model, { num_hidden_layers: depth }, blocks(0, 1, 2, 3, 4))).toEqual(expected);
});

test('a hole in a stack that the entry leaves open is still seen', async () => {
  const model = { tensors: [HEAD], unknown: [{ under: 'blocks' }] };
  expect(await verdictsUnder(model, { num_hidden_layers: 5 }, blocks(0, 1, 3, 4))).toEqual([
    'error inconsistent-layers',
  ]);
});

test('the stages of a backbone may differ in depth', async () => {
  const stage = (depth, i) => [
    `stages.${i}.downsample.weight`,
    ...Array.from({ length: depth }, (_, j) =>
      ['conv', 'norm'].map((name) => `stages.${i}.blocks.${j}.${name}.weight`),
    ),
  ];
  const model = { tensors: [HEAD], unknown: [{ under: 'stages' }] };
  expect(await verdictsUnder(model, {}, keyed(['head.weight', ...[3, 3, 3, 1].map(stage).flat(2)]))).toEqual([]);
});

test.each([
  [[[0], [0], [0, 2]], []],
  [[[0], [0, 1], [0, 2]], ['warning inconsistent-layers']],
])('a skipped number counts only beside a row that skips none: %j', async (rows, expected) => {
  const names = rows.flatMap((row, i) =>
    row.flatMap((j) => ['conv', 'norm'].map((name) => `heads.${i}.layers.${j}.${name}.weight`)),
  );
  const model = { tensors: [HEAD], unknown: [{ under: 'heads' }] };
  expect(await verdictsUnder(model, {}, keyed(['head.weight', ...names]))).toEqual(expected);
});

test.each([
  ['a mask of bytes', 'attn.bias', 'BOOL', []],
  ['a hand-made matrix in 32 bits', 'attn.q', 'F32', []],
  ['a weight of one byte a value, as if cut', 'attn.q.weight', 'U8', ['error implausible-size']],
])('behind a pointer, the size allows for what has its own dtype: %s', async (_, name, dtype, expected) => {
  const shape = [2048, 2048];
  const names = [`blocks.{i}.${name}`, 'blocks.{i}.mix.weight'];
  const model = { loops: { 'blocks.{i}': 'depth' }, tensors: names.map((each) => ({ name: each, shape })) };
  const tensors = { [`blocks.0.${name}`]: [dtype, shape], 'blocks.0.mix.weight': ['BF16', shape] };
  expect(await verdictsUnder(model, { depth: 1 }, tensors)).toEqual(expected);
});

test('a tensor that the entry calls optional is at most a warning when one block lacks it', async () => {
  const rows = [
    { name: 'blocks.{i}.mix.weight', shape: [8] },
    { name: 'blocks.{i}.norm.weight', optional: true },
  ];
  const model = { loops: { 'blocks.{i}': 'num_hidden_layers' }, tensors: [HEAD, ...rows] };
  const { 'blocks.3.norm.weight': _, ...tensors } = blocks(0, 1, 2, 3, 4, 5, 6, 7);
  expect(await verdictsUnder(model, { num_hidden_layers: 8 }, tensors)).toEqual(['warning inconsistent-layers']);
});
