import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { impactIn, joined } from '../../src/rules/older.js';
import { intersection } from '../../src/util/versions.js';
import { chatModel, withFields } from '../support/chat.js';
import { saved, write } from '../support/files.js';
import { cli, findings, verdicts } from '../support/run.js';

const target = 'transformers@4';
const SETTINGS = 'tokenizer_config.json';
const said = async (folder, options = { target }) =>
  (await findings(folder, options))
    .filter(({ rule }) => rule === 'unsupported-by-target')
    .map(({ message, help }) => `${message}; ${help}`);

const rope = (parameters, fields = {}) =>
  chatModel({ rope_parameters: { rope_type: 'default', rope_theta: 10_000, ...parameters }, ...fields });
const set = (fields) => withFields(chatModel(), SETTINGS, fields);
const LINEAR = { rope_type: 'linear', factor: 2.5 };

function fused() {
  const { config, tensors } = llama({ model_type: 'qwen2_moe' });
  return saved({ config, tensors: { ...tensors, 'model.layers.0.mlp.experts.gate_up_proj': ['BF16', [2, 4, 64]] } });
}

function tiedAtTheTop() {
  const { config, tensors } = llama();
  delete tensors['lm_head.weight'];
  const outer = { architectures: ['LlavaForConditionalGeneration'], model_type: 'llava', tie_word_embeddings: true };
  return saved({ config: { ...outer, text_config: config }, tensors });
}

test.each([
  ['what 4 saves', () => chatModel()],
  ['the default base', () => rope({})],
  ['the older fields beside', () => rope({ ...LINEAR, rope_theta: 9 }, { rope_theta: 9, rope_scaling: LINEAR })],
  ['a tower with a fixed encoding', () => chatModel({ vision_config: { model_type: 'a', rope_parameters: LINEAR } })],
  ['a model with its own code', () => chatModel({ model_type: 'mine', auto_map: { AutoModel: 'a/b--c.Mine' } })],
])('%s loads in both', async (_, make) => {
  expect(await said(make())).toEqual([]);
});

test.each([
  ['add "rope_theta": 500000 beside it', () => rope({ rope_theta: 500_000 })],
  ['add "rope_theta": 10000, "rope_scaling": {"type":"linear","factor":2.5}', () => rope(LINEAR)],
  [
    'takes rotary_pct as 0.25',
    () => rope({ partial_rotary_factor: 1 }, { model_type: 'gpt_neox_japanese', rotary_pct: 0.25 }),
  ],
  [
    'takes rope_local_base_freq as 10000',
    () =>
      chatModel({
        model_type: 'gemma3_text',
        rope_parameters: { full_attention: {}, sliding_attention: { rope_theta: 5 } },
      }),
  ],
  ['add "num_experts": 4', () => chatModel({ model_type: 'qwen3_moe', num_local_experts: 4 })],
  [
    'write "mamba" for "linear_attention"',
    () => chatModel({ model_type: 'granitemoehybrid', layer_types: ['linear_attention'] }),
  ],
  ['write a bare Infinity', () => chatModel({ time_step_limit: [0, { __float__: 'Infinity' }] })],
  ['no model type "qwen3_5"', () => chatModel({ model_type: 'qwen3_5' })],
  [
    'no model type "ministral3"',
    () => chatModel({ model_type: 'mistral3', text_config: { model_type: 'ministral3' } }),
  ],
  ['leaves the head random', tiedAtTheTop],
  ['model.layers.0.mlp.experts.gate_up_proj', fused],
  ['no class TokenizersBackend', () => set({ tokenizer_class: 'TokenizersBackend' })],
  ['rename the key to additional_special_tokens', () => set({ extra_special_tokens: ['<|im_start|>'] })],
  [
    'set add_bos_token to false',
    () => set({ tokenizer_class: 'CohereTokenizer', backend: 'tokenizers', bos_token: 'a' }),
  ],
  [
    'no class Gemma4Processor',
    () => write(chatModel(), 'processor_config.json', { processor_class: 'Gemma4Processor' }),
  ],
])('%s, and only under the target', async (text, make) => {
  const folder = make();
  expect(await said(folder)).toEqual([expect.stringContaining(text)]);
  expect(await said(folder, {})).toEqual([]);
});

test('a class is an error only before it came', async () => {
  const folder = set({ tokenizer_class: 'TokenizersBackend' });
  const under = (release) => verdicts(folder, { target: `transformers@${release}` });
  expect(await under('4.57')).toEqual(['error unsupported-by-target']);
  expect(await under('5.17')).toEqual([]);
});

test('a type that no release has fails in transformers 4, and hides what follows from it', async () => {
  const folder = rope({ rope_theta: 5 }, { model_type: 'unheard' });
  expect(await said(folder)).toEqual([
    expect.stringContaining('no model type "unheard", so transformers 4.40 to 4.57 cannot'),
  ]);
  expect(await said(folder, { target: 'transformers@5.1' })).not.toContainEqual(expect.stringContaining('rope'));
});

test('ranges of releases are cut to their common part, and joined where the effect is the same', () => {
  expect(intersection({ since: '4.9', before: '4.51' }, { since: '4.40' })).toEqual({ since: '4.40', before: '4.51' });
  expect(intersection({ before: '4.51' }, { since: '4.51' })).toBeUndefined();
  const [a, b, c] = [{ before: '4.45' }, { since: '4.45', before: '4.51' }, { since: '4.51', before: '5.0' }];
  expect(joined([impactIn(c, 'x'), impactIn(a, 'y'), impactIn(b, 'x')])).toEqual([
    impactIn(a, 'y'),
    impactIn({ since: '4.45', before: '5.0' }, 'x'),
  ]);
  expect(joined([impactIn(a, 'x'), impactIn(c, 'x')])).toHaveLength(2);
});

test('it is a flag and a setting, and no other value passes', async () => {
  const folder = set({ tokenizer_class: 'TokenizersBackend' });
  const statusOf = async (...args) => (await cli(folder, args)).status;
  expect([await statusOf(), await statusOf('--target', target), await statusOf('--target', '4')]).toEqual([0, 1, 2]);
  write(folder, '.shard-lint.json', { target });
  expect(await statusOf()).toBe(1);
});
