import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, pointerText, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { diff } from '../../src/commands/diff.js';
import { lint } from '../../src/index.js';
import { byteSize } from '../../src/util/words.js';
import { saved, write } from '../support/files.js';
import { committed, repositoryWith } from '../support/repository.js';
import { cli } from '../support/run.js';

test.each([true, false])('an added model has its size; behind pointers: %s', async (pointers) => {
  const [cwd, real] = [committed(), saved(llama())];
  writeCheckpoint(join(cwd, 'new'), llama(), { pointers });
  const bytes = [1, 2, 3].reduce((sum, i) => sum + statSync(join(real, shardName(i, 3))).size, 0);
  expect((await lint({ cwd, base: 'HEAD' })).checkpoints[0].contents.bytes).toBe(bytes);
  expect((await cli(cwd, ['--base=HEAD'])).stdout).toContain(`size: ${byteSize(bytes)}`);
  expect((await cli(cwd, ['--base=HEAD', '--format=markdown'])).stdout).toContain(`added, ${byteSize(bytes)}`);
});

test.each([
  ['index is broken', '{', 'tensors: the base has no readable index or headers'],
  ['index is a pointer', pointerText('0'.repeat(64), 4000), 'tensors: the base has no readable index or headers'],
  ['shards are pointers', undefined, 'shapes and dtypes, where a header of the base was not read'],
])('where only the base’s %s, the head has no skip for it', async (_, index, reason) => {
  const cwd = repositoryWith(['a']);
  committed(index ? write(cwd, `a/${INDEX}`, index) : cwd);
  writeCheckpoint(join(cwd, 'a'), llama({ num_hidden_layers: 5 }));
  const [[compared], [alone]] = [(await lint({ cwd, base: 'HEAD' })).checkpoints, (await lint({ cwd })).checkpoints];
  expect(compared.skipped).toEqual(alone.skipped);
  for (const format of ['text', 'markdown'])
    expect((await cli(cwd, ['--base=HEAD', '--format', format])).stdout).toContain(`not compared: ${reason}`);
});

test('diff says which side was not read', async () => {
  const [real, pointers] = [saved(llama()), saved(llama(), { pointers: true })];
  expect((await diff(pointers, real)).skipped).toEqual([expect.stringContaining('of the first')]);
  expect((await diff(real, pointers)).skipped).toEqual([expect.stringContaining('of the second')]);
});
