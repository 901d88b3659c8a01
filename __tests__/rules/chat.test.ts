import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { CHAT_TEMPLATE, chatFiles } from '../../scripts/tokenizers.js';
import { lint } from '../../src/index.js';
import { generationFile } from '../../src/rules/chat/generation-file.js';
import { generationValues } from '../../src/rules/chat/generation-values.js';
import { stopIds } from '../../src/rules/chat/stop-ids.js';
import { templateNames } from '../../src/rules/chat/template-names.js';
import { templateSyntax } from '../../src/rules/chat/template-syntax.js';
import { turnEndToken } from '../../src/rules/chat/turn-end-token.js';
import { chatModel, POINTER } from '../support/chat.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import { write } from '../support/files.js';
import { findings } from '../support/run.js';

const [TEMPLATE, SETTINGS, GENERATION] = ['chat_template.jinja', 'tokenizer_config.json', 'generation_config.json'];
const model = llama({ num_hidden_layers: 1, vocab_size: 6, eos_token_id: 5 });
const from = { ...checkpointFiles(model, { shards: 1 }), ...chatFiles() };

const inFile = (text) => [edit.write(TEMPLATE, text)];
const eachTurn = (text) => inFile(`{% for m in messages %}${text}{% endfor %}`);
const inSettings = (value) => [edit.remove(TEMPLATE), edit.set(SETTINGS, 'chat_template', value)];
const set = (key, value) => edit.set(GENERATION, key, value);
const literal = (fields) => [edit.write(GENERATION, `{"eos_token_id": 5, "do_sample": true, ${fields}}`)];
const staleId = (id) => edit.set('config.json', 'eos_token_id', id);
const ownCode = edit.set('config.json', 'auto_map', { AutoModel: 'a/b--c.Mine' });
const error = (subject, message, change, more) => ({ name: message, subjects: [subject], message, change, ...more });
const warning = (subject, message, change) => error(subject, message, change, { severity: 'warning' });

testCheck(templateSyntax, {
  from,
  valid: [
    { change: [edit.remove(TEMPLATE)] },
    { name: 'CRLF', change: inFile(CHAT_TEMPLATE.replaceAll('\n', '\r\n')) },
    {
      name: 'a broken one that the file overrules',
      change: [edit.set(SETTINGS, 'chat_template', '{% if')],
      others: ['warning invalid-chat-template'],
    },
    { name: 'a pointer', change: inFile(POINTER), skipped: `the chat template: ${TEMPLATE} is an LFS pointer` },
  ],
  invalid: [
    error(TEMPLATE, 'is empty', inFile('\n')),
    error(TEMPLATE, 'is saved as UTF-16', inFile(Buffer.from(`\ufeff${CHAT_TEMPLATE}`, 'utf16le'))),
    error(TEMPLATE, 'is not UTF-8', inFile(Buffer.from('café', 'latin1'))),
    error(TEMPLATE, 'past the limit of 1.0 MB', inFile('a'.repeat(1_000_001))),
    error(TEMPLATE, 'Git LFS', inFile(POINTER), { require: 'weights' }),
    error(`${SETTINGS} default`, 'longer than the limit of 1.0 MB', inSettings('a'.repeat(1_000_001))),
    error(`${SETTINGS} default`, `${SETTINGS} (line 2), {% if %} is never closed`, inSettings('a\n{% if a %}')),
    error(`${SETTINGS} default`, 'is not a text', inSettings([{ template: 'a' }, { template: 'b' }])),
    warning(TEMPLATE, 'byte-order mark', inFile(`\ufeff${CHAT_TEMPLATE}`)),
    warning('additional_chat_templates/tools.jinja', 'tools.jinja', [
      edit.write('additional_chat_templates/tools.jinja', '{{'),
    ]),
  ],
});

testCheck(templateNames, {
  from,
  valid: [{ name: 'a list with a default', change: inSettings([{ name: 'default', template: CHAT_TEMPLATE }]) }],
  invalid: [warning('default', 'none named "default"', inSettings([{ name: 'rag', template: CHAT_TEMPLATE }]))],
});

testCheck(turnEndToken, {
  from,
  valid: [{ name: 'plain-text roles', change: eachTurn('<|user|>{{ m.content + eos_token }}<|end|>') }],
  invalid: [warning('markers', '"<|eot_id|>", which is no token', eachTurn('{{ m.content }}<|eot_id|>'))],
});

test('an error in a template has its line and column', async () => {
  const folder = write(chatModel(), TEMPLATE, 'a\n  {% do a %}');
  expect(await findings(folder)).toMatchObject([{ file: TEMPLATE, line: 2, column: 3 }]);
});

test.each([
  ['a broken default template', TEMPLATE, '{{', 'fails'],
  ['a broken named template', 'additional_chat_templates/tools.jinja', '{{', 'loads'],
  ["a base model's stop id", GENERATION, { eos_token_id: 3 }, 'loads'],
])('the verdict for %s', async (_, name, content, status) => {
  const { checkpoints } = await lint({ cwd: write(chatModel(), name, content) });
  expect(checkpoints[0].targets).toMatchObject([{ status }]);
});

testCheck(generationFile, {
  from,
  valid: [{ change: [edit.remove(GENERATION)] }],
  invalid: [
    error(`${GENERATION} syntax`, 'does not stop generation', [staleId(3), edit.write(GENERATION, '{')]),
    warning(`${GENERATION} syntax`, 'takes config.json in its place', [edit.write(GENERATION, '{')]),
  ],
});

testCheck(generationValues, {
  from,
  valid: [
    {
      name: 'sampling settings without do_sample',
      change: [set('temperature', 0), set('top_k', -1), set('unknown', 1)],
    },
    { name: 'floats and ones', change: literal('"temperature": 2.0, "repetition_penalty": 1, "top_k": 0') },
  ],
  invalid: [
    error('temperature', 'temperature is 0.0 with do_sample', literal('"temperature": 0.0')),
    error('temperature', 'temperature is 2 with do_sample', literal('"temperature": 2')),
    error('top_k', 'top_k is -1', literal('"top_k": -1')),
    warning('top_k', 'top_k is -2', [ownCode, ...literal('"top_k": -2')]),
    error('eos_token_id', 'eos_token_id is "<|im_end|>"', [set('eos_token_id', '<|im_end|>')]),
    error('cache_implementation', 'cache_implementation is "flash"', [set('cache_implementation', 'flash')]),
    error('num_return_sequences', 'num_return_sequences is 2', [set('num_return_sequences', 2)]),
  ],
});

testCheck(stopIds, {
  from,
  valid: [
    { change: [set('eos_token_id', [3, 5])] },
    { name: 'no stop id for its own code', change: [ownCode, edit.write(GENERATION, {})] },
    { name: 'a stale id in config.json', change: [staleId(50256)] },
    {
      name: 'an id beyond the rows with no tokenizer',
      change: [set('eos_token_id', 9), ...['tokenizer.json', TEMPLATE, SETTINGS].map(edit.remove)],
      others: ['warning missing-preprocessor'],
    },
  ],
  invalid: [
    error('end', 'the model has 6 tokens', [set('eos_token_id', 6)]),
    error('end', 'has no stop id', [edit.write(GENERATION, {})]),
    warning('end', 'ends a turn with 5 ("<|im_end|>"), but generation stops only at 3', [set('eos_token_id', 3)]),
    warning('end', 'the tokenizer ends a text with 5', [set('eos_token_id', 3), edit.remove(TEMPLATE)]),
  ],
});
