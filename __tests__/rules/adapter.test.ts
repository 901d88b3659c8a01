import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { awq, llama, moe, pointerText, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { baseModules } from '../../src/rules/adapter/base-modules.js';
import { baseShapes } from '../../src/rules/adapter/base-shapes.js';
import { besideModel } from '../../src/rules/adapter/beside-model.js';
import { emptyTensors } from '../../src/rules/adapter/empty-tensors.js';
import { fields as fieldsCheck } from '../../src/rules/adapter/fields.js';
import { heads } from '../../src/rules/adapter/heads.js';
import { loraTensors } from '../../src/rules/adapter/lora-tensors.js';
import { missingKeys } from '../../src/rules/adapter/missing-keys.js';
import { ranks } from '../../src/rules/adapter/ranks.js';
import { unexpectedKeys } from '../../src/rules/adapter/unexpected-keys.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { editText, remove, scratch, write } from '../support/files.js';
import { factors, loraShapes, POINTER, sayings, writeAdapter } from '../support/parts.js';
import { findings } from '../support/run.js';

const RULES = ['invalid-adapter', 'base-mismatch'];
const CONFIG = 'adapter_config.json';
const Q = 'model.layers.1.self_attn.q_proj';
const HEAD = { 'base_model.model.lm_head.weight': [96, 64] };

const adapter = (fields, shapes) => writeAdapter(scratch(), fields, shapes);
const renamed = (from, to) =>
  Object.fromEntries(Object.entries(loraShapes()).map(([name, shape]) => [name.replace(from, to), shape]));
const plus = (shapes) => ({ ...loraShapes(), ...shapes });
const less = (part, shapes = loraShapes()) =>
  Object.fromEntries(Object.entries(shapes).filter(([name]) => !name.includes(part)));
const dora = () => plus(less('lora_A', renamed('lora_B.weight', 'lora_magnitude_vector')));
const skipsOf = async (cwd, options) =>
  (await lint({ cwd, ...options })).checkpoints.flatMap(({ skipped }) => skipped.map(({ reason }) => reason));

// biome-ignore format: a table
test.each([
  ['as it is saved', {}],
  ['a rank pattern whose first match wins', { rank_pattern: { 'layers\\.1\\..*q_proj': 8, 'layers.1.self_attn.q_proj': 2 } }, plus(factors(Q, 8))],
  ['targets as a pattern', { target_modules: '.*\\.(q|v)_proj' }],
  ['all-linear', { target_modules: 'all-linear' }],
  ['targets left to peft', { target_modules: null }],
  ['a target with no tensors', { target_modules: ['q_proj', 'self_attn.v_proj', 'typo'] }],
  ['some layers', { layers_to_transform: [0, 1], layers_pattern: 'layers' }],
  ['a whole name, whatever the layers', { layers_to_transform: [3], target_modules: [Q] }, factors(Q, 4)],
  ['DoRA', { use_dora: true }, dora()],
  ['a saved head', { modules_to_save: ['lm_head'] }, plus(HEAD)],
  ['a head that is not declared', {}, plus(HEAD)],
  ['a classifier', { task_type: 'SEQ_CLS', modules_to_save: ['classifier', 'score', 'pre_classifier'] }, plus({ 'base_model.model.score.weight': [2, 64] })],
  ['an embedding', { target_modules: ['embed_tokens'] }, { 'base_model.model.model.embed_tokens.lora_embedding_A': [4, 96], 'base_model.model.model.embed_tokens.lora_embedding_B': [64, 4] }],
  ['fused experts', { target_parameters: ['mlp.experts.down_proj'] }, plus(factors('model.layers.0.mlp.experts', 32))],
  ['the projection inside MultiheadAttention', { target_modules: ['attn'] }, { ...factors('attn', 4), ...factors('attn.base_layer.out_proj', 4) }],
  ['BD-LoRA', { use_bdlora: { nblocks: 2 } }, plus({ [`base_model.model.${Q}.lora_B.weight`]: [64, 2] })],
  ['MonteCLoRA', { monteclora_config: { num_samples: 8 } }, plus({ [`base_model.model.${Q}.lora_monteclora_sampler.std_prior`]: [4] })],
  ['PVeRA', { peft_type: 'PVERA' }, { [`base_model.model.${Q}.pvera_lambda_b`]: [64], 'base_model.pvera_A': [8, 64] }],
  ['a prompt', { peft_type: 'PROMPT_TUNING', num_virtual_tokens: 4 }, { prompt_embeddings: [4, 64] }],
  ['IA3', { peft_type: 'IA3' }, { [`base_model.model.${Q}.ia3_l`]: [64, 1] }],
  ['AdaLoRA with a pruned module', { peft_type: 'ADALORA' }, { [`base_model.model.${Q}.lora_A`]: [0, 64], [`base_model.model.${Q}.lora_E`]: [2, 1] }],
])('sound: %s', async (_, fields, shapes = loraShapes()) => {
  expect(await sayings(adapter(fields, shapes), RULES)).toEqual([]);
});

// biome-ignore format: a table
test.each([
  [{}, plus(factors(Q, 8)), /^error: r is 4, but the tensors of model.layers.1.self_attn.q_proj have rank 8/],
  [{ rank_pattern: { _proj: 8 } }, loraShapes(8), /^error: r is 4/],
  [{ target_modules: ['q_proj', '_proj'] }, loraShapes(), /^error: target_modules leaves out .*v_proj, .* 2 modules/],
  [{ target_modules: '.*q_proj|v_proj' }, loraShapes(), /^error: target_modules leaves out .*v_proj, .* 2 modules/],
  [{ layers_to_transform: 0 }, loraShapes(), /^error: layers_to_transform leaves out model.layers.1/],
  [{ use_dora: true }, loraShapes(), /^error: use_dora is on, but/],
  [{}, dora(), /^error: use_dora is off/],
  [{ lora_bias: true }, loraShapes(), /^error: lora_bias is on, but/],
  [{}, renamed('base_model.model.', ''), /^warning: 8 tensors have no "base_model.model."/],
  [{}, renamed(/^/, 'base_model.model.'), /^error: 8 tensors have "base_model.model." more than once/],
  [{}, renamed('.weight', '.default.weight'), /^error: 8 tensors have the name of the adapter left in/],
  [{}, { 'lora_unet_to_q.alpha': [1] }, /^error: no tensor is named as those of LORA are/],
  [{ modules_to_save: ['lm_head'] }, loraShapes(), /^error: modules_to_save names lm_head/],
  [{ modules_to_save: ['lm_head'] }, plus({ 'base_model.model.lm_head.modules_to_save.default.weight': [96, 64] }), /^error: modules_to_save names lm_head/],
  [{ modules_to_save: ['pooler'] }, loraShapes(), /^warning: .* if the base model has such a module/],
  [{ trainable_token_indices: [1, 2] }, loraShapes(), /^error: trainable_token_indices asks for 2 rows/],
  [{ peft_type: 'PROMPT_TUNING', num_virtual_tokens: 5 }, { prompt_embeddings: [4, 64] }, /^error: num_virtual_tokens asks for 5 rows/],
  [{ peft_type: undefined }, loraShapes(), /^error: peft_type is absent/],
  [{ peft_type: 'lora' }, loraShapes(), /^error: peft_type is "lora"/],
  [{ peft_type: ' LORA.' }, loraShapes(), /^error: .* a typo/],
  [{ task_type: 'CASUAL_LM' }, loraShapes(), /^error: task_type is "CASUAL_LM"/],
  [{ task_type: 'NOVEL', peft_version: '9.0.0' }, loraShapes(), /^warning: task_type/],
  [{ task_type: 'CASUAL_LM', peft_version: '9.0.0' }, loraShapes(), /^error: task_type/],
  [{ r: 8, peft_version: '9.0.0' }, loraShapes(), /^error: r is 8/],
  [{ r: '4' }, loraShapes(), /^error: r is "4"/],
  [{ lora_alpha: '8' }, loraShapes(), /^error: lora_alpha is "8"/],
  [{ target_modules: '*.q_proj' }, loraShapes(), /^error: target_modules is .* no regular expression/],
  [{ target_modules: '.*', layers_to_transform: [0] }, loraShapes(), /^error: layers_to_transform is \[0\]/],
])('broken: %j, case %#', async (fields, shapes, saying) => {
  expect(await sayings(adapter(fields, shapes), RULES)).toEqual([expect.stringMatching(saying)]);
});

describe('in memory', () => {
  const WEIGHTS = 'adapter_model.safetensors';
  const stored = (shapes) =>
    safetensors(Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, ['F32', shape]])));
  const from = {
    [CONFIG]: {
      peft_type: 'LORA',
      task_type: 'CAUSAL_LM',
      base_model_name_or_path: 'base',
      r: 4,
      target_modules: ['q_proj', 'v_proj'],
    },
    [WEIGHTS]: stored(loraShapes()),
  };
  const set = (field, value) => ({ change: [edit.set(CONFIG, field, value)] });
  const holding = (name, shapes) => ({ name, change: [edit.write(WEIGHTS, stored(shapes))] });
  const model = checkpointFiles(llama());
  const withBase = {
    ...from,
    ...Object.fromEntries(Object.entries(model).map(([name, file]) => [`base/${name}`, file])),
  };

  // biome-ignore format: a table
  for (const [check, folder, ...invalid] of [
    [fieldsCheck, from, { ...set('peft_type', 'NOVEL'), subjects: ['peft_type'], severity: 'warning', message: /^peft_type is "NOVEL", a method that peft \d/ }],
    [ranks, from,
      { ...set('r', 8), subjects: ['rank'], message: /^r is 8, but .* have rank 4/ },
      { ...set('rank_pattern', { v_proj: 2 }), subjects: ['rank'], message: 'rank_pattern["v_proj"] is 2' }],
    [loraTensors, from, { ...holding('one factor', less(`${Q}.lora_B`)), subjects: ['pairs'], message: `${Q} has no lora_B.weight`, file: WEIGHTS }],
    [unexpectedKeys, from, { ...set('exclude_modules', [Q]), subjects: ['exclude_modules'], message: `exclude_modules leaves out ${Q}` }],
    [missingKeys, from, { ...set('modules_to_save', ['lm_head']), subjects: ['modules_to_save'] }],
    [heads, from, { ...set('task_type', 'SEQ_CLS'), subjects: ['head'], message: 'task_type is SEQ_CLS, but the head' }],
    [emptyTensors, from, { ...holding('an empty head', plus({ 'base_model.model.lm_head.weight': [0] })), subjects: ['empty'], message: 'base_model.model.lm_head.weight is empty' }],
    [baseModules, withBase, { ...holding('a layer too many', loraShapes(4, [3, 4])), subjects: ['modules'], message: 'has no model.layers.4.self_attn.q_proj' }],
    [baseShapes, withBase, { ...holding('a resized vocabulary', plus({ 'base_model.model.lm_head.weight': [100, 64] })), subjects: ['shapes'], severity: 'warning', message: 'unless the base is resized first' }],
    [besideModel, from, ...['transformers@4.57', 'transformers'].flatMap((target) => [
      { name: `a full model, for ${target}`, target, from: { ...from, ...model }, subjects: ['full model'], severity: 'warning', message: /4.57 loads base in place of .* transformers 5.* on top of/ },
      { name: `a config, for ${target}`, target, from: { ...from, 'config.json': llama().config }, subjects: ['config.json'], severity: 'warning', message: /so transformers 5.* looks for full weights/ },
    ])],
  ]) testCheck(check, { from: folder, invalid });
});

