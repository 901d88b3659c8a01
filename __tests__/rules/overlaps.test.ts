import { describe, expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { chatModel, withFields } from '../support/chat.js';
import { saved, scratch, write } from '../support/files.js';
import { factors, loraShapes, writeAdapter } from '../support/parts.js';
import { commit, findings, initRepository, verdicts } from '../support/run.js';

// Where two rules see one fault, the second speaks as soon as the first does not.

const SETTINGS = '.shard-lint.json';
const WHISPER = { architectures: ['WhisperForConditionalGeneration'], model_type: 'whisper' };
const adapter = (shapes, fields = {}) => writeAdapter(scratch(), fields, shapes);
const compiled = Object.fromEntries(Object.entries(loraShapes()).map(([name, shape]) => [`_orig_mod.${name}`, shape]));

// biome-ignore format: a table
describe.each([
  ['a speech recogniser with no processor', () => chatModel(WHISPER), 'invalid-processor', 'warning missing-preprocessor'],
  ['no tokenizer, beside an adapter', () => writeAdapter(saved(llama(), { tokenizer: false })), 'invalid-adapter', 'warning missing-preprocessor'],
  ['an adapter of empty tensors', () => adapter(factors('model.layers.0.self_attn.q_proj', 0)), 'shape-mismatch', 'error invalid-adapter'],
  ['an empty IA3', () => adapter({ 'base_model.model.q_proj.ia3_l': [0] }, { peft_type: 'IA3' }), 'shape-mismatch', 'error invalid-adapter'],
  ['an adapter of no tensors', () => adapter({}), 'shape-mismatch', 'error invalid-adapter'],
  ['an adapter saved from a compiled model', () => adapter(compiled), 'misnamed-tensors', 'error invalid-adapter'],
])('%s', (_, make, first, second) => {
  test(`is one finding, of ${first}`, async () => {
    const said = await verdicts(make());
    expect(said).toContainEqual(expect.stringContaining(first));
    expect(said).not.toContain(second);
  });

  test.each([
    ['off', { rules: { [first]: 'off' } }],
    ['ignored', { ignore: [{ rule: first, reason: 'known' }] }],
  ])('is still found with that rule %s', async (_, settings) => {
    expect(await verdicts(write(make(), SETTINGS, settings))).toContain(second);
  });
});

test('a broken generation config hides no error in the stop ids that take its place', async () => {
  const folder = write(chatModel({ eos_token_id: 99 }), 'generation_config.json', '{');
  expect(await verdicts(folder)).toEqual(['error invalid-generation-config']);
  write(folder, SETTINGS, { ignore: [{ path: 'generation_config.json', reason: 'known' }] });
  expect(await findings(folder)).toMatchObject([{ file: 'config.json', severity: 'error' }]);
});

test('a type that the target always lacked hides no new fault of the tokenizer', async () => {
  const folder = initRepository(chatModel({ model_type: 'glm4_moe_lite' }));
  const base = commit(folder);
  withFields(folder, 'tokenizer_config.json', { extra_special_tokens: ['<|im_start|>'] });
  const subjects = async (options) =>
    (await findings(folder, { target: 'transformers@4', ...options }))
      .filter(({ rule }) => rule === 'unsupported-by-target')
      .map(({ subject, new: isNew }) => [subject, isNew]);
  expect(await subjects({})).toEqual([['model_type', undefined]]);
  commit(folder);
  expect(await subjects({ base })).toContainEqual([expect.any(String), true]);
});
