import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName } from '../../scripts/checkpoints.js';
import { PROJECT, remove, saved } from '../support/files.js';
import { bundledCli } from '../support/run.js';

async function check(folder, ...args) {
  const { stdout } = await bundledCli(folder, [
    '--plugin',
    join(PROJECT, 'examples/plugin.js'),
    '--format=json',
    ...args,
  ]);
  return JSON.parse(stdout).checkpoints[0];
}

test('the example plugin finds oversized shards behind pointers', async () => {
  expect((await check(saved(llama({ vocab_size: 2 ** 24 }), { pointers: true }))).findings).toMatchObject([
    { rule: 'example/oversized-shard', file: INDEX, message: `${shardName(1, 3)} is larger than 2 GiB, like 1 more` },
  ]);
});

test('it passes small shards, and says when it cannot tell', async () => {
  const { findings, skipped } = await check(remove(saved(llama()), shardName(1, 3)), '--require=index');
  expect(findings).toEqual([]);
  expect(skipped.map(({ rule }) => rule)).toContain('example/oversized-shard');
});
