import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, pointerText, shardName, without } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { editJson, editText, read, remove, saved, write } from '../support/files.js';
import { findings, verdicts } from '../support/run.js';

const withText = (edit) => editText(saved(llama()), INDEX, edit);
const withJson = (edit) => editJson(saved(llama()), INDEX, edit);
const NORM = 'model.norm.weight';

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
])('%s is named, with its position', async (_, edit, cause, line, column) => {
  expect(await findings(withText(edit))).toMatchObject([
    { rule: 'invalid-index', severity: 'error', file: INDEX, line, column, message: expect.stringContaining(cause) },
  ]);
});

test.each([
  ['no metadata', (index) => delete index.metadata, 'no metadata'],
  ['null metadata', (index) => Object.assign(index, { metadata: null }), 'no metadata'],
  ['an empty map', (index) => Object.assign(index, { weight_map: {} }), 'is empty'],
  ['a list for a map', (index) => Object.assign(index, { weight_map: [] }), 'no weight_map'],
  ['a null entry', (index) => Object.assign(index.weight_map, { extra: null }), 'not mapped to a file name'],
  ['a path upward', (index) => Object.assign(index.weight_map, { inv_freq: 'a/../../x.safetensors' }), 'leaves'],
  ['an absolute path', (index) => Object.assign(index.weight_map, { inv_freq: '/x.safetensors' }), 'absolute'],
  ['a backslash', (index) => Object.assign(index.weight_map, { inv_freq: 'a\\x.safetensors' }), 'backslash'],
  ['an endless name', (index) => Object.assign(index.weight_map, { ['x'.repeat(1025)]: 'a' }), 'past the limit'],
])('%s is one error', async (_, edit, cause) => {
  expect(await findings(withJson(edit))).toMatchObject([
    { rule: 'invalid-index', severity: 'error', message: expect.stringContaining(cause) },
  ]);
});

test('a duplicate key is a warning at the repeat, also when it is spelled with an escape', async () => {
  const folder = withText((text) => text.replace(/ {4}"lm_head.*\n/, (row) => row + row.replace('l', '\\u006c')));
  expect(await findings(folder)).toMatchObject([
    { severity: 'warning', line: 7, column: 5, tensors: ['lm_head.weight'] },
  ]);
});

test('a flat map is an error only where the loader needs weight_map', async () => {
  const folder = withText((text) => JSON.parse(text).weight_map);
  expect(await verdicts(folder)).toEqual(['error invalid-index']);
  expect(await verdicts(remove(write(folder, 'param_name_map.json', read(folder, INDEX)), INDEX))).toEqual([]);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['one line', (text) => JSON.stringify(JSON.parse(text))],
  ['./ before some shards', (text) => text.replace(': "model-', ': "./model-')],
  ['a colon in a value', (text) => text.replace('"total_size"', '"source": "hf://a/b", "total_size"')],
])('%s is sound', async (_, edit) => {
  expect(await verdicts(withText(edit))).toEqual([]);
});

test('the other checks go on after a slip, and after an index that cannot be read at all', async () => {
  const holed = without(llama(), 'model.layers.1.mlp.up_proj');
  for (const edit of [(text) => `\ufeff${text}`, () => '{"weight_map": ']) {
    expect(await verdicts(editText(saved(holed), INDEX, edit))).toEqual([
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

test('an entry with the other format’s extension is seen even without the shards', async () => {
  const folder = withJson((index) => Object.assign(index.weight_map, { [NORM]: 'pytorch_model-00003-of-00003.bin' }));
  remove(folder, ...[1, 2, 3].map((number) => shardName(number, 3)));
  expect(await verdicts(folder, { require: 'index' })).toEqual(['warning invalid-index']);
});
