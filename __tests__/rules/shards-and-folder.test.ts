import { appendFileSync, copyFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { INDEX, llama, shardName, without, writeCheckpoint, writeShard } from '../../scripts/checkpoints.js';
import { editJson, saved, write } from '../support/files.js';
import { findings, verdicts } from '../support/run.js';

const [FIRST, SECOND, THIRD] = [1, 2, 3].map((number) => shardName(number, 3));
const NORM = 'model.norm.weight';
const withMap = (edit, options = {}) => editJson(saved(llama(), options), INDEX, (index) => edit(index.weight_map));

function changed(change, options = {}) {
  const folder = saved(llama(), options);
  change((name) => join(folder, name));
  return folder;
}

describe('invalid-shard', () => {
  test.each([
    [(at) => truncateSync(at(SECOND), statSync(at(SECOND)).size - 5), `${SECOND} is cut short by 5 bytes`],
    [(at) => appendFileSync(at(SECOND), 'xy'), `${SECOND} has 2 trailing bytes after its last tensor`],
    [(at) => write(at('.'), SECOND, '<html><body>404</body></html>'), `${SECOND} is an HTML page, not weights`],
  ])('a damaged shard is the only finding: %#', async (change, message) => {
    expect(await findings(changed(change))).toMatchObject([{ rule: 'invalid-shard', severity: 'error', message }]);
  });

  test('the same damage in every shard is one finding', async () => {
    const folder = changed((at) => {
      for (const [i, name] of [FIRST, SECOND, THIRD].entries()) appendFileSync(at(name), 'x'.repeat(i + 1));
    });
    expect(await verdicts(folder)).toEqual(['error invalid-shard']);
  });

  test.each([
    [{ format: 'mlx' }, []],
    [{ format: 'onnx' }, ['warning invalid-shard']],
    [{ author: 'x' }, ['warning invalid-shard']],
  ])('metadata %j', async (metadata, expected) => {
    expect(await verdicts(saved(llama(), { metadata }))).toEqual(expected);
  });
});

describe('index-mismatch', () => {
  test.each([
    ['listed but not stored', (map) => Object.assign(map, { extra: FIRST }), 'error', 'extra'],
    ['stored but not listed', (map) => delete map[NORM], 'error', NORM],
    ['in the wrong shard', (map) => Object.assign(map, { [NORM]: FIRST }), 'warning', NORM],
  ])('%s', async (_, edit, severity, tensor) => {
    expect(await findings(withMap(edit))).toMatchObject([{ rule: 'index-mismatch', severity, tensors: [tensor] }]);
  });

  test.each([
    ['a.safetensors', 'warning'],
    ['z.safetensors', 'error'],
  ])('a second copy in %s is a %s, since the last name wins', async (name, severity) => {
    const folder = withMap((map) => Object.assign(map, { inv_freq: name }));
    writeShard(join(folder, name), [
      ['inv_freq', ['F32', [1]]],
      [NORM, ['BF16', [64]]],
    ]);
    expect(await findings(folder)).toMatchObject([{ rule: 'index-mismatch', severity, tensors: [NORM] }]);
  });

  test('a shard that the index forgot is one finding', async () => {
    const folder = withMap((map) => {
      for (const [name, file] of Object.entries(map)) if (file === SECOND) delete map[name];
    });
    expect(await findings(folder)).toMatchObject([{ rule: 'index-mismatch', file: SECOND, fixable: true }]);
  });

  test('two pointers to one object are one finding', async () => {
    const folder = changed((at) => copyFileSync(at(FIRST), at(SECOND)), { pointers: true });
    expect(await findings(folder)).toMatchObject([
      { rule: 'index-mismatch', severity: 'error', message: expect.stringContaining('same object id') },
    ]);
  });

  test('a shard that is a copy of another is one cause', async () => {
    expect(await verdicts(changed((at) => copyFileSync(at(FIRST), at(SECOND))))).toEqual(['error index-mismatch']);
  });
});

describe('the folder', () => {
  const single = { shards: 1, index: null, nameOf: () => 'model.safetensors' };

  test('a single file beside a config is checked', async () => {
    expect(await verdicts(saved(llama(), single))).toEqual([]);
    expect(await findings(saved(without(llama(), 'lm_head'), single))).toMatchObject([{ rule: 'missing-component' }]);
  });

  test('a numbered shard in a subfolder is no checkpoint of its own', async () => {
    const nameOf = (number, total) => (number === 2 ? 'sub/' : '') + shardName(number, total);
    expect(await verdicts(saved(llama(), { nameOf }))).toEqual([]);
  });

  test('an index of the single file, as mlx-lm writes it, is sound', async () => {
    expect(await verdicts(saved(llama(), { ...single, index: INDEX }))).toEqual([]);
  });

  test.each([
    'mtp.safetensors',
    'adapter_model.safetensors',
    'consolidated.safetensors',
    'pytorch_model.bin',
    'model.fp16.safetensors',
  ])('%s beside a checkpoint is fine', async (name) => {
    expect(await verdicts(writeCheckpoint(saved(llama()), llama(), { ...single, nameOf: () => name }))).toEqual([]);
  });
});
