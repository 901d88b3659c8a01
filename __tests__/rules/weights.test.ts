import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import {
  awq,
  INDEX,
  llama,
  pointerText,
  shardFile,
  shardName,
  without,
  writeCheckpoint,
} from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { copiedShardsCheck } from '../../src/rules/weights/copied-shards.js';
import { damagedShardsCheck } from '../../src/rules/weights/damaged-shards.js';
import { formatMetadataCheck } from '../../src/rules/weights/format-metadata.js';
import { indexContentCheck } from '../../src/rules/weights/index-content.js';
import { missingIndexCheck } from '../../src/rules/weights/missing-index.js';
import { missingShardsCheck } from '../../src/rules/weights/missing-shards.js';
import { noWeightsCheck } from '../../src/rules/weights/no-weights.js';
import { tensorLocationsCheck } from '../../src/rules/weights/tensor-locations.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import { editJson, editText, read, remove, saved, write } from '../support/files.js';
import { findings, verdicts } from '../support/run.js';

const SHARDS = [1, 2, 3].map((number) => shardName(number, 3));
const [FIRST, SECOND] = SHARDS;
const NORM = 'model.norm.weight';
const SINGLE = { shards: 1, index: null, nameOf: () => 'model.safetensors' };

const filesOf = (options = {}, model = llama()) => checkpointFiles(model, options);
const from = filesOf();
const pointers = filesOf({ pointers: true });
const noShards = SHARDS.map((name) => edit.remove(name));
const listing = (tensor, shard) => edit.set(INDEX, ['weight_map', tensor], shard);
const withText = (change) => editText(saved(llama()), INDEX, change);

