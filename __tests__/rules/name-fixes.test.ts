import { checkpointFiles, INDEX, llama, shardName } from '../../scripts/checkpoints.js';
import { unexpectedKeys } from '../../src/rules/adapter/unexpected-keys.js';
import { fileCase } from '../../src/rules/config/file-case.js';
import { parts } from '../../src/rules/pipeline/parts.js';
import { bareBackbone } from '../../src/rules/tensors/bare-backbone.js';
import { wrappedClassName } from '../../src/rules/tensors/wrapped-class.js';
import { wrapperNames } from '../../src/rules/tensors/wrapper-names.js';
import { wrongPrefix } from '../../src/rules/tensors/wrong-prefix.js';
import { damagedShardsCheck } from '../../src/rules/weights/damaged-shards.js';
import { foreignNameCheck } from '../../src/rules/weights/foreign-name.js';
import { interruptedFixCheck } from '../../src/rules/weights/interrupted-fix.js';
import { missingIndexCheck } from '../../src/rules/weights/missing-index.js';
import { missingShardsCheck } from '../../src/rules/weights/missing-shards.js';
import { noWeightsCheck } from '../../src/rules/weights/no-weights.js';
import { edit, safetensors, testCheck } from '../support/checks.js';
import { plus, renamed } from '../support/models.js';
import { loraShapes } from '../support/parts.js';

const SINGLE = 'model.safetensors';
const model = llama({ num_hidden_layers: 2 });
const from = checkpointFiles(model);
const single = checkpointFiles(model, { shards: 1, index: null, nameOf: () => SINGLE });
const sound = { [INDEX]: { weight_map: from[INDEX].weight_map } };
const saved = (name, changed, subject, fix, more = {}) => ({
  name,
  from: checkpointFiles(changed),
  subjects: [subject],
  fix,
  ...(fix && { fixed: sound }),
  ...more,
});
const ALONE = { others: undefined };
const unmerged = renamed(model, /(?<=q_proj\.)/, 'base_layer.');

// biome-ignore format: one row a case
testCheck(wrapperNames, {
  from,
  invalid: [
    saved('compiled twice', renamed(model, /^/, '_orig_mod._orig_mod.'), '_orig_mod.', 'safe'),
    saved('two wrappers', renamed(model, /^/, 'module._orig_mod.'), '_orig_mod.', 'safe', { subjects: ['_orig_mod.', 'module.'] }),
    saved('each layer wrapped', renamed(model, /(?<=layers\.\d\.)/, 'module.'), 'module.', 'safe'),
    saved('what only 4.57 minds', renamed(model, /^/, 'model.'), 'model.model.', 'safe', { severity: 'warning' }),
    saved('an adapter that may be merged', unmerged, 'base_layer', 'unsafe'),
    saved('an adapter that would be dropped', plus(unmerged, 'model.layers.0.self_attn.q_proj.lora_A.default.weight'), 'base_layer', false, ALONE),
    saved('a name that is taken', plus(model, '_orig_mod.model.norm.weight'), '_orig_mod.', false, ALONE),
    { name: 'pointers', from: checkpointFiles(renamed(model, /^/, 'module.'), { pointers: true }), subjects: ['module.'], fix: false },
  ],
});

const wrapped = renamed(model, /^/, 'policy.');
// biome-ignore format: one row a case
testCheck(wrongPrefix, {
  from,
  invalid: [
    saved('a wrapper', wrapped, 'prefix', 'safe'),
    saved('a wrapper with a head of its own', plus(wrapped, 'value.weight'), 'prefix', 'unsafe', { ...ALONE, fixed: {} }),
  ],
});

