import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { llama, without, writeCheckpoint } from '../../scripts/checkpoints.js';
import { entryFor } from '../../src/settings/baseline.js';
import { withIgnores } from '../../src/settings/ignore-list.js';
import { readIgnores } from '../../src/settings/ignores.js';
import { editJson, read, remove, scratch, write } from '../support/files.js';
import { finding } from '../support/reports.js';
import { link } from '../support/repository.js';
import { cli, initRepository, verdicts } from '../support/run.js';

const SETTINGS = '.shard-lint.json';
const MISSING = ['error inconsistent-layers'];

function lacking(layers, root = scratch(), folder = 'a') {
  writeCheckpoint(join(root, folder), without(llama(), new RegExp(`layers\\.[${layers}]\\.mlp\\.up_proj`)));
  return root;
}
const accept = (root, ...args) => cli(root, ['baseline', '--write', ...args]);
const entries = (root) => JSON.parse(read(root, SETTINGS).trim()).ignore;

test('only --write accepts the findings, and a second run changes nothing', async () => {
  const root = lacking('1');
  expect(await cli(root, ['baseline'])).toMatchObject({ status: 0, stdout: expect.stringContaining('Would accept 1') });
  expect(existsSync(join(root, SETTINGS))).toBe(false);
  await accept(root);
  expect(await verdicts(root)).toEqual([]);
  const text = read(root, SETTINGS);
  expect((await accept(root)).stdout).toBe('The baseline is up to date.\n');
  expect(read(root, SETTINGS)).toBe(text);
});

test('the same defect in one more layer, or in another checkpoint, still fails', async () => {
  const root = lacking('1');
  await accept(root);
  expect(await verdicts(lacking('12', root))).toEqual(MISSING);
  expect(await verdicts(lacking('1', lacking('1', root), 'b'))).toEqual(MISSING);
});

test('another subject of the same rule still fails', async () => {
  const root = editJson(lacking('x'), 'a/config.json', (config) => Object.assign(config, { rms_norm_eps: 'small' }));
  await accept(root);
  expect(await verdicts(root)).toEqual([]);
  editJson(root, 'a/config.json', (config) => Object.assign(config, { hidden_act: 'nonesuch' }));
  expect(await verdicts(root)).toEqual(['error invalid-config']);
});

test('one more file under the same subject still fails, and one fewer does not', async () => {
  const shards = [1, 2, 3].map((number) => `a/model-0000${number}-of-00003.safetensors`);
  const cut = (...numbers) => {
    for (const number of numbers) write(root, shards[number], 'not a shard at all');
    return verdicts(root);
  };
  const root = lacking('x');
  await cut(0, 1);
  await accept(root);
  expect(await cut(2)).toEqual(['error invalid-shard']);
  lacking('x', root);
  expect(await cut(0)).toEqual([]);
});

test('a warning that was accepted fails once it is an error', () => {
  const found = finding({ severity: 'warning' });
  const { covers } = readIgnores([entryFor(found, 'a')]);
  expect([covers(found, ['a']), covers({ ...found, severity: 'error' }, ['a'])]).toEqual([true, false]);
});

test('a stale entry is reported and then dropped, and what a person wrote stays', async () => {
  const own =
    '{\r\n\t"rules": {"leftover-weights":"off"},\r\n\t"ignore": [\r\n\t\t{"path":"b", "reason":"old"}\r\n\t]\r\n}';
  const root = write(lacking('1', lacking('1'), 'b'), SETTINGS, `\ufeff${own}`);
  await accept(root);
  expect(entries(root)).toHaveLength(2);
  expect(await verdicts(lacking('x', root))).toEqual(['warning unused-ignore']);
  await accept(root);
  expect(read(root, SETTINGS)).toBe(`\ufeff${own}`);
});

test('it keeps the entries of what it did not lint, unless that is gone', async () => {
  const root = initRepository(lacking('1', lacking('1'), 'run [2]*'));
  await accept(root);
  await accept(join(root, 'a'));
  expect(await verdicts(root)).toEqual([]);
  await accept(join(remove(root, 'run [2]*'), 'a'));
  expect(entries(root).map(({ path }) => path)).toEqual(['a/model.safetensors.index.json']);
});

test('it accepts what a finding explains as well', async () => {
  const root = editJson(lacking('x'), 'a/config.json', (config) =>
    Object.assign(config, { model_type: 'qwen3', hidden_size: 32 }),
  );
  await accept(remove(root, 'a/model-00002-of-00003.safetensors'));
  expect(await verdicts(root)).toEqual([]);
});

test('it quotes no file from outside the tree, and replaces no link', async () => {
  const outside = write(scratch(), 'secret.json', { model_type: 'llama', hidden_act: 'secret' });
  const root = initRepository(remove(lacking('x'), 'a/config.json'));
  link(root, 'a/config.json', join(outside, 'secret.json'));
  const { stdout } = await accept(root);
  expect(stdout).toContain('linked from outside');
  expect(stdout).not.toMatch(/secret|hidden_act/);
  link(root, SETTINGS, join(outside, 'secret.json'));
  expect(await accept(root)).toMatchObject({ status: 2, stderr: expect.stringContaining('is a link') });
});

test.each([
  '{}',
  '{ "ignore": [] }',
  '{"failOn":"never"}',
  '{"ignore":[{"path":"a","reason":"b"},{"path":"c","reason":"d"}],"failOn":"never"}',
])('entries come and go in %s', (text) => {
  const entry = { rule: 'a', tensor: ['b', 'c\n d'], reason: 'baseline' };
  const { ignore = [], ...rest } = JSON.parse(text);
  const edited = withIgnores(text, new Set([0]), [entry]);
  expect(JSON.parse(edited)).toEqual({ ...rest, ignore: [...ignore.slice(1), entry] });
});

test('an entry covers its own tensors, whatever their names, and no other', () => {
  const part = fc.oneof(fc.nat(300).map(String), fc.constantFrom('a', '*', '{1,2}', '[b]', '(c|d)', '!e', '@', '$^'));
  const names = fc.array(fc.tuple(part, part), { minLength: 1, maxLength: 150, size: 'max' });
  const property = fc.property(names, (pairs) => {
    const found = finding({ tensors: pairs.map((pair) => `m.${pair.join('.')}.w`) });
    const { covers } = readIgnores([entryFor(found, 'a')]);
    expect(covers(found, ['a'])).toBe(true);
    expect(covers({ ...found, tensors: [...found.tensors, 'm.301.a.w'] }, ['a'])).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test('a thousand scattered experts are named exactly', () => {
  const found = finding({ tensors: Array.from({ length: 1000 }, (_, i) => `experts.${3 * i}.w`) });
  const { covers } = readIgnores([entryFor(found, 'a')]);
  expect([covers(found, ['a']), covers({ ...found, tensors: ['experts.1.w'] }, ['a'])]).toEqual([true, false]);
});
