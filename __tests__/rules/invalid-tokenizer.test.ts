import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { chatModel, POINTER, said, sentencePiece, withFields } from '../support/chat.js';
import { editJson, editText, remove, saved, write } from '../support/files.js';
import { findings, verdicts } from '../support/run.js';

const [JSON_FILE, SETTINGS] = ['tokenizer.json', 'tokenizer_config.json'];
const edited = (edit) => editJson(chatModel(), JSON_FILE, edit);
const set = (fields, folder = chatModel()) => withFields(folder, SETTINGS, fields);

function bytePairs(merges = '#version: 0.2\na b\n') {
  const folder = remove(set({ tokenizer_class: 'Qwen2Tokenizer' }), JSON_FILE);
  return write(write(folder, 'vocab.json', { a: 0, b: 1, ab: 2 }), 'merges.txt', merges);
}

function pieces(bytes) {
  const folder = remove(chatModel({ eos_token_id: 2 }), JSON_FILE, 'chat_template.jinja', 'generation_config.json');
  return write(write(folder, SETTINGS, { tokenizer_class: 'LlamaTokenizer' }), 'tokenizer.model', bytes);
}

const withGap = () =>
  editJson(
    edited((file) => file.added_tokens.shift()),
    SETTINGS,
    (settings) => {
      delete settings.added_tokens_decoder[3];
      delete settings.pad_token;
    },
  );

test.each([
  ['as saved', () => chatModel()],
  ['spare rows', () => chatModel({ vocab_size: 64 })],
  ['an unused token beyond the rows', () => chatModel({}, { spare: ['<|spare|>'] })],
  ['merges as strings', () => chatModel({}, { merges: ['a b'] })],
  [
    'damage in files that lose',
    () => write(write(chatModel(), 'special_tokens_map.json', '{'), 'tokenizer.model', 'x'),
  ],
  ['vocab.json and merges.txt with CRLF', () => bytePairs('#version: 0.2\r\na b\r\n')],
  ['a SentencePiece model', () => pieces(sentencePiece(['<unk>', '<s>', '</s>', '▁a']))],
  ['tiktoken ranks', () => pieces('IQ== 0\nIg== 1\n')],
  ['a class with no vocabulary', () => saved(llama())],
  [
    'a class of its own',
    () => remove(set({ tokenizer_class: 'Mine', auto_map: { AutoTokenizer: ['a/b--c.Mine', null] } }), JSON_FILE),
  ],
])('%s is clean', async (_, make) => {
  expect(await said(make())).toEqual([]);
});

test.each([
  ['error', 'tokenizer.json is missing', () => remove(chatModel(), JSON_FILE)],
  ['error', 'neither tokenizer.json nor merges.txt', () => remove(bytePairs(), 'merges.txt')],
  ['error', 'tokenizer.json is cut short', () => editText(chatModel(), JSON_FILE, (text) => text.slice(0, 99))],
  ['error', 'starts with a byte-order mark', () => editText(chatModel(), SETTINGS, (text) => `\ufeff${text}`)],
  ['error', 'has no "model"', () => write(chatModel(), JSON_FILE, {})],
  ['error', '"ba" is not in the vocabulary', () => chatModel({}, { merges: [['b', 'a']] })],
  ['error', 'has 3 parts, not 2', () => chatModel({}, { merges: ['a b a'] })],
  ['error', 'no valid lstrip', () => edited((file) => delete file.added_tokens[0].lstrip)],
  ['error', 'merges.txt is empty', () => bytePairs('')],
  ['error', 'bare carriage return', () => bytePairs('#version: 0.2\ra b\r')],
  ['error', 'merges.txt has a blank line', () => bytePairs('a b\n\n')],
  ['error', 'merges.txt is saved as UTF-16', () => bytePairs(Buffer.from('\ufeffa b\n', 'utf16le'))],
  ['error', 'tokenizer.model is cut short', () => pieces(sentencePiece(['a', 'b']).subarray(0, 15))],
  ['error', 'the vocabulary has 7 tokens', () => pieces(sentencePiece(['<unk>', '<s>', '</s>', ...'abcd']))],
  ['error', 'padding_side is "Left"', () => set({ padding_side: 'Left' })],
  ['error', 'eos_token is 5', () => set({ eos_token: 5 })],
  ['error', '"<|im_end|>" (id 5) has no row', () => chatModel({ vocab_size: 5 })],
  ['error', 'the id 4 (and 1 more token), but it gets 3', withGap],
  ['error', 'add its token "<unk>"', () => set({ tokenizer_class: 'LlamaTokenizerFast' })],
  [
    'warning',
    'splits text wrongly',
    () => set({ tokenizer_class: 'LlamaTokenizer', unk_token: null, bos_token: null }),
  ],
  ['warning', 'pad_token "[PAD]" (id 6) has no row', () => set({ pad_token: '[PAD]' })],
  ['warning', 'no class "constructor"', () => set({ tokenizer_class: 'constructor' })],
  ['warning', 'no tokenizer_config.json', () => remove(chatModel(), SETTINGS)],
  ['warning', 'but tokenizer.json gives it 4', () => set({ added_tokens_decoder: { 3: { content: '<|im_start|>' } } })],
  [
    'error',
    'and the stop ids have 4',
    () =>
      write(withFields(bytePairs(), 'generation_config.json', { eos_token_id: 4 }), 'added_tokens.json', {
        '<|im_end|>': 4,
      }),
  ],
])('one %s: %s', async (severity, text, make) => {
  const found = await said(make());
  expect(found).toEqual([expect.stringContaining(text)]);
  expect(found[0]).toMatch(`${severity} invalid-tokenizer`);
});

test('a tokenizer.json of a home-made format is no error where no class is known', async () => {
  const folder = write(saved({ tensors: llama().tensors }), JSON_FILE, { a: 0 });
  expect(await verdicts(folder)).toContain('warning invalid-tokenizer');
});

test('a finding stands at the line to edit', async () => {
  expect(await findings(bytePairs('#version: 0.2\na b\nb b\n'))).toMatchObject([{ file: 'merges.txt', line: 3 }]);
});

test('behind pointers the config gives the rows', async () => {
  const folder = write(chatModel({ vocab_size: 5 }), JSON_FILE, POINTER);
  remove(folder, 'model-00001-of-00001.safetensors');
  expect(await said(folder, { require: 'index' })).toEqual([expect.stringContaining('5 rows (vocab_size)')]);
});

test('a pointer is a stated skip, and an error where weights are required', async () => {
  const cwd = write(chatModel(), JSON_FILE, POINTER);
  const [{ findings: none, skipped }] = (await lint({ cwd })).checkpoints;
  expect(none).toEqual([]);
  expect(skipped).toContainEqual({ rule: 'invalid-tokenizer', reason: expect.stringContaining('is an LFS pointer') });
  expect(await verdicts(cwd, { require: 'weights' })).toEqual(['error invalid-tokenizer']);
});

test('a vocabulary past the limit is refused unread', async () => {
  const folder = chatModel();
  truncateSync(join(folder, JSON_FILE), 100_000_001);
  expect(await said(folder)).toEqual([expect.stringContaining('past the limit of 100.0 MB')]);
});
