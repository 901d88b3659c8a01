import { llama } from '../../scripts/checkpoints.js';
import { chatFiles } from '../../scripts/tokenizers.js';
import { cardMetadata } from '../../src/rules/card/metadata.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';

const CARD = 'README.md';
const withText = (text) => ({ name: JSON.stringify(text.slice(0, 60)), change: [edit.write(CARD, text)] });
const card = (yaml) => withText(`---\nlicense: mit\n${yaml}\n---\n# A model\n`);
const refusedBase = (yaml, message, line = 3) => ({ ...card(yaml), subjects: ['base_model'], message, line });

testCheck(cardMetadata, {
  from: { ...checkpointFiles(llama({ vocab_size: 6 })), ...chatFiles() },
  valid: [
    card('base_model: meta-llama/Llama-3.1-8B'),
    card('base_model: [gpt2, a/b_c]'),
    card('base_model: []'),
    card('base_model:'),
    card('tags:\n- base_model:adapter:/models/llama'),
    withText('# A model\n---\nbase_model: /a\n---\n'),
    withText('---\nbase_model: /never/closed\n'),
    { ...card('widget:\n- text: "two\nlines"'), skipped: 'not strict YAML' },
    { ...card(`a: ${'b'.repeat(100_000)}`), skipped: 'past the limit' },
  ],
  invalid: [
    refusedBase('base_model: /models/llama', '"/models/llama", which is a local path'),
    refusedBase('base_model: ./llama', 'a local path'),
    refusedBase('base_model: C:\\models\\llama', 'a local path'),
    refusedBase('base_model: out/run/final', 'no model id'),
    refusedBase('base_model: https://huggingface.co/a/b', 'no model id'),
    refusedBase("base_model: ''", 'no model id'),
    refusedBase('base_model:\n- a/b\n- ../c', '"../c"', 5),
    { ...withText('\r\n---\r\nbase_model: ~/a\r\n---'), subjects: ['base_model'], line: 3 },
    { ...card('datasets:\n- /data/train.jsonl'), subjects: ['datasets'] },
    { ...card('name: Llama: tuned'), subjects: ['syntax'], message: 'colon', line: 3 },
    { ...card('tags:\n\t- a'), subjects: ['syntax'], message: 'tab' },
    { ...withText('---\n- a\n---\n'), subjects: ['syntax'], message: 'not a mapping' },
    { name: 'Latin-1', change: [edit.write(CARD, Buffer.from('café', 'latin1'))], subjects: ['encoding'] },
  ],
});
