import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import {
  awq,
  INDEX,
  llama,
  pointerText,
  shardName,
  WIDE,
  without,
  writeCheckpoint,
} from '../../scripts/checkpoints.js';
import { editJson, editText, remove, saved, scratch, write } from '../support/files.js';
import { unknown } from '../support/models.js';
import { CONFLICTED, OID } from '../support/pointers.js';
import { cli, commit, findings, initRepository, verdicts } from '../support/run.js';

const [ERROR, WARNING] = ['error implausible-size', 'warning implausible-size'];
const SHARDS = [1, 2, 3, 4].map((number) => shardName(number, 4));
const [SINGLE, ADAPTER] = ['model.safetensors', 'adapter_model.safetensors'];
const LORA = { peft_type: 'LORA', r: 16, target_modules: ['q_proj'], base_model_name_or_path: 'owner/base' };

const wide = () => llama({ ...WIDE, num_hidden_layers: 8 });
const sharded = (model = wide(), options = {}) => saved(model, { pointers: true, shards: 4, ...options });
const single = (model = wide(), name = SINGLE) => sharded(model, { shards: 1, index: null, nameOf: () => name });
const resized = (folder, name, sizeOf) =>
  editText(folder, name, (text) => text.replace(/\d+\n$/, (size) => `${Math.round(sizeOf(Number(size)))}\n`));
const pointers = (sizes, folder = scratch()) =>
  Object.entries(sizes).reduce((at, [name, size], i) => write(at, name, pointerText(OID.slice(1) + i, size)), folder);
const adapter = (size, name = ADAPTER, config = LORA) =>
  write(pointers({ [name]: size }), 'adapter_config.json', config);
const splits = (...sizes) =>
  pointers(Object.fromEntries(sizes.map((size, i) => [`m-0000${i + 1}-of-0000${sizes.length}.gguf`, size])));

function withBase(size) {
  const folder = adapter(size, ADAPTER, { ...LORA, base_model_name_or_path: 'base' });
  writeCheckpoint(join(folder, 'base'), wide(), { pointers: true });
  return folder;
}

describe('far too small', () => {
  test.each([
    ['a GGUF', () => pointers({ 'model-Q4_K_M.gguf': 2048 })],
    ['all its splits', () => splits(900, 900)],
    ['a split with no room for its keys', () => splits(4e9, 15, 4e9)],
    ['a single file', () => resized(single(), SINGLE, () => 5e6)],
    ['a pickle', () => resized(single(wide(), 'pytorch_model.bin'), 'pytorch_model.bin', () => 2000)],
    ['a quantized one', () => resized(single(awq(wide())), SINGLE, () => 2000)],
    ['one of an unknown class', () => resized(single(unknown(wide())), SINGLE, () => 2000)],
    ['a quantized shard', () => resized(sharded(awq(wide())), SHARDS[1], () => 1e5)],
    ['a shard of an unknown class', () => resized(sharded(unknown(wide())), SHARDS[1], () => 134)],
    ['a pointer stored as an adapter', () => adapter(133)],
    ['an adapter of a wide base', () => withBase(2000)],
  ])('%s', async (_, make) => {
    const message = expect.stringContaining('far too small');
    expect(await findings(make())).toMatchObject([{ rule: 'implausible-size', severity: 'error', message }]);
  });

  test.each([
    ['a tiny GGUF', () => pointers({ 'tiny.gguf': 20_000 }), []],
    ['a tiny GGUF adapter', () => pointers({ 'tiny-lora.gguf': 900 }), []],
    [
      'a tiny model',
      () =>
        single(
          llama({ hidden_size: 4, intermediate_size: 4, num_attention_heads: 2, num_hidden_layers: 1, vocab_size: 8 }),
        ),
      [],
    ],
    ['a tiny adapter', () => adapter(400, ADAPTER, { ...LORA, r: 1 }), []],
    ['one module of a wide base', () => withBase(2 * 16 * 4096 * 2), []],
    ['a split that may hold one vector', () => splits(4e9, 2000), [WARNING]],
  ])('%s is no error', async (_, make, expected) => {
    expect(await verdicts(make())).toEqual(expected);
  });
});

test.each([
  [48, ADAPTER],
  [443, 'adapter_model.bin'],
])('an empty adapter of %d bytes is one finding', async (size, name) => {
  expect(await verdicts(adapter(size, name))).toEqual(['error invalid-adapter']);
});

