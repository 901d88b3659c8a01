// Edited copies of a written folder: by a row of the table, or by following a finding's advice.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { hashOf } from '../../environments.js';

/** The advice that is an edit of the object that the finding points into, and that edit. */
const ADVICE = [
  [/^add (".*) beside it$/, (object, fields) => Object.assign(object, JSON.parse(`{${fields}}`))],
  [
    /^set it to (\w+) in (\w+) too$/,
    (object, value, name) => Object.assign(object[name], { tie_word_embeddings: value === 'true' }),
  ],
  [/^set tokenizer_class to "(\w+)"/, (object, name) => Object.assign(object, { tokenizer_class: name })],
  [
    /^rename the key to (\w+)/,
    (object, name) => Object.assign(object, { [name]: object.extra_special_tokens, extra_special_tokens: undefined }),
  ],
];

/** Parsing would turn 1.0 into 1, which transformers 5 refuses, so whole floats pass through as marked strings. */
function editJson(file, edit) {
  const value = JSON.parse(readFileSync(file, 'utf8').replace(/(?<=\s)(-?\d+\.0)(?=,?\n)/g, '"float:$1"'));
  edit(value);
  writeFileSync(file, JSON.stringify(value, null, 2).replace(/"float:(-?\d+\.0)"/g, '$1'));
}

/** `edits` are pairs of a file and a function; `key` is what tells this copy from others. */
function copyOf(root, folder, key, edits) {
  const name = `${folder.name}-${hashOf(key).slice(0, 6)}`;
  rmSync(join(root, name), { recursive: true, force: true });
  cpSync(join(root, folder.name), join(root, name), { recursive: true });
  for (const [file, edit] of edits) editJson(join(root, name, file), edit);
  return { ...folder, name, original: folder.original ?? folder };
}

export function withFields(root, folder, files) {
  const edits = Object.entries(files).map(([file, fields]) => [file, (value) => Object.assign(value, fields)]);
  return copyOf(root, folder, files, edits);
}

export const isEdit = ({ help }) => ADVICE.some(([pattern]) => pattern.test(help));

export function withAdvice(root, folder, findings) {
  const edits = findings.map(({ file, subject, help }) => {
    const [pattern, edit] = ADVICE.find(([advice]) => advice.test(help));
    const keys = subject.split('.').slice(0, -1);
    const parentIn = (value) => keys.reduce((object, key) => object[key], value);
    return [relative(folder.name, file), (value) => edit(parentIn(value), ...pattern.exec(help).slice(1))];
  });
  const key = findings.map(({ file, subject, help }) => [file, subject, help]);
  return copyOf(root, folder, key, edits);
}
