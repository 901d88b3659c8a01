import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { awq, INDEX, llama, shardName, without, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { editJson, remove, saved, scratch, write } from '../support/files.js';
import { findings, verdicts } from '../support/run.js';

const SETTINGS = '.shard-lint.json';

const forgetting = (folder, shard) =>
  editJson(folder, INDEX, (index) => {
    index.weight_map = Object.fromEntries(Object.entries(index.weight_map).filter(([, file]) => file !== shard));
  });

test.each([1, 2, 3].flatMap((number) => [true, false].map((pointers) => [number, pointers])))(
  'an index that forgot shard %i is one error that names it (pointers: %s)',
  async (number, pointers) => {
    const shard = shardName(number, 3);
    expect(await findings(forgetting(saved(llama(), { pointers }), shard))).toMatchObject([
      { rule: 'index-mismatch', severity: 'error', message: expect.stringContaining(`never names ${shard}`) },
    ]);
  },
);

test('a numbered shard that the model can do without is only a leftover', async () => {
  const folder = saved(llama(), { pointers: true, nameOf: (number) => shardName(number, 4) });
  copyFileSync(join(folder, shardName(1, 4)), join(folder, shardName(4, 4)));
  expect(await verdicts(folder)).toEqual(['warning leftover-weights']);
});

test.each([
  ['ignored', { ignore: [{ rule: 'index-mismatch', reason: 'known' }] }],
  ['off', { rules: { 'index-mismatch': 'off' } }],
  ['only a warning', { rules: { 'index-mismatch': 'warning' } }],
])('a cause that is %s hides no error', async (_, settings) => {
  const folder = forgetting(saved(llama(), { pointers: true }), shardName(2, 3));
  expect(await verdicts(write(folder, SETTINGS, settings))).toContain('error inconsistent-layers');
});

test('absent shards do not explain what the index itself lacks', async () => {
  const folder = saved(without(awq(llama()), 'model.layers.1.mlp.up_proj.scales'), { shards: 1 });
  expect(await verdicts(remove(folder, shardName(1, 1)))).toEqual([
    'error missing-shard',
    'error incomplete-quant-group',
  ]);
});

test('one shard from another save is one error that names it', async () => {
  const folder = saved(llama());
  copyFileSync(join(saved(llama(), { shards: 4 }), shardName(2, 4)), join(folder, shardName(2, 3)));
  expect(await findings(folder)).toMatchObject([
    { rule: 'index-mismatch', message: expect.stringContaining(`${shardName(2, 3)} is from another save`) },
  ]);
});

test('ignoring one finding never removes an error about something else', () => {
  const model = awq(llama());
  const lost = fc.subarray(Object.keys(model.tensors), { maxLength: 3 });
  const mishaps = fc.subarray([
    (folder) => forgetting(folder, shardName(3, 3)),
    (folder) => remove(folder, shardName(1, 3)),
    (folder) => editJson(folder, 'config.json', (config) => Object.assign(config, { intermediate_size: 96 })),
    (folder) => write(folder, 'model.safetensors', ''),
  ]);
  const holds = fc.asyncProperty(lost, mishaps, fc.boolean(), fc.nat(), async (names, edits, pointers, pick) => {
    const folder = saved(names.reduce(without, model), { pointers });
    for (const edit of edits) edit(folder);
    const before = await findings(folder);
    fc.pre(before.length > 1);
    const { rule } = before[pick % before.length];
    const after = await findings(write(folder, SETTINGS, { ignore: [{ rule, reason: 'known' }] }));
    const errors = (all) =>
      all.filter((finding) => finding.severity === 'error' && finding.rule !== rule).map(({ message }) => message);
    expect(errors(after)).toEqual(expect.arrayContaining(errors(before)));
  });
  return fc.assert(holds, { seed: 20261226, numRuns: 60 });
});

test.each(['vllm', 'vllm,transformers@4.57'])('a missing tokenizer is one warning for %s', async (target) => {
  const cwd = writeCheckpoint(scratch(), llama(), { tokenizer: false });
  const { findings } = (await lint({ cwd, target })).checkpoints[0];
  expect(findings).toMatchObject([{ severity: 'warning', message: expect.stringContaining('no tokenizer files') }]);
  expect(findings[0].targets).toHaveLength(target.split(',').length);
});
