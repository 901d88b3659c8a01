import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { chatFiles } from '../../scripts/tokenizers.js';
import { lint } from '../../src/index.js';
import { shadowedTemplate } from '../../src/rules/chat/shadowed-template.js';
import { templateRendering } from '../../src/rules/chat/template-rendering.js';
import { chatModel } from '../support/chat.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import { write } from '../support/files.js';
import { findings } from '../support/run.js';

const [TEMPLATE, SETTINGS] = ['chat_template.jinja', 'tokenizer_config.json'];
const model = llama({ num_hidden_layers: 1, vocab_size: 6, eos_token_id: 5 });
const from = { ...checkpointFiles(model, { shards: 1 }), ...chatFiles() };

const SOUND = `{% for message in messages %}
{% if message.role == 'user' %}Q: {{ message.content | trim }}
{% elif message.role == 'assistant' %}A: {{ message['content'] + eos_token }}
{% endif %}
{% endfor %}
{% if add_generation_prompt %}A: {% endif %}`;

const inFile = (text) => [edit.write(TEMPLATE, text)];
const eachTurn = (text) => `{% for m in messages %}${text}{% endfor %}`;
const slipped = (word, slip) => SOUND.replace(word, slip);
const sound = (name, text, skipped) => ({ name, change: inFile(text), ...(skipped && { skipped }) });
const error = (kind, message, text, more = []) => ({
  name: message,
  subjects: [`${TEMPLATE} ${kind}`],
  message,
  change: [...inFile(text), ...more],
});
const warning = (...given) => ({ ...error(...given), severity: 'warning' });
const unrendered = (reason) => `what ${TEMPLATE} renders: ${reason}`;
const REFUSED = unrendered('it takes none of the chats that were tried');

testCheck(templateRendering, {
  from,
  valid: [
    sound('no system turn, parts or tools', SOUND),
    sound('only parts', eachTurn("{% for part in m.content if part.type == 'text' %}{{ part.text }}{% endfor %}")),
    sound('only with a system turn', `{{ raise_exception('No') if messages[0].role != 'system' }}${SOUND}`),
    sound('only with tools', `{% for tool in tools %}{% endfor %}${SOUND}`),
    sound('only with an answer', `{{ messages[-2].content }}{{ messages[-1].content }}`),
    sound('only the last turn', '{{ messages[-1].content }}'),
    sound('only one turn, on purpose', `{{ raise_exception('No') if messages[2] }}${SOUND}`),
    sound('a flag that is not needed', `${eachTurn('{{ m.content }}')}{% if add_generation_prompt %}{% endif %}`),
    sound('braces in its text', `Answer as {"a": {"b": {name}}}.${SOUND}`),
    sound('a variable that it asks for', `{{ raise_exception('No') if not language }}${SOUND}`, REFUSED),
    sound('roles of its own', "{{ messages | selectattr('role', 'eq', 'query') | join }}", REFUSED),
    sound(
      'two roles of its own, both needed',
      "{% for role in ['query', 'document'] %}{{ (messages | selectattr('role', 'eq', role) | first).content }}{% endfor %}",
      REFUSED,
    ),
    ...[
      "('{{' * 200000).format()",
      "('%%' * 200000) % 'a'",
      "('a ' * 200000) | title",
      "strftime_now('%%' * 200000)",
    ].map((costly) => sound(costly, `{{ ${costly} }}${SOUND}`, unrendered('it takes more than 100,000 steps'))),
    sound('a refusal of every chat', "{{ raise_exception('This is a base model') }}", REFUSED),
    sound(
      'what the renderer lacks',
      '{{ mesages | pprint }}',
      unrendered('it uses the filter pprint, which the renderer lacks'),
    ),
  ],
  invalid: [
    error('chat', 'mesage stands where message seems meant', slipped('message.content', 'mesage.content')),
    error('chat', 'msesage stands where message', slipped('message', 'msesage')),
    error('chat', 'cnotent stands where content', slipped('content', 'cnotent')),
    error('chat', 'uesr stands where user', slipped('user', 'uesr')),
    error('chat', 'tirm stands where trim', slipped('trim', 'tirm')),
    error('chat', 'conversations stands where messages', slipped('messages', 'conversations')),
    error('chat', 'messages stands where message ', slipped('message.content', 'messages.content')),
    error('chat', 'message stands where messages', `{{ message[0].role }}${SOUND}`),
    error('chat', 'message stands where m ', eachTurn('{{ message.content }}')),
    error('chat', "{prompt} is a field of Python's format", 'Q: {prompt}\nA: '),
    error('chat', 'chatml is a name and no template', 'chatml\n'),
    error('chat', 'there is no function len', `{{ len(messages) }}${SOUND}`),
    error('chat', 'the sandbox forbids .append()', eachTurn('{{ [].append(m) }}')),
    error('chat', 'bos_token is undefined', `{{ bos_token + 'a' }}${SOUND}`, [edit.set(SETTINGS, 'bos_token', null)]),
    error('source', 'every prompt has it in place of <|im_end|>', `{- eos_token -}}${SOUND}`),
    error('chat', 'rloe stands where role', eachTurn('{% set role = m.role %}{{ role + rloe + m.content }}')),
    warning('chat', 'there is no function to_phonemes', eachTurn('{{ to_phonemes(m.content) }}')),
    warning('chat', 'context stands where content', eachTurn('{% set content = m.content %}{{ context + content }}')),
    warning('chat', 'a dictionary has no "rule"', eachTurn('{{ m.rule + m.content }}')),
    warning('chat', 'passages stands where messages', '{% for p in passages %}{{ p.content }}{% endfor %}'),
    ...[
      'Transcribe the recording.',
      '<s><predict_bbox><output_markdown>',
      '{{ eos_token }}',
      '{{prompt}}',
      '{{ schema | tojson }}',
      '{% for d in documents %}{{ d.text }}{% endfor %}',
      "{% set text = text | default('') %}Say: {{ text }}",
    ].map((text) => ({ ...warning('chat', 'nothing reads messages', text), name: text })),
    warning('chat', 'User stands where user', slipped('user', 'User')),
    warning('chat', 'language is undefined', `{{ language + ': ' }}${SOUND}`),
    warning('chat', 'nothing reads messages', 'Q: {{ question }}'),
    warning('chat', "the user's words never reach the prompt", slipped('user', 'human')),
    warning(
      'turns',
      "assistanx stands where assistant seems meant, so a chat with several turns loses the assistant's turn",
      slipped('assistant', 'assistanx'),
    ),
    warning('turns', 'end is undefined, so a chat with several turns fails', slipped('eos_token', 'end')),
    warning('turns', "a chat with several turns loses the assistant's turn", '{{ messages[0].content }}'),
    warning('turns', 'so a chat with a tool call fails', `{{ tools.pop() if tools }}${SOUND}`),
    warning('turns', 'there is no filter from_json', `{% if extra %}{{ extra | from_json }}{% endif %}${SOUND}`),
    warning('generation prompt', 'add_generation_promt stands where', slipped('_prompt', '_promt')),
    warning(
      'generation prompt',
      'add_generation_prompt does nothing',
      `{% set add_generation_prompt = false %}${SOUND}`,
    ),
    warning('source', '{{ eos_token }} is taken as plain text', `{{ 'a {{ eos_token }}' }}${SOUND}`),
    warning('source', 'is taken as plain text', `{ % if tools %}${SOUND}`),
  ],
});

