import { describe } from '@jest/globals';
import { llama, moe } from '../../scripts/checkpoints.js';
import { loraFiles } from '../../src/rules/vllm/lora/files.js';
import { loraClass, loraModules } from '../../src/rules/vllm/lora/modules.js';
import { otherLoraTensors } from '../../src/rules/vllm/lora/other-tensors.js';
import { loraRank } from '../../src/rules/vllm/lora/rank.js';
import { loraSettings } from '../../src/rules/vllm/lora/settings.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { factors, loraShapes } from '../support/parts.js';

const CONFIG = 'adapter_config.json';
const WEIGHTS = 'adapter_model.safetensors';
const P = 'base_model.model.';

const stored = (shapes) =>
  safetensors(Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, ['F32', shape]])));
const baseFiles = (model) =>
  Object.fromEntries(Object.entries(checkpointFiles(model)).map(([name, file]) => [`base/${name}`, file]));
const alone = {
  [CONFIG]: { peft_type: 'LORA', base_model_name_or_path: 'base', r: 4, lora_alpha: 8, target_modules: 'all-linear' },
  [WEIGHTS]: stored(loraShapes()),
};
const on = (model) => ({ ...alone, ...baseFiles(model) });
const from = on(llama());
const mixture = on(moe({ head_dim: 16 }));
const target = 'vllm@0.33';

const set = (field, value) => [edit.set(CONFIG, field, value)];
const plus = (...shapes) => [edit.write(WEIGHTS, stored(Object.assign(loraShapes(), ...shapes)))];
const renamed = (text, by) => [
  edit.write(
    WEIGHTS,
    stored(Object.fromEntries(Object.entries(loraShapes()).map(([name, shape]) => [name.replace(text, by), shape]))),
  ),
];
const embedding = (rows) => ({
  [`${P}model.embed_tokens.lora_embedding_A`]: [4, rows],
  [`${P}model.embed_tokens.lora_embedding_B`]: [64, 4],
  [`${P}model.embed_tokens.base_layer.weight`]: [rows, 64],
});
const experts = (numbers, projections = ['gate_proj', 'up_proj', 'down_proj']) =>
  numbers.flatMap((number) =>
    projections.map((name) =>
      factors(`model.layers.1.mlp.experts.${number}.${name}`, 4, ...(name === 'down_proj' ? [32, 64] : [64, 32])),
    ),
  );
const fused = (...names) => [
  ...set('target_parameters', ['mlp.experts.down_proj']),
  ...plus(...names.map((name) => factors(`model.layers.1.mlp.${name}`, 16))),
];

describe('files', () => {
  const shard = 'adapter_model-00001-of-00001.safetensors';
  const weight_map = Object.fromEntries(Object.keys(loraShapes()).map((name) => [name, shard]));
  testCheck(loraFiles, {
    from,
    target,
    invalid: [
      {
        change: [edit.rename(WEIGHTS, shard), edit.write(`${WEIGHTS}.index.json`, { metadata: {}, weight_map })],
        subjects: ['vllm file'],
      },
    ],
  });
});

describe('settings', () => {
  const refused = (field, value, more = {}) => ({
    name: `${field}: ${JSON.stringify(value)}`,
    change: set(field, value),
    subjects: [`vllm ${field}`],
    others: undefined,
    ...more,
  });
  testCheck(loraSettings, {
    from,
    target,
    valid: [
      { name: 'an init that leaves the base alone', change: set('init_lora_weights', 'Gaussian') },
      { name: 'empty lists', change: [...set('modules_to_save', []), ...set('layer_replication', [])] },
      { name: 'a head', change: set('modules_to_save', ['score']), others: undefined },
      { name: 'no peft_type', change: [edit.unset(CONFIG, 'peft_type')], others: ['warning invalid-adapter'] },
      { name: 'a scale of its own', change: set('alpha_pattern', { q_proj: 2 }) },
    ],
    invalid: [
      refused('peft_type', 'IA3', { help: 'merge_and_unload' }),
      refused('peft_type', 'PROMPT_TUNING', { help: /^serve it with peft/ }),
      refused('use_dora', true),
      refused('bias', 'all'),
      refused('bias', null, { help: 'set bias to "none"', fix: 'safe' }),
      refused('lora_bias', true),
      refused('trainable_token_indices', [1]),
      refused('modules_to_save', ['score', 'lm_head'], { message: 'names lm_head, which' }),
      refused('modules_to_save', 'score'),
      refused('init_lora_weights', 'pissa_niter_4'),
      refused('alora_invocation_tokens', [1]),
      refused('layer_replication', [[0, 2]]),
      { name: 'no alpha', change: [edit.unset(CONFIG, 'lora_alpha')], subjects: ['vllm required fields'] },
    ],
  });
});

