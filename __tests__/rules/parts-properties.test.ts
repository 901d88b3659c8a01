import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { diff } from '../../src/commands/diff.js';
import { lint } from '../../src/index.js';
import { read, scratch, write } from '../support/files.js';
import { embedder, pipeline, writeAdapter } from '../support/parts.js';

const TEXT = fc.constantFrom('', '.', '..', '../x', '/', 'a\0', '__proto__', 'constructor', '(', 'a.b', 'diffusers');
const VALUE = fc.oneof(
  TEXT,
  fc.array(fc.oneof(TEXT, fc.constant(null))),
  fc.dictionary(TEXT, TEXT),
  fc.jsonValue({ maxDepth: 2 }),
);

const FILES = [
  [
    'adapter_config.json',
    () => writeAdapter(scratch()),
    'peft_type r rank_pattern target_modules exclude_modules layers_to_transform layers_pattern modules_to_save target_parameters base_model_name_or_path task_type',
  ],
  ['model_index.json', pipeline, '_class_name _diffusers_version unet tokenizer scheduler other'],
  ['modules.json', embedder, 'path type name'],
  ['1_Pooling/config.json', embedder, 'pooling_mode word_embedding_dimension'],
  ['config.json', embedder, 'auto_map'],
];

test.each(FILES)(
  'any value in a field of %s gives a report and a diff',
  async (name, make, fields) => {
    const cwd = make();
    const original = read(cwd, name);
    const property = fc.asyncProperty(fc.constantFrom(...fields.split(' ')), VALUE, async (field, value) => {
      const content = JSON.parse(original);
      Object.assign(Array.isArray(content) ? content[1] : content, { [field]: value });
      write(cwd, name, content);
      const { checkpoints } = await lint({ cwd });
      for (const { message } of checkpoints.flatMap(({ findings }) => findings))
        expect(message).not.toMatch(/undefined|NaN|\[object/);
      expect((await diff('.', '.', { cwd })).changes).toEqual([]);
    });
    await fc.assert(property, { seed: 12, numRuns: 12 });
  },
  500000,
);