testCheck(shadowedTemplate, {
  from: { ...from, [TEMPLATE]: SOUND },
  valid: [
    { name: 'the same text', change: [edit.set(SETTINGS, 'chat_template', `${SOUND}\n`.replaceAll('\n', '\r\n'))] },
  ],
  invalid: [
    { change: [edit.set(SETTINGS, 'chat_template', slipped('Q:', 'U:'))], subjects: ['shadowed'], severity: 'warning' },
  ],
});

test('a slip has its line, its column and the word that was meant', async () => {
  const folder = write(chatModel(), TEMPLATE, slipped('content', 'contnet'));
  expect(await findings(folder)).toMatchObject([{ file: TEMPLATE, line: 2, column: 46, help: 'write content' }]);
});

test('an empty template in the settings is a warning, since it may stand for none', async () => {
  const cwd = write(chatModel(), SETTINGS, { ...chatFiles()[SETTINGS], chat_template: '' });
  rmSync(join(cwd, TEMPLATE));
  expect(await findings(cwd)).toMatchObject([{ severity: 'warning', message: expect.stringContaining('is empty') }]);
});

test.each([
  ['transformers@5.22', 'fails'],
  ['transformers@5.21', 'loads'],
])('an attribute of a namespace that starts with "_", in %s', async (target, status) => {
  const cwd = write(chatModel(), TEMPLATE, `{% set ns = namespace(_seen=false) %}${SOUND}`);
  expect((await lint({ cwd, target })).checkpoints[0].targets).toMatchObject([{ status }]);
});

test("an embedder's template and stop ids get no warning", async () => {
  const cwd = write(chatModel(), TEMPLATE, eachTurn('{{ m.content if loop.index < 3 }}<|eot_id|>'));
  write(cwd, 'generation_config.json', { eos_token_id: 3 });
  const ofChat = async () => (await findings(cwd)).filter(({ rule }) => /chat|generation/.test(rule));
  expect(await ofChat()).toHaveLength(2);
  write(cwd, 'modules.json', [{ idx: 0, name: '0', path: '', type: 'sentence_transformers.models.Transformer' }]);
  expect(await ofChat()).toEqual([]);
});