test('a missing factor shows beside a wrapper’s prefix', async () => {
  const found = await findings(adapter({}, less(`${Q}.lora_B`, renamed(/^/, '_orig_mod.'))));
  expect(found.map(({ rule, subject }) => `${rule} ${subject}`)).toEqual([
    'misnamed-tensors _orig_mod.',
    'invalid-adapter pairs',
  ]);
});

test('a pattern that never ends is a stated skip, and the ranks are still checked', async () => {
  const cwd = adapter({ target_modules: '(.*.*)*(.*.*)*!', r: 8 });
  const [{ findings: found, skipped }] = (await lint({ cwd })).checkpoints;
  expect(found).toMatchObject([{ subject: 'rank', file: CONFIG, line: 5 }]);
  expect(skipped).toContainEqual({ rule: 'invalid-adapter', reason: expect.stringContaining('takes too long') });
});

test('a config with a byte-order mark is refused, and one that is a pointer is a skip unless weights are required', async () => {
  expect(
    await sayings(
      editText(adapter(), CONFIG, (text) => `\ufeff${text}`),
      RULES,
    ),
  ).toEqual([expect.stringContaining('byte-order mark')]);
  const cwd = write(adapter(), CONFIG, POINTER);
  expect(await sayings(cwd, RULES)).toEqual([]);
  expect(await skipsOf(cwd)).toContainEqual(expect.stringContaining('adapter_config.json is an LFS pointer'));
  expect(await sayings(cwd, RULES, { require: 'weights' })).toEqual([
    expect.stringMatching(/^error: .*LFS (stand-in|pointer)/),
  ]);
});