const BERT = {
  model_type: 'bert',
  architectures: ['BertModel'],
  num_hidden_layers: 0,
  hidden_size: 8,
  num_attention_heads: 1,
  vocab_size: 400,
  max_position_embeddings: 8,
};
const ENCODER = {
  'embeddings.word_embeddings.weight': [400, 8],
  'embeddings.position_embeddings.weight': [8, 8],
  'embeddings.token_type_embeddings.weight': [2, 8],
  'embeddings.LayerNorm.weight': [8],
  'embeddings.LayerNorm.bias': [8],
  'pooler.dense.weight': [8, 8],
  'pooler.dense.bias': [8],
};
const encoder = (prefix) =>
  safetensors(Object.fromEntries(Object.entries(ENCODER).map(([name, shape]) => [prefix + name, ['F32', shape]])));
testCheck(wrongPrefix, {
  from: { 'config.json': BERT, [SINGLE]: encoder('') },
  ...ALONE,
  invalid: [
    {
      name: 'an optional pooler',
      change: [edit.write(SINGLE, encoder('backbone.'))],
      subjects: ['prefix'],
      fix: 'safe',
      fixed: { [SINGLE]: Object.keys(ENCODER) },
    },
  ],
});

testCheck(bareBackbone, {
  from,
  invalid: [saved('no prefix', renamed(model, /^model\./, ''), 'bare', 'safe', { severity: 'warning' })],
});

testCheck(wrappedClassName, {
  from,
  invalid: [
    {
      change: [edit.set('config.json', 'architectures', ['FSDPLlamaForCausalLM'])],
      subjects: ['architectures'],
      severity: 'warning',
      fix: 'safe',
      fixed: { 'config.json': { architectures: ['LlamaForCausalLM'] } },
    },
  ],
});

const ADAPTER = 'adapter_model.safetensors';
const [P, Q] = ['base_model.model.', 'model.layers.0.self_attn.q_proj'];
const adapterNames = (prefix, name = '', head = '') => [
  `${prefix}${Q}.lora_A${name}.weight`,
  `${prefix}${Q}.lora_B${name}.weight`,
  `${prefix}score${head}.weight`,
];
const adapter = (names) =>
  safetensors(Object.fromEntries(names.map((name) => [name, ['F32', name.includes('_B') ? [64, 4] : [4, 64]]])));
const misnamed = (subject, names, fix, more = {}) => ({
  name: `${subject} ${fix}`,
  change: [edit.write(ADAPTER, adapter(names))],
  subjects: [subject],
  fix,
  ...(fix && { fixed: { [ADAPTER]: adapterNames(P) } }),
  ...ALONE,
  ...more,
});

testCheck(unexpectedKeys, {
  from: {
    'adapter_config.json': {
      peft_type: 'LORA',
      task_type: 'SEQ_CLS',
      base_model_name_or_path: 'org/base',
      r: 4,
      target_modules: ['q_proj'],
      modules_to_save: ['score'],
    },
    [ADAPTER]: adapter(adapterNames(P)),
  },
  invalid: [
    misnamed('doubled prefix', adapterNames(P + P), 'safe'),
    misnamed('no prefix', adapterNames(''), 'unsafe', { severity: 'warning' }),
    misnamed('adapter name', adapterNames(P, '.default', '.modules_to_save.default'), 'safe'),
    misnamed('adapter name', [...adapterNames(P, '.a'), ...adapterNames(P, '.b')], false),
  ],
});

const SECOND = shardName(2, 3);
const DOWNLOAD = SECOND.replace('.', ' (1).');
const moved = (file, to, subject, fix, more = {}) => ({
  change: [edit.rename(file, to)],
  subjects: [subject],
  fix,
  ...(fix && { fixed: { [to]: null } }),
  ...more,
});

testCheck(missingShardsCheck, {
  from,
  invalid: [
    moved(SECOND, DOWNLOAD, 'misnamed', 'safe'),
    {
      change: [edit.replace(INDEX, /model(?=-00002)/g, 'Model')],
      subjects: ['misnamed'],
      fix: 'safe',
      fixed: sound,
    },
    {
      name: 'two downloads',
      change: [edit.rename(SECOND, DOWNLOAD), edit.write(DOWNLOAD.replace('(1)', '(2)'), from[SECOND])],
      subjects: ['misnamed'],
      fix: false,
    },
  ],
});

