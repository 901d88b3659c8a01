import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { chatFiles } from '../../scripts/tokenizers.js';
import { addedIds } from '../../src/rules/tokenizer/added-ids.js';
import { tokenizerClass } from '../../src/rules/tokenizer/class.js';
import { tokenizerFiles } from '../../src/rules/tokenizer/files.js';
import { rebuiltTokenizer } from '../../src/rules/tokenizer/rebuilt.js';
import { tokenRows } from '../../src/rules/tokenizer/rows.js';
import { savedState } from '../../src/rules/tokenizer/saved-state.js';
import { chatModel, POINTER, said, sentencePiece, withFields } from '../support/chat.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import { write as writeFile } from '../support/files.js';
import { loraShapes, pipeline, sayings, writeAdapter } from '../support/parts.js';

const [JSON_FILE, SETTINGS] = ['tokenizer.json', 'tokenizer_config.json'];
const { remove, write } = edit;

const model = (fields = {}, tokenizer = {}) => ({
  ...checkpointFiles(llama({ num_hidden_layers: 1, vocab_size: 6, eos_token_id: 5, ...fields }), { shards: 1 }),
  ...chatFiles(tokenizer),
});
const from = model();
const set = (fields) => Object.entries(fields).map(([key, value]) => edit.set(SETTINGS, key, value));

const bytePairs = (merges = '#version: 0.2\na b\n') => [
  ...set({ tokenizer_class: 'Qwen2Tokenizer' }),
  remove(JSON_FILE),
  write('vocab.json', { a: 0, b: 1, ab: 2 }),
  write('merges.txt', merges),
];

const pieces = (bytes) => [
  edit.set('config.json', 'eos_token_id', 2),
  ...[JSON_FILE, 'chat_template.jinja', 'generation_config.json'].map(remove),
  write(SETTINGS, { tokenizer_class: 'LlamaTokenizer' }),
  write('tokenizer.model', bytes),
];

const error = (subject, message, change, more = {}) => ({
  name: message,
  subjects: [subject],
  message,
  change,
  ...more,
});
const warning = (subject, message, change, more = {}) =>
  error(subject, message, change, { severity: 'warning', ...more });

const inJson = (key, value) => edit.set(JSON_FILE, key, value);
const TEXT = { Sequence: { id: 'A', type_id: 0 } };
const TRUNCATION = { max_length: 8, strategy: 'LongestFirst', stride: 0 };
const PADDING = { direction: 'Right', pad_id: 3, pad_type_id: 0, pad_token: '<|endoftext|>' };

/** A post-processor that puts a token before each text, or after it. */
function framed(text, id, isAfter = false) {
  const single = [{ SpecialToken: { id: text, type_id: 0 } }, TEXT];
  return inJson('post_processor', {
    type: 'TemplateProcessing',
    single: isAfter ? single.toReversed() : single,
    pair: [TEXT],
    special_tokens: { [text]: { id: text, ids: [id], tokens: [text] } },
  });
}

