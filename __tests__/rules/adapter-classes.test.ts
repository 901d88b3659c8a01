import { describe } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { baseName } from '../../src/rules/adapter/base-name.js';
import { baseTask } from '../../src/rules/adapter/base-task.js';
import { heads } from '../../src/rules/adapter/heads.js';
import { levels } from '../../src/rules/adapter/levels.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { factors } from '../support/parts.js';

const [CONFIG, WEIGHTS, BASE] = ['adapter_config.json', 'adapter_model.safetensors', 'base_model_name_or_path'];
const Q = 'layers.0.self_attn.q_proj';

const stored = (shapes) =>
  safetensors(Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, ['F32', shape]])));
const holding = (module, more = {}) => edit.write(WEIGHTS, stored({ ...factors(module, 4), ...more }));
const set = (field, value) => edit.set(CONFIG, field, value);
const trainedOn = (base_model_class, parent_library = 'transformers.models.llama.modeling_llama') => [
  set('task_type', null),
  set('auto_mapping', { base_model_class, parent_library }),
];

const from = {
  [CONFIG]: { peft_type: 'LORA', task_type: 'CAUSAL_LM', [BASE]: 'base', r: 4, target_modules: ['q_proj'] },
  [WEIGHTS]: stored(factors(`model.${Q}`, 4)),
};
const on = (files) => ({
  ...from,
  ...Object.fromEntries(Object.entries(files).map(([name, file]) => [`base/${name}`, file])),
});
const withBase = on(checkpointFiles(llama()));
const FEATURES = set('task_type', 'FEATURE_EXTRACTION');
const chosen = (fields) => ({ fix: 'unsafe', fixed: { 'adapter_config.json': fields } });
const WARNING = { severity: 'warning' };
const TRANSFORMER = [{ idx: 0, name: '0', path: '', type: 'sentence_transformers.models.Transformer' }];
/** Its modules are no concern of these checks. */
const AS_EMBEDDER = { others: undefined, from: { ...from, 'modules.json': TRANSFORMER } };

describe('the level of the keys', () => {
  const subjects = ['level'];
  const multimodal = (model_type, family) => ({
    others: undefined,
    from: on({ 'config.json': { model_type, architectures: [`${family}ForConditionalGeneration`] } }),
  });
  // biome-ignore format: a table
  testCheck(levels, {
    from,
    valid: [
      { name: 'a backbone for features', change: [holding(Q), FEATURES] },
      { name: 'a base that AutoModelForCausalLM loads without its towers', ...multimodal('qwen3_5', 'Qwen3_5'), change: [holding('model.layers.3.self_attn.q_proj')] },
      { name: 'an older layout, which peft renames', ...multimodal('qwen2_vl', 'Qwen2VL') },
      { name: 'an embedder', ...AS_EMBEDDER, change: [holding(Q)] },
      { name: 'a class of the author’s own', change: [holding(Q), set('auto_mapping', { parent_library: 'speech.model' })] },
      { name: 'a projection beside the model', change: [holding(`model.${Q}`, factors('text.q_proj', 4)), FEATURES] },
    ],
    invalid: [
      { name: 'a backbone’s keys', change: [holding(Q)], subjects, message: 'a level short for AutoModelForCausalLM' },
      { name: 'the same on its base', from: withBase, change: [holding(Q)], subjects, fix: 'unsafe', fixed: { [WEIGHTS]: Object.keys(factors(`model.${Q}`, 4)) }, message: 'for LlamaForCausalLM', help: 'with "base_model.model.model."' },
      { name: 'a wrapper on its base', from: withBase, change: [holding(`policy.model.${Q}`)], subjects, fix: 'unsafe', message: 'too deep' },
      { name: 'a language model’s keys on Gemma 3', ...multimodal('gemma3', 'Gemma3'), subjects, ...WARNING, help: '"base_model.model.model.language_model."' },
      { name: 'a wrapper', change: [holding(`pretrained_model.model.${Q}`)], subjects, ...WARNING },
      { name: 'a head under features', change: [FEATURES], subjects, ...WARNING, help: 'set task_type' },
      { name: 'the same on a base with that head', from: withBase, change: [FEATURES], subjects, ...WARNING, message: 'for LlamaModel' },
    ],
  });
});

