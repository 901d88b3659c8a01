// What an installation can lose: the catalogue's files, the template parser and the threads of --deep.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { chatModel } from './chat.js';
import { write } from './files.js';
import { edited, filled } from './values.js';

/** By folder: the one finding of each, which nothing else can make. */
export const FAULTS = {
  catalogue: { rule: 'inconsistent-layers', message: expect.stringContaining('attention_bias') },
  template: { rule: 'invalid-chat-template', message: expect.stringContaining('there is no filter from_json') },
  values: { rule: 'non-finite-values', message: expect.stringContaining('holds 1 NaN value') },
};

/** Writes three chat models that each have one fault, and `whole`, which has none. */
export async function writeAbilities(root) {
  const folders = {
    catalogue: await filled(chatModel({ attention_bias: true })),
    template: write(await filled(chatModel()), 'chat_template.jinja', '{{ messages | from_json }}<|im_end|>'),
    values: await edited(await filled(chatModel()), { lm_head: (bytes) => bytes.fill(0xff, 0, 2) }),
    whole: await filled(chatModel()),
  };
  for (const [name, folder] of Object.entries(folders)) cpSync(folder, join(root, name), { recursive: true });
  return root;
}

/** `report` is of a run with --deep over those folders. */
export function expectAbilities({ checkpoints }) {
  const found = checkpoints.map(({ path, findings, skipped }) => [path.split('/').at(-2), { findings, skipped }]);
  const faulty = Object.entries(FAULTS).map(([name, fault]) => [name, { findings: [{ severity: 'error', ...fault }] }]);
  expect(found).toMatchObject([...faulty, ['whole', { findings: [], skipped: [] }]]);
}
