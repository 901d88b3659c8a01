import { expect, test } from '@jest/globals';
import { INDEX, llama } from '../../scripts/checkpoints.js';
import { main } from '../../src/cli/main.js';
import { editJson, editText, saved, write } from '../support/files.js';
import { having, unknown } from '../support/models.js';

// Input that is small on disk, but would multiply into work or output.

const times = (length, nameOf) => Array.from({ length }, (_, i) => nameOf(`x${i.toString(36)}x`, i)).flat();
const withNames = (names) =>
  saved(having(unknown(llama()), Object.fromEntries(names.map((name) => [name, [8]]))), { pointers: true });
const inMetadata = (text) => editText(saved(llama()), INDEX, (old) => old.replace('"metadata": {', `$&${text}`));

// biome-ignore format: one row a case
test.each([
  ['a name of many parts', () => withNames([`${'1.'.repeat(400)}weight`]), '64 parts'],
  ['a shard many folders deep', () => editJson(saved(llama()), INDEX, (index) => Object.assign(index.weight_map, { a: `${'a/'.repeat(400)}a` })), '64 parts'],
  ['nesting behind a comment with a quote', () => write(saved(llama()), INDEX, `/*"*/${'['.repeat(50_000)}`), 'nested deeper'],
  ['nesting behind a string with no end', () => write(saved(llama()), INDEX, `{"a":"a.safetensors","\n${'[}'.repeat(50_000)}"`), 'nested deeper'],
  ['countless values', () => inMetadata(`"a":[${'0,'.repeat(5_000_000)}0],`), 'more values than the limit'],
  ['many stacks with a hole', () => withNames(times(500, (word) => `${word}.experts.1.up_proj.weight`)), '496 more stacks'],
  ['experts that are all different', () => withNames(times(500, (word, i) => `model.layers.1.mlp.experts.${i}.${word}.weight`)), 'more than 64 kinds'],
  ['an endless model type', () => saved(llama({ model_type: 'x'.repeat(100_000) })), 'is not in the catalogue'],
])('%s gives a short report', async (_, make, text) => {
  const folder = make();
  const { stdout } = await main([], folder);
  expect(stdout).toContain(text);
  expect(stdout.length).toBeLessThan(3000);
  for (const command of ['inspect', 'fix']) expect((await main([command, '.'], folder)).stderr).toBe('');
});

test('a rename of many modules that end alike is one line', async () => {
  const [before, after] = ['a', 'b'].map((start) => withNames(times(1000, (word) => `${start}.${word}.proj.weight`)));
  expect((await main(['diff', before, after], before)).stdout).toContain('1,000 tensors renamed: a.* to b.*');
});