describe('invalid-index', () => {
  test.each([
    ['a byte-order mark', (text) => `\ufeff${text}`, 'byte-order mark', 1, 1],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le'), 'UTF-16', 1, 1],
    ['UTF-16 with no mark', (text) => Buffer.from(text, 'utf16le').swap16(), 'UTF-16', 1, 1],
    ['Latin-1', (text) => Buffer.from(text.replace('metadata', 'métadata'), 'latin1'), 'not UTF-8', 2, 5],
    ['nothing', () => '\n', 'is empty', 1, 1],
    ['a web page', () => '<!DOCTYPE html><html></html>', 'HTML page', 1, 1],
    ['a pasted title', (text) => `${INDEX}\n\n${text}`, 'not valid JSON', 1, 1],
    ['merge markers', (text) => text.replace('  "weight_map', '<<<<<<< HEAD\n$&'), 'merge conflict', 5, 1],
    ['a comment', (text) => text.replace('  "weight_map', '  // map\n$&'), 'comment', 5, 3],
    ['a trailing comma', (text) => text.replace(/\d\n/, (end) => end.replace('\n', ',\n')), 'trailing comma', 3, 25],
    ['a missing comma', (text) => text.replace('},', '}'), 'comma expected', 5, 3],
    ['a no-break space', (text) => text.replace('  "meta', '\u00a0 "meta'), 'U+00A0', 2, 1],
    ['half a file', (text) => text.slice(0, text.indexOf('lm_head')), 'cut short', 6, 5],
    ['endless nesting', () => '['.repeat(100_000), 'nested deeper than the limit', 1, 128],
  ])('%s is named, with its position', async (_, change, cause, line, column) => {
    expect(await findings(withText(change))).toMatchObject([
      { rule: 'invalid-index', severity: 'error', file: INDEX, line, column, message: expect.stringContaining(cause) },
    ]);
  });

  test('a byte-order mark and a comment are two causes, and each keeps its subject alone', async () => {
    const subjects = async (start) => (await findings(withText((text) => start + text))).map(({ subject }) => subject);
    expect(await subjects('\ufeff// map\n')).toEqual([`${INDEX} encoding`, `${INDEX} syntax`]);
    expect(await subjects('// map\n')).toEqual([`${INDEX} syntax`]);
  });

  testCheck(indexContentCheck, {
    from,
    valid: [
      { name: 'CRLF', change: [edit.replace(INDEX, /\n/g, '\r\n')] },
      { name: 'one line', change: [edit.write(INDEX, JSON.stringify(from[INDEX]))] },
      { change: [edit.replace(INDEX, ': "model-', ': "./model-')] },
      { change: [edit.set(INDEX, ['metadata', 'source'], 'hf://a/b')] },
      {
        name: "MindSpore's flat map",
        change: [edit.remove(INDEX), edit.write('param_name_map.json', from[INDEX].weight_map)],
      },
    ],
    invalid: [
      { change: [edit.unset(INDEX, 'metadata')], subjects: ['metadata'], message: 'no metadata' },
      { change: [edit.set(INDEX, 'metadata', null)], subjects: ['metadata'], message: 'no metadata' },
      { change: [edit.set(INDEX, 'weight_map', {})], subjects: ['weight_map'], message: 'is empty' },
      { change: [edit.set(INDEX, 'weight_map', [])], subjects: ['weight_map'], message: 'no weight_map' },
      { name: 'a flat map', change: [edit.write(INDEX, from[INDEX].weight_map)], subjects: ['flat map'] },
      { change: [listing('extra', null)], subjects: ['unmapped'], message: 'not mapped to a file name' },
      { change: [listing('inv_freq', 'a/../../x.safetensors')], subjects: ['path outside'], message: 'leaves' },
      { change: [listing('inv_freq', '/x.safetensors')], subjects: ['path absolute'], message: 'absolute' },
      { change: [listing('inv_freq', 'a\\x.safetensors')], subjects: ['path backslash'], message: 'backslash' },
      {
        name: 'an endless name',
        change: [listing('x'.repeat(1025), 'a')],
        subjects: ['overlong'],
        message: 'past the limit',
      },
      {
        name: 'another extension, even without the shards',
        change: [listing(NORM, 'pytorch_model-00003-of-00003.bin'), ...noShards],
        require: 'index',
        subjects: ['extensions'],
        severity: 'warning',
      },
    ],
  });

  test('a duplicate key is a warning at the repeat, also when it is spelled with an escape', async () => {
    const folder = withText((text) => text.replace(/ {4}"lm_head.*\n/, (row) => row + row.replace('l', '\\u006c')));
    expect(await findings(folder)).toMatchObject([
      { severity: 'warning', line: 7, column: 5, tensors: ['lm_head.weight'] },
    ]);
  });

  test('the other checks go on after a typo, and after an index that cannot be read at all', async () => {
    const holed = without(llama(), 'model.layers.1.mlp.up_proj');
    for (const change of [(text) => `\ufeff${text}`, () => '{"weight_map": ']) {
      expect(await verdicts(editText(saved(holed), INDEX, change))).toEqual([
        'error invalid-index',
        'error inconsistent-layers',
      ]);
    }
  });

  test('an index that is a pointer is not checked, and is an error only where weights are required', async () => {
    const cwd = write(saved(llama(), { pointers: true }), INDEX, pointerText('a'.repeat(64), 30e6));
    const [checkpoint] = (await lint({ cwd })).checkpoints;
    expect(checkpoint).toMatchObject({ status: 'not-checked', findings: [] });
    expect(checkpoint.skipped).toContainEqual({
      rule: 'inconsistent-layers',
      reason: expect.stringContaining('LFS pointer'),
    });
    expect(await verdicts(cwd, { require: 'weights' })).toContain('error invalid-index');
  });

  test('an index past the size limit is refused unread', async () => {
    const folder = saved(llama());
    truncateSync(join(folder, INDEX), 5e9);
    expect(await findings(folder)).toMatchObject([{ message: `${INDEX} is 5.0 GB, past the limit of 200.0 MB` }]);
  });
});

describe('missing-index', () => {
  const index = 'old.safetensors.index.json';
  testCheck(missingIndexCheck, {
    from,
    valid: [
      {
        name: 'shards of a loader that uses no index',
        from: filesOf({ index: null, nameOf: (number, total) => shardName(number, total, 'output') }),
      },
      { name: 'an index that the config names', from: filesOf({ index }, llama({ transformers_weights: index })) },
    ],
    invalid: [
      { change: [edit.rename(INDEX, index)], subjects: ['index'] },
      {
        change: [edit.remove(INDEX), edit.write('openvino_model.bin', 'weights')],
        subjects: ['index'],
        others: undefined,
      },
    ],
  });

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
});

describe('missing-shard', () => {
  const rebuilt = (model, options) => ({ ...filesOf({ ...options, index: null }, model), [INDEX]: from[INDEX] });
  const exllama = (shards, pointers) => ({
    name: `ExLlama’s ${shards} files beside the source’s index (pointers: ${pointers})`,
    from: rebuilt(llama(), {
      shards,
      pointers,
      nameOf: (number) => (shards > 1 ? shardName(number, shards, 'output') : 'output.safetensors'),
    }),
  });
  const bin = { metadata: {}, weight_map: { 'lm_head.weight': 'pytorch_model-00001-of-00001.bin' } };
  const lineOf = (shard) =>
    JSON.stringify(from[INDEX], null, 2)
      .split('\n')
      .findIndex((line) => line.includes(shard)) + 1;
  const at = (shard) => ({ file: INDEX, line: lineOf(shard) });

  testCheck(missingShardsCheck, {
    from,
    valid: [
      {
        name: 'no shards under --require index',
        change: noShards,
        require: 'index',
        skipped: 'whether the shards exist: only',
      },
      { name: 'pointers', from: pointers },
      { name: 'weights under --require weights', require: 'weights' },
    ],
    invalid: [
      {
        change: [edit.remove(SECOND)],
        subjects: ['shards'],
        ...at(SECOND),
        message: `1 of 3 shards in the index does not exist: ${SECOND}`,
      },
      {
        name: 'no shards',
        change: noShards,
        subjects: ['shards'],
        ...at(FIRST),
        message: 'none of the 3 shards in the index exists',
        help: '--require index',
      },
      {
        name: 'a stale index',
        from: rebuilt(awq(llama()), { shards: 2 }),
        subjects: ['shards'],
        ...at(FIRST),
        message: 'left from another build',
      },
      {
        change: [edit.rename(SECOND, SECOND.replace('m', 'M'))],
        subjects: ['misnamed'],
        ...at(SECOND),
        message: 'differ by case',
      },
      {
        change: [edit.rename(SECOND, `${SECOND} `)],
        subjects: ['misnamed'],
        ...at(SECOND),
        message: 'differ by case, spaces',
      },
      { change: [edit.write(SECOND, '')], subjects: ['empty'], ...at(SECOND), message: 'is empty' },
      {
        name: 'a pointer to an empty file',
        change: [edit.write(SECOND, pointerText('a'.repeat(64), 0))],
        subjects: ['empty'],
        ...at(SECOND),
        message: 'is empty',
      },
      {
        name: 'each cause apart',
        change: [edit.remove(FIRST), edit.write(SECOND, '')],
        subjects: ['shards', 'empty'],
        message: /does not exist: \S+$/,
      },
      { name: 'pointers under --require weights', from: pointers, require: 'weights', subjects: ['Git LFS pointer'] },
      ...[
        { name: 'a stale index beside a single file', from: rebuilt(llama(), SINGLE) },
        { name: 'a stale index of another format', change: [edit.write('pytorch_model.bin.index.json', bin)] },
        exllama(1, false),
        exllama(1, true),
        exllama(2, true),
      ].map((one) => ({ ...one, subjects: ['shards'], severity: 'warning' })),
    ],
  });

  test('a dangling link is one finding, at the shard’s entry', async () => {
    const folder = remove(saved(llama()), SECOND);
    symlinkSync('../blobs/abc', join(folder, SECOND));
    const found = await findings(folder);
    const message = expect.stringContaining('dangling symlink (to ../blobs/abc)');
    expect(found).toMatchObject([
      { rule: 'missing-shard', severity: 'error', subject: 'dangling', file: INDEX, message },
    ]);
    const [{ line, column, endColumn }] = found;
    expect(
      read(folder, INDEX)
        .split('\n')
        [line - 1].slice(column - 1, endColumn - 1),
    ).toBe(`"${SECOND}"`);
  });

  testCheck(noWeightsCheck, {
    from: filesOf(SINGLE),
    invalid: [
      { change: [edit.remove('model.safetensors')], subjects: ['shards'], severity: 'warning' },
      {
        name: 'no weights where they are required',
        change: [edit.remove('model.safetensors')],
        require: 'weights',
        subjects: ['shards'],
      },
    ],
  });
});

describe('invalid-shard', () => {
  const resized = (name, by) => edit.write(name, { ...from[name], size: from[name].size + by });
  testCheck(damagedShardsCheck, {
    from,
    invalid: [
      {
        name: 'a cut',
        change: [resized(SECOND, -5)],
        subjects: [SECOND],
        message: new RegExp(`^${SECOND} is cut short by 5 bytes$`),
      },
      {
        name: 'trailing bytes',
        change: [resized(SECOND, 2)],
        subjects: [SECOND],
        message: new RegExp(`^${SECOND} has 2 trailing bytes after its last tensor$`),
      },
      {
        change: [edit.write(SECOND, '<html><body>404</body></html>')],
        subjects: [SECOND],
        message: new RegExp(`^${SECOND} is an HTML page, not weights$`),
      },
      {
        name: 'the same damage in every shard',
        change: SHARDS.map((name, i) => resized(name, i + 1)),
        subjects: [FIRST],
      },
    ],
  });

  const onnx = { from: filesOf({ metadata: { format: 'onnx' } }), subjects: ['format'] };
  testCheck(formatMetadataCheck, {
    from: filesOf({ metadata: { format: 'flax' } }),
    valid: [{ name: 'what MLX writes', from: filesOf({ metadata: { format: 'mlx' } }), others: undefined }],
    invalid: [
      { ...onnx, name: 'another format', severity: 'warning', message: 'so transformers 4.40 to 4.57 refuses' },
      { ...onnx, name: 'another format, for 5', target: 'transformers', severity: 'warning' },
      { ...onnx, name: 'another format, for 4', target: 'transformers@4.57', severity: 'error', fix: 'unsafe' },
      {
        name: 'no format',
        from: filesOf({ metadata: { author: 'x' } }),
        subjects: ['format'],
        target: 'transformers@4.57',
        fix: 'safe',
      },
    ],
  });
});

describe('index-mismatch', () => {
  const copyIn = (name) => ({
    name: `a second copy in ${name}`,
    change: [
      listing('inv_freq', name),
      edit.write(
        name,
        shardFile([
          ['inv_freq', ['F32', [1]]],
          [NORM, ['BF16', [64]]],
        ]),
      ),
    ],
    tensors: [NORM],
  });
  testCheck(tensorLocationsCheck, {
    from,
    invalid: [
      { change: [listing('extra', FIRST)], subjects: ['unstored'], tensors: ['extra'] },
      { change: [edit.unset(INDEX, ['weight_map', NORM])], subjects: ['unlisted'], tensors: [NORM] },
      { change: [listing(NORM, FIRST)], subjects: ['misplaced'], severity: 'warning', tensors: [NORM] },
      // The last name wins.
      { ...copyIn('a.safetensors'), subjects: ['repeated'], severity: 'warning' },
      { ...copyIn('z.safetensors'), subjects: ['shadowed'] },
    ],
  });

  test('an unlisted tensor harms only the releases that go by the index', async () => {
    const cwd = editJson(saved(llama()), INDEX, ({ weight_map }) => delete weight_map[NORM]);
    const [{ targets }] = (await lint({ cwd, target: ['transformers@4.57', 'transformers'] })).checkpoints;
    expect(targets.map(({ status }) => status)).toEqual(['fails', 'loads']);
  });

  test('a shard that the index forgot is one finding', async () => {
    const folder = editJson(saved(llama()), INDEX, ({ weight_map }) => {
      for (const [name, file] of Object.entries(weight_map)) if (file === SECOND) delete weight_map[name];
    });
    expect(await findings(folder)).toMatchObject([{ rule: 'index-mismatch', file: SECOND, fixable: true }]);
  });

  testCheck(copiedShardsCheck, {
    from,
    invalid: [
      {
        name: 'two pointers to one object',
        from: { ...pointers, [SECOND]: pointers[FIRST] },
        subjects: ['copies'],
        message: 'same object id',
      },
      { name: 'a copy of another shard', from: { ...from, [SECOND]: from[FIRST] }, subjects: ['copies'] },
    ],
  });
});

describe('the folder', () => {
  test('a single file beside a config is checked', async () => {
    expect(await verdicts(saved(llama(), SINGLE))).toEqual([]);
    expect(await findings(saved(without(llama(), 'lm_head'), SINGLE))).toMatchObject([{ rule: 'missing-component' }]);
  });

  test('a numbered shard in a subfolder is no checkpoint of its own', async () => {
    const nameOf = (number, total) => (number === 2 ? 'sub/' : '') + shardName(number, total);
    expect(await verdicts(saved(llama(), { nameOf }))).toEqual([]);
  });

  test('an index of the single file, as mlx-lm writes it, is sound', async () => {
    expect(await verdicts(saved(llama(), { ...SINGLE, index: INDEX }))).toEqual([]);
  });

  test.each([
    'mtp.safetensors',
    'adapter_model.safetensors',
    'consolidated.safetensors',
    'pytorch_model.bin',
    'model.fp16.safetensors',
  ])('%s beside a checkpoint is fine', async (name) => {
    expect(await verdicts(writeCheckpoint(saved(llama()), llama(), { ...SINGLE, nameOf: () => name }))).toEqual([]);
  });
});