describe('a classifier’s head', () => {
  const subjects = ['head'];
  const CLASSIFIER = trainedOn('LlamaForSequenceClassification');
  const SCORE = { 'base_model.model.score.weight': [2, 64] };
  const classifier = on({ 'config.json': llama({ architectures: ['LlamaForSequenceClassification'] }).config });
  const deberta = on({
    'config.json': { model_type: 'deberta-v2', architectures: ['DebertaV2ForMaskedLM'], num_hidden_layers: 1 },
  });
  const forDeberta = (...modules) => [
    set('task_type', 'SEQ_CLS'),
    holding(
      'deberta.encoder.layer.0.attention.self.query_proj',
      Object.fromEntries(modules.map((name) => [`base_model.model.${name}.weight`, [2, 64]])),
    ),
  ];
  const ALONE = { others: undefined };
  // biome-ignore format: a table
  testCheck(heads, {
    from,
    valid: [
      { name: 'saved by name', from: withBase, change: [...CLASSIFIER, set('modules_to_save', ['score']), holding(`model.${Q}`, SCORE)] },
      { name: 'saved by the task', from: withBase, change: [set('task_type', 'SEQ_CLS'), holding(`model.${Q}`, SCORE)] },
      { name: 'in the base', from: classifier, ...ALONE, change: CLASSIFIER },
      { name: 'with its pooler', from: deberta, ...ALONE, change: forDeberta('classifier', 'pooler.dense') },
    ],
    invalid: [
      { name: 'no task, on its base', from: withBase, change: CLASSIFIER, subjects, message: 'stores score of LlamaForSequenceClassification' },
      { name: 'no task', change: CLASSIFIER, subjects, ...WARNING, message: 'unless the base model has it' },
      { name: 'no pooler', from: deberta, ...ALONE, change: forDeberta('classifier'), subjects, ...WARNING, help: '"pooler" in modules_to_save' },
      { name: 'the task of a language model', change: [holding(`model.${Q}`, SCORE)], subjects: ['task of the head'], ...WARNING, help: 'SEQ_CLS', ...chosen({ task_type: 'SEQ_CLS' }) },
    ],
  });
});

testCheck(baseTask, {
  from: withBase,
  invalid: [
    {
      change: [set('task_type', 'SEQ_2_SEQ_LM')],
      subjects: ['task'],
      ...WARNING,
      help: '"CAUSAL_LM"',
      ...chosen({ task_type: 'CAUSAL_LM' }),
    },
  ],
});

describe('the name of the base model', () => {
  const found = { subjects: [BASE], ...WARNING };
  // biome-ignore format: a table
  testCheck(baseName, {
    from,
    valid: [
      { name: 'a UNet', change: [set(BASE, null), ...trainedOn('UNet2DConditionModel', 'diffusers.models.unets')] },
      { name: 'a relative path at work', change: [set(BASE, '../models/base')] },
    ],
    invalid: [
      ...[null, '', undefined].map((name) => ({ name: `a base of ${JSON.stringify(name)}`, change: [set(BASE, name)], ...found })),
      ...['/workspace/base', 'C:\\models\\base', '~/base'].map((name) => ({ change: [set(BASE, name)], ...found, message: 'a path of one machine' })),
      { change: [set(BASE, '/data/hub/models--org--model/snapshots/abc1234')], ...found, help: 'write "org/model"', ...chosen({ [BASE]: 'org/model', revision: 'abc1234' }) },
      { change: [set(BASE, '../models/base')], require: 'weights', ...found, message: 'no Hub id' },
      { change: [set(BASE, '.')], ...found, message: 'the adapter itself' },
      { name: 'null in an embedder', ...AS_EMBEDDER, change: [set(BASE, null)], subjects: [BASE], message: 'loading fails' },
    ],
  });
});