describe('against a base', () => {
  const against = async (folder, change) => {
    commit(initRepository(folder));
    commit(change(folder));
    return findings(folder, { rev: 'HEAD', base: 'HEAD~' });
  };
  const by = (name, share) => (folder) => resized(folder, name, (size) => size * share);

  test('a shrunk file is new', async () => {
    expect(await against(single(), by(SINGLE, 0.5))).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('shrank from'), new: true },
    ]);
  });

  test('a cut that the config proves is one finding', async () => {
    expect(await against(sharded(), by(SHARDS[1], 0.3))).toMatchObject([{ severity: 'error' }]);
  });

  test('beside a missing shard, a slight cut shows without the catalogue', async () => {
    const found = await against(remove(sharded(unknown(wide())), SHARDS[0]), by(SHARDS[1], 0.9));
    expect(found.filter((finding) => finding.new)).toMatchObject([{ rule: 'implausible-size' }]);
  });
});

describe('another error hides no cut shard', () => {
  const cut = (folder) => resized(folder, SHARDS[1], (size) => size * 0.8);
  const copy = (folder) => copyFileSync(join(folder, SHARDS[2]), join(folder, SHARDS[3])) ?? folder;

  describe.each([
    ['missing', 'missing-shard', (folder) => remove(folder, SHARDS[0])],
    ['empty', 'missing-shard', (folder) => write(folder, SHARDS[0], '')],
    ['a folder', 'missing-shard', (folder) => write(remove(folder, SHARDS[0]), `${SHARDS[0]}/x`, 'x')],
    ['conflicted', 'invalid-shard', (folder) => write(folder, SHARDS[0], CONFLICTED)],
    ['a copy', 'index-mismatch', copy],
  ])('a shard that is %s', (_, rule, spoil) => {
    test('is one finding, and the cut another', async () => {
      const folder = spoil(sharded());
      expect(await verdicts(folder)).toEqual([`error ${rule}`]);
      expect(await verdicts(cut(folder))).toEqual([`error ${rule}`, ERROR]);
    });

    test('when old, ignored or off', async () => {
      const folder = initRepository(spoil(sharded()));
      commit(folder);
      expect((await cli(cut(folder), ['--base=HEAD', '--only-new'])).status).toBe(1);
      for (const settings of [{ rules: { [rule]: 'off' } }, { ignore: [{ rule, reason: 'known' }] }])
        expect(await verdicts(write(folder, '.shard-lint.json', settings))).toEqual([ERROR]);
    });
  });

  test('in a quantized model', async () => {
    const folder = remove(sharded(awq(wide())), SHARDS[0]);
    expect(await verdicts(folder)).toEqual(['error missing-shard']);
    expect(await verdicts(resized(folder, SHARDS[3], (size) => size / 4))).toEqual(['error missing-shard', WARNING]);
  });

  test.each([
    ['absent', 'missing-index', (folder) => remove(folder, INDEX)],
    ['not JSON', 'invalid-index', (folder) => editText(folder, INDEX, (text) => `${text},`)],
  ])('under an index that is %s', async (_, rule, spoil) => {
    const folder = spoil(sharded());
    expect(await verdicts(folder)).toEqual([`error ${rule}`]);
    expect(await verdicts(cut(folder))).toEqual([`error ${rule}`, WARNING]);
  });

  test('beside a stale index', async () => {
    const folder = single();
    copyFileSync(join(sharded(), INDEX), join(folder, INDEX));
    expect(await verdicts(folder)).toEqual(['warning missing-shard']);
    expect(await verdicts(resized(folder, SINGLE, () => 2000))).toEqual([ERROR, 'warning missing-shard']);
  });

  test('beside a missing scale', async () => {
    const folder = sharded(without(awq(wide()), 'model.layers.0.mlp.up_proj.scales'));
    expect(await verdicts(resized(folder, SHARDS[2], () => 1e5))).toEqual(['error incomplete-quant-group', ERROR]);
  });

  test('under an absurd total', async () => {
    const folder = editJson(sharded(awq(wide())), INDEX, ({ metadata }) => Object.assign(metadata, { total_size: 7 }));
    expect(await verdicts(folder)).toEqual([WARNING]);
    expect(await verdicts(resized(folder, SHARDS[0], (size) => size / 4))).toEqual([WARNING, WARNING]);
  });
});