testCheck(tokenizerFiles, {
  from,
  valid: [
    { name: 'merges as strings', from: model({}, { merges: ['a b'] }) },
    {
      name: 'damage in unopened files',
      change: [write('special_tokens_map.json', '{'), write('tokenizer.model', 'x')],
    },
    { name: 'vocab.json and merges.txt with CRLF', change: bytePairs('#version: 0.2\r\na b\r\n') },
    { name: 'a SentencePiece model', change: pieces(sentencePiece(['<unk>', '<s>', '</s>', '▁a'])) },
    { name: 'tiktoken ranks', change: pieces('IQ== 0\nIg== 1\n') },
    { name: 'a class with no vocabulary', from: checkpointFiles(llama()) },
    {
      name: 'a class of its own',
      change: [
        ...set({ tokenizer_class: 'Mine', auto_map: { AutoTokenizer: ['a/b--c.Mine', null] } }),
        remove(JSON_FILE),
      ],
    },
    { name: 'a step of an early file, with no type', change: [inJson('normalizer', { prepend: 'a' })] },
    { name: 'a dropout with a decimal point', change: [edit.replace(JSON_FILE, '"BPE"', '"BPE", "dropout": 0.0')] },
    { name: 'a token that looks like a float id', from: model({ vocab_size: 7 }, { spare: ['": 1.0,'] }) },
    { name: 'no limit on the length', change: set({ model_max_length: 1e30 }) },
    { name: 'a pointer', change: [write(JSON_FILE, POINTER)], skipped: 'is an LFS pointer' },
  ],
  invalid: [
    error('absent', 'tokenizer.json is missing', [remove(JSON_FILE)]),
    error('absent', 'neither tokenizer.json nor merges.txt', [...bytePairs(), remove('merges.txt')]),
    error('tokenizer.json syntax', 'tokenizer.json is cut short', [edit.replace(JSON_FILE, /(?<=^.{99}).*/s, '')]),
    error('tokenizer_config.json encoding', 'starts with a byte-order mark', [edit.replace(SETTINGS, /^/, '\ufeff')]),
    error(JSON_FILE, 'has no "model"', [write(JSON_FILE, {})]),
    error(JSON_FILE, '"ba" is not in the vocabulary', [], { from: model({}, { merges: [['b', 'a']] }) }),
    error(JSON_FILE, 'has 3 parts, not 2', [], { from: model({}, { merges: ['a b a'] }) }),
    error(JSON_FILE, 'no valid lstrip', [edit.unset(JSON_FILE, ['added_tokens', 0, 'lstrip'])]),
    error(JSON_FILE, 'which a loader cannot read', [write(JSON_FILE, POINTER)], { require: 'weights' }),
    error('merges.txt', 'merges.txt is empty', bytePairs('')),
    error('merges.txt', 'bare carriage return', bytePairs('#version: 0.2\ra b\r')),
    error('merges.txt', 'merges.txt has a blank line', bytePairs('a b\n\n')),
    error('merges.txt', 'merges.txt is saved as UTF-16', bytePairs(Buffer.from('\ufeffa b\n', 'utf16le'))),
    error('merges.txt', '"bb"', bytePairs('#version: 0.2\na b\nb b\n'), { file: 'merges.txt', line: 3 }),
    error('tokenizer.model', 'tokenizer.model is cut short', pieces(sentencePiece(['a', 'b']).subarray(0, 15))),
    error(JSON_FILE, 'the unknown key "comment"', [inJson('comment', 'x')]),
    error(JSON_FILE, 'has no truncation.stride', [inJson('truncation', { max_length: 8 })]),
    error(JSON_FILE, '"right" for padding.direction', [
      inJson('padding', { ...PADDING, strategy: 'BatchLongest', direction: 'right' }),
    ]),
    error(JSON_FILE, '"constructor" for decoder.type', [inJson('decoder', { type: 'constructor' })]),
    error(JSON_FILE, '1.5 for model.dropout', [inJson(['model', 'dropout'], 1.5)]),
    error(JSON_FILE, 'has no model.unk_token', [inJson(['model', 'type'], 'WordLevel')]),
    error(JSON_FILE, '2.0 for model.vocab.ab', [edit.replace(JSON_FILE, /"ab": ?2/, '"ab": 2.0')]),
    error(JSON_FILE, 'the id 4294967296', [inJson(['model', 'vocab', 'ab'], 2 ** 32)]),
    error(JSON_FILE, 'NaN for pre_tokenizer.x', [edit.replace(JSON_FILE, '"ByteLevel"', '"ByteLevel", "x": NaN')]),
    error(JSON_FILE, 'which its special_tokens lack', [
      framed('a', 0),
      inJson(['post_processor', 'special_tokens'], {}),
    ]),
    error('vocab.json', '1.0 for b', [...bytePairs(), write('vocab.json', '{"a": 0, "b": 1.0, "ab": 2}')]),
    error('add_special_tokens', 'is the name of a method', set({ add_special_tokens: false })),
    error(
      'additional_special_tokens',
      'additional_special_tokens.0 is',
      set({ additional_special_tokens: [{ content: 'a' }] }),
    ),
    warning('model_max_length', 'is 512.0, so a call with truncation', [
      edit.replace(SETTINGS, '{', '{"model_max_length": 512.0,'),
    ]),
    warning('unk_id', 'has no unk_id', [
      inJson('pre_tokenizer', null),
      inJson('model', { type: 'Unigram', vocab: ['a', 'b', 'ab'].map((token) => [token, -1]) }),
    ]),
    error('padding_side', 'padding_side is "Left"', set({ padding_side: 'Left' })),
    error('eos_token', 'eos_token is 5', set({ eos_token: 5 })),
    warning(JSON_FILE, 'so the tokenizer does not work', [write(JSON_FILE, { a: 0 })], {
      name: 'a home-made format where no class is known',
      from: checkpointFiles({ tensors: llama().tensors }),
      others: undefined,
    }),
  ],
});

const unheard = set({ tokenizer_class: 'constructor' });

testCheck(tokenizerClass, {
  from,
  invalid: [
    error('class', 'add its token "<unk>"', set({ tokenizer_class: 'GemmaTokenizerFast' })),
    error('class', '4.57 adds it', set({ tokenizer_class: 'LlamaTokenizerFast' }), { target: 'transformers@4.57' }),
    warning('class', '5.3 to 5.21 splits text wrongly', set({ tokenizer_class: 'LlamaTokenizerFast' })),
    warning(
      'class',
      'splits text wrongly',
      set({ tokenizer_class: 'LlamaTokenizer', unk_token: null, bos_token: null }),
    ),
    warning('class', 'no class "constructor"', unheard),
    warning('class', 'takes a generic class', unheard, { target: 'transformers@5.17' }),
    error('class', 'to 4.57 fails on it', unheard, { target: 'transformers@4' }),
    warning('class', 'no tokenizer_config.json', [remove(SETTINGS)]),
  ],
});

