import { expect, test } from '@jest/globals';
import { llama, shardName } from '../../scripts/checkpoints.js';
import { remove, saved, write } from '../support/files.js';
import { findings, verdicts } from '../support/run.js';

test('numbered shards need an index, and fix can write it', async () => {
  expect(await findings(saved(llama(), { index: null }))).toMatchObject([
    { rule: 'missing-index', severity: 'error', file: shardName(1, 3), fixable: true },
  ]);
});

test('fix is not offered while a shard is missing too', async () => {
  const found = await findings(remove(saved(llama(), { index: null }), shardName(2, 3)));
  expect(found.map(({ rule, fixable }) => [rule, fixable])).toEqual([
    ['missing-index', undefined],
    ['missing-shard', undefined],
  ]);
});

test('shards of a loader that uses no index are sound without one', async () => {
  const nameOf = (number, total) => shardName(number, total, 'output');
  expect(await verdicts(saved(llama(), { index: null, nameOf }))).toEqual([]);
});

test('an index under another name is no index, unless the config names it', async () => {
  const index = 'old.safetensors.index.json';
  expect(await verdicts(saved(llama(), { index }))).toEqual(['error missing-index']);
  expect(await verdicts(saved(llama({ transformers_weights: index }), { index }))).toEqual([]);
});

test('weights for another runtime do not stand in for the index', async () => {
  const folder = write(saved(llama(), { index: null }), 'openvino_model.bin', 'weights');
  expect(await verdicts(folder)).toContain('error missing-index');
});
