import { expect, test } from '@jest/globals';
import { llama, pointerText } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { editText, read, remove, saved, write } from '../support/files.js';
import { findings, verdicts } from '../support/run.js';

const CONFIG = 'config.json';
const withText = (edit, model = llama()) => editText(saved(model), CONFIG, edit);

test.each([
  ['a byte-order mark', (text) => `\ufeff${text}`, ['error invalid-config']],
  ['a trailing comma', (text) => text.replace(/\n}/, ',$&'), ['error invalid-config']],
  ['Python’s True', (text) => text.replace('false', 'False'), ['error invalid-config']],
  ['a list', () => '[]', ['error invalid-config']],
  ['-NaN', (text) => text.replace('{', '{"a": -NaN,'), ['error invalid-config']],
  ['no model_type', (text) => text.replace(/.*model_type.*/, ''), ['warning invalid-config']],
  ['a quoted size', (text) => text.replace('96', '"96"'), ['error invalid-config']],
  ['a duplicate key', (text) => text.replace('{', '{"vocab_size": 1,'), ['warning invalid-config']],
  ['Infinity and NaN', (text) => text.replace('{', '{"limit": [0.0, Infinity, -Infinity, NaN], "note": "NaN",'), []],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n'), []],
])('%s', async (_, edit, expected) => {
  expect(await verdicts(withText(edit))).toEqual(expected);
});

test('positions stay true after a bare Infinity', async () => {
  const folder = withText((text) => text.replace('"vocab_size": 96', '"a": [NaN, Infinity], "vocab_size": 100'));
  const [{ file, line, column }] = await findings(folder);
  expect(
    read(folder, file)
      .split('\n')
      [line - 1].slice(column - 1),
  ).toMatch(/^"vocab_size"/);
});

test('no config is a warning beside weights, and a skip where only the index is required', async () => {
  const cwd = remove(saved(llama()), CONFIG);
  expect(await verdicts(cwd)).toEqual(['warning invalid-config']);
  const [{ findings: found, skipped }] = (await lint({ cwd, require: 'index' })).checkpoints;
  expect(found).toEqual([]);
  expect(skipped).toContainEqual({
    rule: 'missing-component',
    reason: expect.stringContaining('there is no config.json'),
  });
});

test('a config that is a pointer is a skip, unless weights are required', async () => {
  const folder = write(saved(llama()), CONFIG, pointerText('a'.repeat(64), 700));
  expect(await verdicts(folder)).toEqual([]);
  expect(await verdicts(folder, { require: 'weights' })).toEqual(['error invalid-config']);
});

test('a size of Infinity is quoted as it is written', async () => {
  const folder = editText(saved(llama()), 'config.json', (text) => text.replace(/(?<="hidden_size": )64/, 'Infinity'));
  expect(await findings(folder)).toMatchObject([{ message: expect.stringContaining('hidden_size is Infinity') }]);
});
