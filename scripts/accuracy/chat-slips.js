// What people do to a chat model's folder. Each has the advice that it should get, and how a reader would follow that.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const TOKENIZER = 'tokenizer.json';
const SETTINGS = 'tokenizer_config.json';
const TEMPLATE = 'chat_template.jinja';
const GENERATION = 'generation_config.json';

const text =
  (name, edit) =>
  ({ folder }) =>
    writeFileSync(join(folder, name), edit(readFileSync(join(folder, name), 'utf8')));
const json =
  (name, edit) =>
  (model, ...found) =>
    text(name, (content) => {
      const value = JSON.parse(content);
      edit(value, ...found);
      return JSON.stringify(value, null, 2);
    })(model);
const set = (name, fields) => json(name, (value) => Object.assign(value, fields));
const lose =
  (name) =>
  ({ folder }) =>
    rmSync(join(folder, name));
const restore =
  (...names) =>
  ({ folder, sound }) => {
    for (const name of names) cpSync(join(sound, name), join(folder, name));
  };
const both = (first, second) => (model) => [first(model), second(model)];
const resize = (model, rows) => model.resize(rows);
const addStop = json(GENERATION, (value, id) => {
  value.eos_token_id = [value.eos_token_id ?? [], Number(id)].flat();
});

const savedAs = (name) => ({
  [`${name} with a byte-order mark`]: [
    text(name, (content) => `\ufeff${content}`),
    /without a byte-order mark/,
    restore(name),
  ],
  [`${name} as UTF-16`]: [
    text(name, (content) => Buffer.from(`\ufeff${content}`, 'utf16le')),
    /as UTF-8/,
    restore(name),
  ],
  [`${name} with CRLF`]: [text(name, (content) => content.replaceAll('\n', '\r\n'))],
  [`${name} as a pointer`]: [
    text(name, () => `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 900\n`),
    /git lfs pull/,
    restore(name),
  ],
});
const savedAsJson = (name) => ({
  ...savedAs(name),
  [`${name} cut`]: [text(name, (content) => content.slice(0, content.length / 2)), /restore/, restore(name)],
  [`${name} with a trailing comma`]: [
    text(name, (content) => content.replace(/\s*\}\s*$/, ',\n}')),
    /comma/,
    restore(name),
  ],
});

/** By name: the slip and, unless it is harmless, the advice and the mend. The mend gets what the pattern captured. */
// biome-ignore format: one row a slip
export const SLIPS = {
  ...savedAsJson(TOKENIZER),
  ...savedAsJson(SETTINGS),
  ...savedAsJson(GENERATION),
  ...savedAs(TEMPLATE),
  'no tokenizer.json': [lose(TOKENIZER), /restore tokenizer\.json/, restore(TOKENIZER)],
  'no resize after adding tokens': [(model) => model.resize(model.rows - 2), /resize_token_embeddings\((\d+)\)/, resize],
  'a pad token added late': [set(SETTINGS, { pad_token: '[PAD]' }), /resize_token_embeddings\((\d+)\)/, resize],
  'an unused token added late': [json(TOKENIZER, ({ added_tokens: added }) => added.push({ ...added[0], id: added.at(-1).id + 1, content: '<|spare|>' }))],
  'an added token deleted': [
    both(json(TOKENIZER, ({ added_tokens: added }) => added.shift()), json(SETTINGS, ({ added_tokens_decoder: byId = {} }) => delete byId[Object.keys(byId)[0]])),
    /restore any that was removed/,
    restore(TOKENIZER, SETTINGS),
  ],
  'a token deleted from the vocabulary': [json(TOKENIZER, ({ model }) => delete model.vocab[model.merges[0].join('')]), /restore tokenizer\.json/, restore(TOKENIZER)],
  'merges as strings': [json(TOKENIZER, ({ model }) => Object.assign(model, { merges: model.merges.map((pair) => pair.join(' ')) }))],
  'a class of another family': [set(SETTINGS, { tokenizer_class: 'LlamaTokenizerFast' }), /tokenizer_class to "(\w+)"/, json(SETTINGS, (value, name) => Object.assign(value, { tokenizer_class: name }))],
  'padding_side in capitals': [set(SETTINGS, { padding_side: 'Left' }), /write "left"/, set(SETTINGS, { padding_side: 'left' })],
  'eos_token as an id': [both(set(SETTINGS, { eos_token: 2 }), ({ folder }) => rmSync(join(folder, 'special_tokens_map.json'), { force: true })), /token's text/, set(SETTINGS, { eos_token: '<|im_end|>' })],
  'a lost endif': [text(TEMPLATE, (content) => content.replace('{%- endif %}', '')), /add (\{%.*%\})/, (model, tag) => text(TEMPLATE, (content) => content.trimEnd() + tag)(model)],
  'curly quotes': [text(TEMPLATE, (content) => content.replace("'role'", '‘role’')), /straight quotes/, restore(TEMPLATE)],
  'a template pasted from JSON': [text(TEMPLATE, (content) => JSON.stringify(content.replaceAll("'", '"')).slice(1, -1)), /copied from JSON/, text(TEMPLATE, (content) => JSON.parse(`"${content}"`))],
  'a filter of another engine': [text(TEMPLATE, (content) => content.replace("['content']", "['content'] | strip")), /a filter that Jinja2 has/, text(TEMPLATE, (content) => content.replace('strip', 'trim'))],
  'an emptied template': [text(TEMPLATE, () => ''), /restore the template/, restore(TEMPLATE)],
  "another model's template": [text(TEMPLATE, (content) => content.replaceAll('im_end', 'eot_id').replaceAll('im_start', 'start_header_id')), /template that the model was trained with/, restore(TEMPLATE)],
  'a broken template that the file overrules': [set(SETTINGS, { chat_template: '{% if' })],
  'no generation_config.json': [lose(GENERATION), /add (\d+) to eos_token_id in config\.json/, json('config.json', (value, id) => Object.assign(value, { eos_token_id: [value.eos_token_id, Number(id)] }))],
  "the base model's stop id": [json(GENERATION, (value) => Object.assign(value, { eos_token_id: value.eos_token_id - 3 })), /add (\d+) to eos_token_id in generation/, addStop],
  'no stop id': [json(GENERATION, (value) => delete value.eos_token_id), /add (\d+) to eos_token_id in generation/, addStop],
  "another model's stop id": [set(GENERATION, { eos_token_id: 128009 }), /to (\d+)$/, json(GENERATION, (value, id) => Object.assign(value, { eos_token_id: Number(id) }))],
  'temperature 0': [set(GENERATION, { do_sample: true, temperature: 0 }), /do_sample to false/, set(GENERATION, { do_sample: false })],
  'top_k -1': [set(GENERATION, { do_sample: true, temperature: 0.01, top_k: -1 }), /top_k to 0/, set(GENERATION, { top_k: 0 })],
  'a whole repetition_penalty': [set(GENERATION, { repetition_penalty: 2 }), /repetition_penalty to 2\.0/, set(GENERATION, { repetition_penalty: 1 })],
  'an unknown cache': [set(GENERATION, { cache_implementation: 'flash' }), /"dynamic"/, set(GENERATION, { cache_implementation: 'dynamic' })],
  'sampling settings without do_sample': [set(GENERATION, { temperature: 0, top_k: -1, some_server_flag: true })],
};
