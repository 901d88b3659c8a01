import { expect, test } from '@jest/globals';
import { awq, llama, moe, without } from '../../scripts/checkpoints.js';
import { read, saved } from '../support/files.js';
import { configured, having, inLayers, llava, renamed } from '../support/models.js';
import { findings, verdicts } from '../support/run.js';

const wideHeads = having(
  llama(),
  inLayers({
    'self_attn.q_proj.weight': [96, 64],
    'self_attn.k_proj.weight': [48, 64],
    'self_attn.v_proj.weight': [48, 64],
    'self_attn.o_proj.weight': [64, 96],
  }),
);
const biased = having(
  llama(),
  inLayers({ 'mlp.gate_proj.bias': [128], 'mlp.up_proj.bias': [128], 'mlp.down_proj.bias': [64] }),
);
const classifier = (fields) =>
  having(without(llama({ architectures: ['LlamaForSequenceClassification'], pad_token_id: 0, ...fields }), 'lm_head'), {
    'score.weight': [3, 64],
  });
const qwen3 = having(
  llama({ head_dim: 16, max_window_layers: 4 }),
  inLayers({ 'self_attn.q_norm.weight': [16], 'self_attn.k_norm.weight': [16] }),
);
const asType = (model, type, name) => configured(model, { model_type: type, architectures: [`${name}ForCausalLM`] });

/** The config after the advice "set a.b to 1". */
function advised({ config, tensors }, help) {
  const fixed = structuredClone(config);
  for (const [, path, value] of help.matchAll(/(?:set|and) ([\w.]+) to (\[.*?\]|"\w+"|\w+)/g)) {
    const keys = path.split('.');
    keys.slice(0, -1).reduce((section, key) => section[key], fixed)[keys.at(-1)] = JSON.parse(value);
  }
  return { config: fixed, tensors };
}