testCheck(missingIndexCheck, { from, invalid: [moved(INDEX, 'mine.safetensors.index.json', 'index', 'safe', ALONE)] });

testCheck(fileCase, {
  from,
  valid: [{ name: 'a second download', change: [edit.write('config (1).json', from['config.json'])] }],
  invalid: [
    moved('config.json', 'Config.json', 'Config.json case', 'safe', ALONE),
    moved('config.json', 'config (1).json', 'config (1).json name', 'safe', ALONE),
    moved('config.json', 'config.json.txt', 'config.json.txt name', 'safe', ALONE),
  ],
});

const stamped = { ...single, 'config.json': { ...model.config, transformers_version: '5.17.0' } };
const REQUIRED = { require: 'weights', ...ALONE };

testCheck(foreignNameCheck, {
  from: stamped,
  ...REQUIRED,
  invalid: [
    moved(SINGLE, 'pytorch_model.safetensors', 'misnamed', 'unsafe'),
    moved(SINGLE, 'diffusion_pytorch_model.safetensors', 'misnamed', 'unsafe'),
    {
      name: 'an adapter',
      from: {
        'adapter_config.json': { peft_type: 'LORA', r: 4, target_modules: ['q_proj', 'v_proj'] },
        [SINGLE]: safetensors(
          Object.fromEntries(Object.entries(loraShapes()).map(([name, shape]) => [name, ['F32', shape]])),
        ),
      },
      subjects: ['misnamed'],
      fix: 'unsafe',
      fixed: { 'adapter_model.safetensors': Object.keys(loraShapes()) },
    },
  ],
});

testCheck(noWeightsCheck, {
  from: single,
  valid: [
    {
      name: 'the model.bin of CTranslate2',
      from: stamped,
      change: [edit.remove(SINGLE), edit.write('model.bin', '\x06\0\0\0WhisperSpec')],
      ...REQUIRED,
    },
  ],
  invalid: [
    moved(SINGLE, 'merged.safetensors', 'misnamed', 'safe'),
    moved(SINGLE, 'weights.safetensors', 'misnamed', 'unsafe', { from: stamped, ...REQUIRED }),
    {
      name: 'two files to choose from',
      change: [edit.rename(SINGLE, 'a.safetensors'), edit.write('b.safetensors', single[SINGLE])],
      subjects: ['misnamed'],
      fix: false,
    },
  ],
});

const asBin = (number, total) => `pytorch_${shardName(number, total).replace('safetensors', 'bin')}`;
testCheck(damagedShardsCheck, {
  from: single,
  invalid: [
    moved(SINGLE, 'pytorch_model.bin', 'pytorch_model.bin', 'safe'),
    {
      name: 'shards that are safetensors',
      from: checkpointFiles(model, { nameOf: asBin, index: 'pytorch_model.bin.index.json' }),
      subjects: [asBin(1, 3)],
      fix: 'safe',
      fixed: { ...sound, [asBin(1, 3)]: null },
    },
  ],
});

const SCHEDULER = 'scheduler/scheduler_config.json';
testCheck(parts, {
  from: {
    'model_index.json': { _class_name: 'MyPipeline', scheduler: ['diffusers', 'DDIMScheduler'] },
    [SCHEDULER]: { _class_name: 'DDIMScheduler' },
  },
  ...ALONE,
  invalid: ['config', 'scheduler'].map((name) => moved(SCHEDULER, `scheduler/${name}.json`, 'scheduler', 'safe')),
});

testCheck(interruptedFixCheck, {
  from,
  valid: [{ change: [edit.write('.shard-lint-fix.mine.tmp', '')] }],
  invalid: [
    { change: [edit.write('.shard-lint-fix.json', [])], subjects: ['journal'], help: 'fix . --write' },
    { change: [edit.write('.shard-lint-fix.0.77.tmp', '')], subjects: ['leftovers'], severity: 'warning' },
  ],
});
