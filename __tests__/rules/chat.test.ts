import { describe, expect, test } from '@jest/globals';
import { CHAT_TEMPLATE } from '../../scripts/tokenizers.js';
import { chatModel, POINTER, said, withFields } from '../support/chat.js';
import { remove, write } from '../support/files.js';
import { findings, verdicts } from '../support/run.js';

const [TEMPLATE, SETTINGS, GENERATION] = ['chat_template.jinja', 'tokenizer_config.json', 'generation_config.json'];

async function expectOne(folder, start, text) {
  const found = await said(folder);
  expect(found).toEqual([expect.stringContaining(text)]);
  expect(found[0]).toMatch(start);
}

describe('invalid-chat-template', () => {
  const inFile = (text) => write(chatModel(), TEMPLATE, text);
  const inSettings = (value) => withFields(remove(chatModel(), TEMPLATE), SETTINGS, { chat_template: value });

  test.each([
    ['none', () => remove(chatModel(), TEMPLATE)],
    ['CRLF', () => inFile(CHAT_TEMPLATE.replaceAll('\n', '\r\n'))],
    ['a broken one that the file overrules', () => withFields(chatModel(), SETTINGS, { chat_template: '{% if' })],
    ['a list with a default', () => inSettings([{ name: 'default', template: CHAT_TEMPLATE }])],
    ['plain-text roles that end in eos_token', () => inFile('<|user|>{{ messages[0].content + eos_token }}<|end|>')],
  ])('%s is clean', async (_, make) => {
    expect(await said(make())).toEqual([]);
  });

  test.each([
    ['error', 'is empty', () => inFile('\n')],
    ['error', 'is saved as UTF-16', () => inFile(Buffer.from(`\ufeff${CHAT_TEMPLATE}`, 'utf16le'))],
    ['error', 'is not UTF-8', () => inFile(Buffer.from('café', 'latin1'))],
    ['error', 'past the limit of 1.0 MB', () => inFile('a'.repeat(1_000_001))],
    ['error', 'longer than the limit of 1.0 MB', () => inSettings('a'.repeat(1_000_001))],
    ['error', 'tokenizer_config.json (line 2), {% if %} is never closed', () => inSettings('a\n{% if a %}')],
    ['error', 'is not a text', () => inSettings([{ template: 'a' }])],
    ['warning', 'byte-order mark', () => inFile(`\ufeff${CHAT_TEMPLATE}`)],
    ['warning', 'none named "default"', () => inSettings([{ name: 'rag', template: 'a' }])],
    ['warning', 'tools.jinja', () => write(chatModel(), 'additional_chat_templates/tools.jinja', '{{')],
    ['warning', '"<|eot_id|>", which is no token', () => inFile('{{ messages[0].content }}<|eot_id|>')],
  ])('%s: %s', (severity, text, make) => expectOne(make(), `${severity} invalid-chat-template`, text));

  test('a fault stands at its line and column', async () => {
    expect(await findings(inFile('a\n  {% do a %}'))).toMatchObject([{ file: TEMPLATE, line: 2, column: 3 }]);
  });

  test('a pointer is an error only where weights are required', async () => {
    expect(await verdicts(inFile(POINTER))).toEqual([]);
    expect(await verdicts(inFile(POINTER), { require: 'weights' })).toEqual(['error invalid-chat-template']);
  });
});

describe('invalid-generation-config', () => {
  const set = (fields) => withFields(chatModel(), GENERATION, fields);
  const literal = (fields) => write(chatModel(), GENERATION, `{"eos_token_id": 5, "do_sample": true, ${fields}}`);

  test.each([
    ['none', () => remove(chatModel(), GENERATION)],
    ['several stop ids', () => set({ eos_token_id: [3, 5] })],
    ['sampling settings without do_sample', () => set({ temperature: 0, top_k: -1, unknown: 1 })],
    ['floats and ones', () => literal('"temperature": 2.0, "repetition_penalty": 1, "top_k": 0')],
    ['no stop id for its own code', () => write(chatModel({ auto_map: { AutoModel: 'a/b--c.Mine' } }), GENERATION, {})],
    ['a stale id in config.json', () => chatModel({ eos_token_id: 50256 })],
    [
      'an id beyond the rows with no tokenizer',
      () => remove(set({ eos_token_id: 9 }), 'tokenizer.json', TEMPLATE, SETTINGS),
    ],
  ])('%s is clean', async (_, make) => {
    expect((await said(make())).filter((line) => !line.includes('missing-preprocessor'))).toEqual([]);
  });

  test.each([
    ['error', 'temperature is 0.0 with do_sample', () => literal('"temperature": 0.0')],
    ['error', 'temperature is 2 with do_sample', () => literal('"temperature": 2')],
    ['error', 'top_k is -1', () => literal('"top_k": -1')],
    ['error', 'eos_token_id is "<|im_end|>"', () => set({ eos_token_id: '<|im_end|>' })],
    ['error', 'cache_implementation is "flash"', () => set({ cache_implementation: 'flash' })],
    ['error', 'num_return_sequences is 2', () => set({ num_return_sequences: 2 })],
    ['error', 'the model has 6 tokens', () => set({ eos_token_id: 6 })],
    ['error', 'has no stop id', () => write(chatModel(), GENERATION, {})],
    ['error', 'does not stop generation', () => write(chatModel({ eos_token_id: 3 }), GENERATION, '{')],
    ['warning', 'takes config.json in its place', () => write(chatModel(), GENERATION, '{')],
    ['warning', 'ends a turn with 5 ("<|im_end|>"), but generation stops only at 3', () => set({ eos_token_id: 3 })],
    ['warning', 'the tokenizer ends a text with 5', () => remove(set({ eos_token_id: 3 }), TEMPLATE)],
  ])('%s: %s', (severity, text, make) => expectOne(make(), `${severity} invalid-generation-config`, text));
});