test('behind a pointer, a size shows an adapter with no tensors', async () => {
  const sized = (size) => write(adapter(), 'adapter_model.safetensors', pointerText('a'.repeat(64), size));
  expect(await sayings(sized(48), RULES)).toEqual([expect.stringMatching(/^error: .* is 48 bytes/)]);
  expect(await sayings(sized(4800), RULES)).toEqual([]);
});

test('beside a full model, an adapter is a warning and is still checked', async () => {
  const found = await findings(writeCheckpoint(adapter({}, less(`${Q}.lora_B`)), llama()));
  expect(found.filter(({ rule }) => RULES.includes(rule))).toMatchObject([
    { severity: 'error', file: 'adapter_model.safetensors' },
    { severity: 'warning', subject: 'full model' },
  ]);
});

test('the adapter of another library is left alone', async () => {
  const cwd = write(writeCheckpoint(scratch(), llama()), CONFIG, { fine_tune_type: 'lora', num_layers: 4 });
  expect(await sayings(cwd, RULES)).toEqual([]);
});

describe('against a base in the same tree', () => {
  function tree(model, fields, shapes, options) {
    const cwd = scratch();
    writeCheckpoint(join(cwd, 'runs/base'), model);
    writeAdapter(join(cwd, 'runs/lora'), typeof fields === 'function' ? fields(cwd) : fields, shapes, options);
    return cwd;
  }
  const NARROW = llama({ hidden_size: 32 });

  test.each([
    ['the working directory', () => 'runs/base'],
    ['a folder above the adapter', () => './base/'],
    ['the adapter', () => '../base'],
    ['the root', (cwd) => join(cwd, 'runs/base')],
  ])('a path from %s finds it', async (_, pathOf) => {
    const cwd = tree(NARROW, (root) => ({ base_model_name_or_path: pathOf(root) }));
    expect(await sayings(cwd, RULES)).toEqual([
      expect.stringMatching(/^error: .* \[64, 64\], but in runs\/base it is \[32, 32\]/),
    ]);
  });

  test('a path out of the tree is not followed', async () => {
    for (const pathOf of [() => '../base', (root) => join(root, 'runs/base')]) {
      const cwd = join(
        tree(NARROW, (root) => ({ base_model_name_or_path: pathOf(root) })),
        'runs/lora',
      );
      expect(await sayings(cwd, ['base-mismatch'])).toEqual([]);
      expect(await skipsOf(cwd)).toContainEqual(expect.stringContaining('neither a folder here'));
    }
  });

  const RESIZED = plus({ 'base_model.model.lm_head.weight': [100, 64] });
  // biome-ignore format: a table
  test.each([
    ['its own base', llama(), {}, loraShapes(), []],
    ['a quantized base', awq(llama()), {}, loraShapes(), []],
    ['a quantized base of another width', awq(NARROW), {}, loraShapes(), [/^error: the adapter is for/]],
    ['pooled inputs', llama(), { use_qalora: true }, factors(Q, 4, 4), []],
    ['blocks of the inputs', llama(), { use_bdlora: { nblocks: 2 } }, factors(Q, 4, 32), []],
    ['a backbone’s adapter', llama(), { task_type: 'FEATURE_EXTRACTION' }, renamed('model.layers', 'layers'), []],
    ['replicated layers', llama(), { layer_replication: [[0, 4], [2, 4]] }, loraShapes(4, [3, 4]), []],
    ['names of a multimodal model', llama(), {}, renamed('.layers', '.language_model.layers'), [/^error: .* has no model.language_model/]],
    ['modules that the loader may rename', moe(), { target_modules: ['router'] }, factors('model.layers.1.mlp.router', 4), []],
    ['a base whose names the loader converts', llama({ model_type: 'qwen3_5_text', architectures: ['Qwen3_5ForCausalLM'] }), {}, renamed('.layers', '.inner.layers'), []],
    ['a base whose name no folder can have', llama(), { base_model_name_or_path: 'a'.repeat(300) }, loraShapes(), []],
    ...[['LLaMAForCausalLM'], ['FSDPLlamaForCausalLM'], ['LlamaModel'], undefined].map((architectures) =>
      [`a base whose class is ${architectures}`, llama({ architectures }), { target_modules: ['qkv'] }, factors('model.layers.0.self_attn.qkv', 4), [/^error: .* has no model.layers.0.self_attn.qkv/]]),
    ['a wrapped class whose names the loader converts', llama({ model_type: 'qwen3_5_text', architectures: ['FSDPQwen3_5ForCausalLM'] }), {}, renamed('.layers', '.inner.layers'), []],
    ['a bias that peft does not know', llama(), { bias: null }, loraShapes(), [/^error: bias is null/]],
    ['a dropout in quotes', llama(), { lora_dropout: '0.1' }, loraShapes(), [/^error: lora_dropout is "0.1"/]],
    ['a module to save that the base has', llama(), { modules_to_save: ['norm'] }, loraShapes(), [/^error: modules_to_save names norm/]],
    ['a module to save that the base lacks', llama(), { modules_to_save: ['wte'] }, loraShapes(), []],
  ])('%s', async (_, model, fields, shapes, expected) => {
    expect(await sayings(tree(model, fields, shapes), RULES)).toEqual(expected.map((one) => expect.stringMatching(one)));
  });

  test('a tokenizer beside the adapter explains a resized vocabulary', async () => {
    expect(await sayings(write(tree(llama(), {}, RESIZED), 'runs/lora/tokenizer_config.json', {}), RULES)).toEqual([]);
  });

  test('behind a pointer, the targets must be in the base', async () => {
    const pointed = (target_modules) => tree(llama(), { target_modules }, loraShapes(), { pointers: true });
    expect(await sayings(pointed(['c_attn']), RULES)).toEqual([expect.stringContaining('has none of target_modules')]);
    expect(await sayings(pointed(['c_attn', 'q_proj']), RULES)).toEqual([]);
  });

  test('a base with no weights is judged by its config, if the catalogue has its type', async () => {
    const cwd = write(remove(tree(llama()), 'runs/base'), 'runs/base/config.json', NARROW.config);
    expect(await sayings(cwd, RULES)).toEqual([expect.stringContaining('in runs/base it is [32, 32]')]);
    write(cwd, 'runs/base/config.json', { ...NARROW.config, model_type: 'novel' });
    expect(await skipsOf(cwd)).toContainEqual(expect.stringContaining('its tensors are not known'));
  });
});

