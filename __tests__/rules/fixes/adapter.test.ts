import { fields } from '../../../src/rules/adapter/fields.js';
import { integers } from '../../../src/rules/adapter/integers.js';
import { levels } from '../../../src/rules/adapter/levels.js';
import { loraTensors } from '../../../src/rules/adapter/lora-tensors.js';
import { ranks } from '../../../src/rules/adapter/ranks.js';
import { unexpectedKeys } from '../../../src/rules/adapter/unexpected-keys.js';
import { edit, safetensors } from '../../support/checks.js';
import { testFixes } from '../../support/fixes.js';
import { factors, loraShapes } from '../../support/parts.js';

const [CONFIG, WEIGHTS] = ['adapter_config.json', 'adapter_model.safetensors'];
const Q = 'model.layers.1.self_attn.q_proj';
const TARGETS = ['q_proj', 'v_proj'];
const stored = (shapes) =>
  safetensors(Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, ['F32', shape]])));
const from = {
  [CONFIG]: { peft_type: 'LORA', base_model_name_or_path: 'base', r: 4, lora_alpha: 8, target_modules: TARGETS },
  [WEIGHTS]: stored(loraShapes()),
};
const holding = (shapes) => [edit.write(WEIGHTS, stored({ ...loraShapes(), ...shapes }))];
const magnitudes = Object.fromEntries(
  Object.keys(loraShapes()).map((name) => [name.replace(/lora_.\.weight/, 'lora_magnitude_vector'), [64]]),
);

// biome-ignore format: a table
testFixes(fields, from, CONFIG, [
  ['a method in small letters', { peft_type: 'lora' }, 'peft_type', 'safe', { peft_type: 'LORA' }],
  ['no method', { peft_type: undefined }, 'peft_type', 'unsafe', { peft_type: 'LORA' }],
  ['a mistyped task', { task_type: 'CASUAL_LM' }, 'task_type', 'unsafe', { task_type: 'CAUSAL_LM' }],
  ['a rank in quotes', { r: '4' }, 'r', 'safe', { r: 4 }],
  ['alpha in quotes', { lora_alpha: '8' }, 'lora_alpha', 'safe', { lora_alpha: 8 }],
  ['a bias in capitals', { bias: 'None' }, 'bias', 'safe', { bias: 'none' }],
  ['a pattern with no layers', { layers_pattern: 'layers' }, 'layers_pattern', 'unsafe', { layers_pattern: null }],
]);

testFixes(integers, from, CONFIG, [['a rank', [edit.replace(CONFIG, '4,', '4.0,')], 'floats', 'safe', /"r": 4,/]]);

// biome-ignore format: a table
testFixes(ranks, from, CONFIG, [
  ['all modules', { r: 8 }, 'rank', 'unsafe', { r: 4, lora_alpha: 8 }],
  ['a pattern', { rank_pattern: { v_proj: 2 } }, 'rank', 'unsafe', { rank_pattern: { v_proj: 4 } }],
  ['one module', holding(factors(Q, 8)), 'rank', 'unsafe', { r: 4, rank_pattern: { [Q]: 8 } }],
  ['factors that disagree', holding({ [`base_model.model.${Q}.lora_B.weight`]: [64, 2] }), 'rank', false],
]);

// biome-ignore format: a table
testFixes(loraTensors, from, CONFIG, [
  ['magnitudes', holding(magnitudes), 'use_dora', 'unsafe', { use_dora: true }],
  ['false in quotes', { use_dora: 'false' }, 'use_dora', 'safe', { use_dora: false }],
  ['lost magnitudes', { use_dora: true }, 'use_dora', false],
]);

// biome-ignore format: a table
testFixes(unexpectedKeys, from, CONFIG, [
  ['a target too few', { target_modules: ['q_proj'] }, 'target_modules', 'unsafe', { target_modules: TARGETS }],
  ['a name that others share', holding(factors('model.layers.0.attn.to_out.0', 4)), 'target_modules', 'unsafe', { target_modules: [...TARGETS, 'attn.to_out.0'] }],
  ['a list as text', { target_modules: 'q_proj,v_proj' }, 'target_modules', 'unsafe', { target_modules: TARGETS }],
  ['a start that changes the base', { target_modules: ['q_proj'], init_lora_weights: 'pissa' }, 'target_modules', false],
  ['an exclusion', { exclude_modules: ['v_proj', 'head'] }, 'exclude_modules', 'unsafe', { exclude_modules: ['head'] }],
  ['a layer too few', { layers_to_transform: [1] }, 'layers_to_transform', 'unsafe', { layers_to_transform: [0, 1] }],
]);

const headless = Object.entries(loraShapes()).map(([name, shape]) => [name.replace('model.layers', 'layers'), shape]);
const trainedFor = (task) => [
  edit.write(WEIGHTS, stored(Object.fromEntries(headless))),
  edit.set(CONFIG, 'task_type', task),
];

// biome-ignore format: a table
testFixes(levels, from, WEIGHTS, [
  ['a decoder without its head', trainedFor('CAUSAL_LM'), 'level', 'unsafe', Object.keys(loraShapes())],
  ['what may be a class of its author', trainedFor('SEQ_CLS'), 'level', false, undefined, { severity: 'warning' }],
]);