describe('rank', () => {
  const flagged = (rank, limit) => ({
    name: `rank ${rank}`,
    change: [...set('r', rank), edit.write(WEIGHTS, stored(loraShapes(rank)))],
    subjects: ['vllm rank'],
    ...(limit ? { severity: 'warning', help: new RegExp(`--max-lora-rank ${limit}$`) } : { help: 'merge' }),
  });
  testCheck(loraRank, {
    from,
    target,
    valid: [{ name: 'rank 16', change: flagged(16).change }],
    invalid: [
      flagged(17, 32),
      flagged(64, 64),
      flagged(300, 320),
      flagged(513),
      { ...flagged(4, 32), name: 'a pattern that matches nothing', change: set('rank_pattern', { absent: 24 }) },
    ],
  });
});

describe('tensors that are no factor', () => {
  const head = plus({ [`${P}score.weight`]: [2, 64] });
  // biome-ignore format: a table
  testCheck(otherLoraTensors, {
    from,
    target,
    valid: [
      { name: 'the copy beside an embedding’s factors', change: plus(embedding(96)) },
      { name: 'a head', from: alone, change: [...head, ...set('modules_to_save', ['score'])] },
      { name: 'a head that the task implies', from: alone, target: 'vllm@0.36', change: [...head, ...set('task_type', 'SEQ_CLS')] },
    ],
    invalid: [
      { change: renamed('.weight', '.default.weight'), subjects: ['vllm tensors: adapter name'] },
      { change: plus({ [`${P}lm_head.weight`]: [104, 64] }), subjects: ['vllm tensors: embeddings'], help: 'save_embedding_layers' },
      { change: plus({ [`${P}model.norm.weight`]: [64] }), subjects: ['vllm tensors: other'] },
      { from: alone, change: [...head, ...set('task_type', 'SEQ_CLS')], subjects: ['vllm tensors: head'] },
      { change: [...head, ...set('modules_to_save', ['score'])], subjects: ['vllm head'] },
    ],
  });
});

describe('the class', () => {
  testCheck(loraClass, {
    from,
    target,
    valid: [{ name: 'no base model', from: alone, skipped: 'pass --base-model PATH' }],
    invalid: [
      {
        change: [edit.set('base/config.json', 'architectures', ['GPT2LMHeadModel'])],
        subjects: ['vllm lora'],
        others: undefined,
      },
    ],
  });
});

describe('modules', () => {
  const warned = (loss, help) => ({ subjects: [`vllm modules: ${loss}`], severity: 'warning', help });
  // biome-ignore format: a table
  testCheck(loraModules, {
    from,
    target,
    valid: [
      { name: 'no prefix', change: renamed(P, ''), others: ['warning invalid-adapter'] },
      { name: 'the prefix twice', change: renamed(P, P + P), others: ['warning invalid-adapter'] },
      { name: 'a wrapper, which has its own finding', change: renamed(P, `${P}_orig_mod.`), others: ['error misnamed-tensors'] },
      { name: 'the embeddings', change: plus(embedding(96)) },
      { name: 'every expert', from: mixture, change: plus(...experts([0, 1, 2, 3])) },
    ],
    invalid: [
      { name: 'one level too many', change: renamed(P, `${P}model.`), subjects: ['vllm modules: dropped'] },
      { name: 'a layer past the last', change: renamed('.1.', '.4.'), subjects: ['vllm modules: dropped'] },
      { name: 'a fused name', change: renamed('v_proj', 'qkv_proj'), subjects: ['vllm modules: refused'] },
      { name: 'a head that takes none', from: mixture, change: plus(factors('lm_head', 4, 64, 96)), subjects: ['vllm modules: refused'] },
      { name: 'added tokens', change: plus(embedding(104)), subjects: ['vllm vocabulary'] },
      { name: 'some experts', from: mixture, change: plus(...experts([0, 1, 3])), subjects: ['vllm modules: some experts'] },
      { name: 'one fused parameter', from: mixture, change: fused('experts'), subjects: ['vllm modules: some experts'] },
      { name: 'fused experts', from: mixture, change: fused('experts', 'experts.base_layer'), ...warned('other experts', 'is_3d_lora_weight') },
      { name: 'the embeddings, later', target: 'vllm@0.36', change: plus(embedding(96)), ...warned('embedding', '--enable-lora-embedding-modules') },
      { name: 'a tower', from: alone, change: plus(factors('model.visual.blocks.0.attn.qkv', 4)), ...warned('tower', '--enable-tower-connector-lora') },
    ],
  });
});