describe('an integer that is written as a float', () => {
  const PROMPT = { prompt_embeddings: [4, 64] };
  /** A text such as "#4.0" stands for that number, as it is spelt. */
  const said = (fields, shapes, options) =>
    sayings(
      editText(writeAdapter(scratch(), fields, shapes, options), CONFIG, (text) => text.replace(/"#(.*?)"/g, '$1')),
      RULES,
    );

  // biome-ignore format: a table
  test.each([
    [{ r: '#4.0' }, 'r is 4.0'],
    [{ r: '#4e0', rank_pattern: { q_proj: 4 } }, 'r is 4e0'],
    [{ rank_pattern: { unused: '#2.0', q_proj: '#4.0' } }, 'rank_pattern["q_proj"] is 4.0'],
    [{ layers_to_transform: '#1.0' }, 'layers_to_transform is 1.0', loraShapes(4, [1])],
    [{ layer_replication: [[0, '#2.0']] }, 'layer_replication[0][1] is 2.0'],
    [{ peft_type: 'PROMPT_TUNING', num_virtual_tokens: '#4.0' }, 'num_virtual_tokens is 4.0', PROMPT],
  ])('%j fails', async (fields, text, shapes = loraShapes()) => {
    expect(await said(fields, shapes)).toEqual([`error: ${text}, not an integer, so peft fails`]);
  });

  test.each([
    { lora_alpha: '#8.0', alpha_pattern: { q_proj: '#2.0' } },
    { layers_to_transform: ['#0.0', '#1.0'] },
    { r: '#4.0', rank_pattern: { q_proj: 4, v_proj: 4, unused: '#2.0' } },
  ])('%j loads', async (fields) => {
    expect(await said(fields)).toEqual([]);
  });

  test('behind a pointer, only a rank that a pattern may overrule is in doubt', async () => {
    const behind = (fields) => said(fields, loraShapes(), { pointers: true });
    expect(await behind({ r: '#4.0' })).toEqual([expect.stringMatching(/^error: r is 4.0/)]);
    expect(await behind({ r: '#4.0', rank_pattern: { a: 2 } })).toEqual([expect.stringMatching(/^warning: r is 4.0/)]);
  });

  test.each([
    [{ r: '#NaN' }, 'error: r is NaN,'],
    [{ r: [{ a: '#NaN' }, '#-Infinity', {}] }, 'error: r is [{"a":NaN},-Infinity,{}],'],
    [{ lora_alpha: '#NaN' }, 'error: lora_alpha is NaN,'],
  ])('%j is shown as it is written', async (fields, text) => {
    expect(await said(fields)).toEqual([expect.stringContaining(text)]);
  });
});

test.each([
  ['is cut short', (folder) => truncateSync(join(folder, 'adapter_model.safetensors'), 2000)],
  ['is empty', (folder) => write(folder, 'adapter_model.safetensors', '')],
])('beside a full model, an adapter that %s is an error', async (text, damage) => {
  const folder = writeAdapter(writeCheckpoint(scratch(), llama()));
  damage(folder);
  expect(await sayings(folder, RULES)).toContainEqual(expect.stringMatching(`^error: adapter_model.* ${text}`));
});