// biome-ignore format: one row a case
test.each([
  ['an absent head_dim', wideHeads, 'error shape-mismatch', 'head_dim is absent, so it is taken as 16; the tensors say 24', 'model_type'],
  ['a width', configured(llama(), { hidden_size: 128 }), 'error shape-mismatch', 'hidden_size is 128; the tensors say 64', 'hidden_size'],
  ['a width under packing', configured(awq(llama()), { intermediate_size: 256 }), 'error shape-mismatch', 'the tensors say 128', 'intermediate_size'],
  ['a tower’s width', llava(configured(llama(), { intermediate_size: 32 })), 'error shape-mismatch', 'text_config.intermediate_size is 32', 'intermediate_size'],
  ['labels that were never named', classifier(), 'error shape-mismatch', 'taken as 2; the tensors say 3', 'model_type'],
  ['a bias switched on', configured(llama(), { attention_bias: true }), 'error inconsistent-layers', 'attention_bias is true; the tensors say false', 'attention_bias'],
  ['a bias switched off', biased, 'warning unused-tensors', 'mlp_bias is absent, so it is taken as false', 'model_type'],
  ['too many experts, which also size the router', configured(moe(), { n_routed_experts: 6 }), 'error inconsistent-layers', 'n_routed_experts is 6', 'n_routed_experts'],
  ['too few experts', configured(moe(), { n_routed_experts: 2 }), 'error inconsistent-layers', 'beyond the configured count', 'n_routed_experts'],
  ['too many dense layers', configured(moe(), { first_k_dense_replace: 2 }), 'error inconsistent-layers', 'first_k_dense_replace is 2; the tensors say 1', 'first_k_dense_replace'],
  ['too many layers', configured(llama(), { num_hidden_layers: 6 }), 'error inconsistent-layers', 'model.layers.{4..5} are missing', 'num_hidden_layers'],
  ['Qwen3 weights under Llama', qwen3, 'warning unused-tensors', 'the tensors fit qwen3', 'model_type'],
  ['Llama weights under Qwen2', asType(llama(), 'qwen2', 'Qwen2'), 'error inconsistent-layers', 'the tensors fit llama', 'model_type'],
  ['Llama weights under Phi-3', asType(llama({ pad_token_id: 0 }), 'phi3', 'Phi3'), 'error misnamed-tensors', 'the tensors fit llama', 'model_type'],
])('%s is one finding at its line, whose advice fixes it', async (_, model, verdict, text, field) => {
  const folder = saved(model);
  const found = await findings(folder);
  expect(found.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual([verdict]);
  const [{ message, help, file, line }] = found;
  expect(message).toContain(text);
  expect(read(folder, file).split('\n')[line - 1]).toContain(`"${field}"`);
  expect(await findings(saved(advised(model, help)))).toEqual([]);
});

test('labels are counted', async () => {
  expect(await findings(saved(classifier({ id2label: { 0: 'no', 1: 'yes' } })))).toMatchObject([
    {
      message: expect.stringContaining('id2label has 2 entries; the tensors say 3'),
      help: expect.stringContaining('give id2label 3 entries'),
    },
  ]);
});

test('advice to prune names the lists that must shrink too', async () => {
  const model = configured(asType(qwen3, 'qwen3', 'Qwen3'), {
    num_hidden_layers: 6,
    layer_types: Array(6).fill('full_attention'),
  });
  expect(await findings(saved(model))).toMatchObject([
    { help: expect.stringContaining('to 4, with one item a layer in layer_types') },
  ]);
});

test('a wrong field does not hide a missing tensor', async () => {
  const found = await findings(saved(without(configured(llama(), { vocab_size: 100 }), 'model.norm')));
  expect(found.map(({ rule }) => rule)).toEqual(['missing-component', 'shape-mismatch']);
});

test('a missing embedding is not put down to tying', async () => {
  expect(await findings(saved(without(llama(), 'model.embed')))).toMatchObject([
    { help: expect.not.stringContaining('tie') },
  ]);
});

test('a text config over multimodal weights', async () => {
  expect(await findings(saved({ config: llama().config, tensors: llava().tensors }))).toMatchObject([
    { rule: 'misnamed-tensors', severity: 'error', message: expect.stringContaining('a multimodal one') },
  ]);
});

test.each(['_orig_mod.', 'module.', 'policy.'])('a missing key shows behind the prefix %s', async (prefix) => {
  expect(await findings(saved(renamed(without(llama(), /down_proj/), /^/, prefix)))).toMatchObject([
    { rule: 'misnamed-tensors' },
    {
      rule: 'inconsistent-layers',
      severity: 'error',
      message: expect.stringContaining('model.layers.{0..3}.mlp.down_proj'),
    },
  ]);
});

test('a missing key in the last layer is not fixed by taking that layer for a draft layer', async () => {
  const model = without(moe({ num_hidden_layers: 4, num_nextn_predict_layers: 1 }), 'model.layers.3.self_attn.o_proj');
  const errors = (await findings(saved(model))).filter(({ severity }) => severity === 'error');
  expect(errors).toMatchObject([{ message: expect.stringMatching(/^model.layers.3.self_attn.o_proj is missing/) }]);
});

test.each([
  [{}, 'shape-mismatch'],
  [{ pointers: true }, 'invalid-config'],
])('absent key-value heads, whose default does not divide the heads, are one error: %j', async (options, rule) => {
  const model = configured(asType(qwen3, 'qwen3', 'Qwen3'), { num_key_value_heads: undefined });
  const found = await findings(saved(model, options));
  expect(found[0]).toMatchObject({ rule, severity: 'error', message: expect.stringContaining('num_key_value_heads') });
  if (!options.pointers) expect(found).toHaveLength(1);
});

test('tensors that differ throughout, and fit no type, are one finding', async () => {
  const model = configured(renamed(llama(), /(self_attn|mlp)\.(q|k|gate|up)_proj/, '$1.$2_mix'), { hidden_size: 128 });
  expect(await findings(saved(model))).toMatchObject([
    { rule: 'misnamed-tensors', message: expect.stringContaining('the tensors are not those of LlamaForCausalLM') },
  ]);
});

// biome-ignore format: one row a case
test.each([
  ['a null quantization is not MLX', having(without(llama({ quantization: null }), /up_proj/), inLayers({ 'mlp.other.weight': [8] })), 'error inconsistent-layers'],
  ['LoRA factors beside the full weights', having(llama(), inLayers({ 'self_attn.q_proj.lora_A.weight': [2, 64] })), 'warning unused-tensors'],
  ['an activation under an old spelling of the class', llama({ architectures: ['LLaMAForCausalLM'], hidden_act: 'swoosh' }), 'error invalid-config'],
  ['an object that cannot be made text', configured(llama(), { hidden_size: { toString: 1 } }), 'warning invalid-config'],
  ['such an object for a type', llama({ model_type: { toString: 1 } }), 'warning invalid-config'],
])('%s', async (_, model, verdict) => {
  expect(await verdicts(saved(model))).toContain(verdict);
});