testCheck(addedIds, {
  from,
  invalid: [
    error('added ids', 'the id 4 (and 1 more token), but it gets 3', [
      edit.set(JSON_FILE, 'added_tokens', from[JSON_FILE].added_tokens.slice(1)),
      edit.unset(SETTINGS, ['added_tokens_decoder', '3']),
      edit.unset(SETTINGS, 'pad_token'),
    ]),
    warning(
      'added ids',
      'but tokenizer.json gives it 4',
      set({ added_tokens_decoder: { 3: { content: '<|im_start|>' } } }),
    ),
    error('overruled ids', 'and the stop ids have 4', [
      ...bytePairs(),
      edit.set('generation_config.json', 'eos_token_id', 4),
      write('added_tokens.json', { '<|im_end|>': 4 }),
    ]),
  ],
});

testCheck(tokenRows, {
  from,
  valid: [
    { name: 'spare rows', from: model({ vocab_size: 64 }) },
    { name: 'what Llama 2 and Code Llama ship beyond the rows', from: model({}, { spare: ['<pad>', '▁<PRE>'] }) },
    { name: 'rows in a second table', from: model({ additional_vocab_size: 1 }, { spare: ['<end_of_utterance>'] }) },
  ],
  invalid: [
    error('rows', 'the vocabulary has 7 tokens', pieces(sentencePiece(['<unk>', '<s>', '</s>', ...'abcd']))),
    error('rows chat_template', '"<|im_end|>" (id 5) has no row', [], { from: model({ vocab_size: 5 }) }),
    error(
      'rows chat_template',
      '5 rows (vocab_size)',
      [write(JSON_FILE, POINTER), remove('model-00001-of-00001.safetensors')],
      {
        from: model({ vocab_size: 5 }),
        require: 'index',
      },
    ),
    warning('rows added', 'the added "COVID" (id 7) has no row', [], {
      from: model({}, { spare: ['<pad>', 'COVID'] }),
    }),
    {
      ...error('rows post_processor', '"<|im_start|>" (id 128,000) has no row', [framed('<|im_start|>', 128000)]),
      fix: 'unsafe',
      fixed: { 'tokenizer.json': /"ids": \[\s*4\s*\]/ },
    },
    warning('rows pad_token', 'pad_token "[PAD]" (id 6) has no row', set({ pad_token: '[PAD]' })),
  ],
});

testCheck(savedState, {
  from,
  valid: [
    {
      name: 'truncation at the context length',
      change: [inJson('truncation', TRUNCATION), edit.set('config.json', 'max_position_embeddings', 8)],
    },
    { name: 'padding to the longest', change: [inJson('padding', { ...PADDING, strategy: 'BatchLongest' })] },
    { name: 'a token before the text', change: [framed('<|im_start|>', 4)] },
  ],
  invalid: [
    warning('saved lengths', 'cuts every text at 8 tokens', [inJson('truncation', TRUNCATION)]),
    warning('saved lengths', 'pads every text to 16 tokens', [
      inJson('padding', { ...PADDING, strategy: { Fixed: 16 } }),
    ]),
    warning('closed prompts', 'ends every text with "<|im_end|>"', [framed('<|im_end|>', 5, true)]),
  ],
});

testCheck(rebuiltTokenizer, {
  from,
  invalid: [warning('add_eos_token ignored', 'so no text gets it', set({ add_eos_token: true }))],
});

const withTokenizer = (folder, prefix, spare) => {
  for (const name of [JSON_FILE, SETTINGS]) writeFile(folder, prefix + name, chatFiles({ spare })[name]);
  return folder;
};

test('a token added to a pipeline needs a row of its text encoder', async () => {
  const made = (rows) => {
    const folder = withTokenizer(pipeline(), 'tokenizer/', ['<sks>']);
    return withFields(folder, 'text_encoder/config.json', { model_type: 'clip_text_model', vocab_size: rows });
  };
  expect(await sayings(made(7), ['invalid-tokenizer'])).toEqual([]);
  expect(await sayings(made(6), ['invalid-tokenizer'])).toEqual([
    expect.stringMatching(/^warning.*"<sks>" \(id 6\) has no row.*6 rows \(vocab_size of text_encoder\)/),
  ]);
});

test.each([
  ['its base', {}, {}, /^warning.*"COVID".*of the base model/],
  [
    'the embedding that it saves',
    {},
    { 'base_model.model.model.embed_tokens.weight': [6, 64] },
    /^warning.*the adapter’s model.embed_tokens/,
  ],
  ['a resized embedding', {}, { 'base_model.model.model.embed_tokens.base_layer.weight': [7, 64] }, null],
  ['trainable tokens', { trainable_token_indices: [6] }, {}, null],
])('a token added to an adapter, against %s', async (_, fields, shapes, wanted) => {
  const folder = chatModel();
  writeAdapter(join(folder, 'lora'), { base_model_name_or_path: '.', ...fields }, { ...loraShapes(4, [0]), ...shapes });
  const found = await sayings(withTokenizer(folder, 'lora/', ['COVID']), ['invalid-tokenizer']);
  expect(found).toEqual(wanted ? [expect.stringMatching(wanted)] : []);
});

test('a vocabulary past the limit is refused unread', async () => {
  const folder = chatModel();
  truncateSync(join(folder, JSON_FILE), 100_000_001);
  expect(await said(folder)).toEqual([expect.stringContaining('past the limit of 100.0 MB')]);
});
