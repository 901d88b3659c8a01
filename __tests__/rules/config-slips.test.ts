import { llama, without } from '../../scripts/checkpoints.js';
import { configFields } from '../../src/rules/config/fields.js';
import { padToken } from '../../src/rules/config/pad-token.js';
import { ropeSpellings } from '../../src/rules/config/rope-spellings.js';
import { mistypedKeys } from '../../src/rules/config/typos.js';
import { sharedWith } from '../../src/rules/sharing.js';
import { vllmSharing } from '../../src/rules/vllm/shared.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import { configured, having } from '../support/models.js';

const folderOf = (model) => checkpointFiles(model, { shards: 1 });
const from = folderOf(llama());
const fields = (values) => ({
  change: Object.entries(values).map(([key, value]) => edit.set('config.json', key, value)),
});
const warns = (values, subject, message, rest = {}) => ({
  ...fields(values),
  subjects: [subject],
  severity: 'warning',
  message,
  ...rest,
});

const PLAIN = { rope_type: 'default', rope_theta: 500_000 };
const LINEAR = { rope_type: 'linear', factor: 2.5 };
const SPELLINGS = 'rope spellings';

testCheck(ropeSpellings, {
  from: folderOf(llama({ rope_parameters: PLAIN, transformers_version: '5.27.1' })),
  // What transformers 4 makes of these is another check's matter.
  others: undefined,
  valid: [
    fields({ rope_theta: 500_000 }),
    fields({ rope_scaling: null }),
    fields({ rope_scaling: LINEAR, rope_theta: 500_000 }),
    fields({ rope_scaling: { ...LINEAR, rope_theta: 500_000 } }),
    fields({ rope_scaling: LINEAR, rope_parameters: { ...PLAIN, rope_theta: 10_000 } }),
    fields({ rope_scaling: LINEAR, rope_parameters: { ...PLAIN, rope_theta: 1_000_000 }, model_type: 'mixtral' }),
    fields({ rope_parameters: { rope_type: 'default', rope_thetta: 5 } }),
  ],
  invalid: [
    {
      ...fields({ rope_scaling: LINEAR }),
      subjects: [SPELLINGS],
      message: '10000 in place of 500000',
      others: [],
      fix: 'safe',
      fixed: { 'config.json': /"rope_theta": ?500000\.0/ },
    },
    warns({ rope_theta: 1_000_000 }, SPELLINGS, 'ignores rope_theta and keeps 500000'),
    warns({ rope_scaling: LINEAR, rope_theta: 7 }, SPELLINGS, 'ignores the rope_theta of 500000'),
    warns(
      { rope_scaling: LINEAR, rope_theta: 500_000, rope_parameters: { ...PLAIN, rope_type: 'dynamic' } },
      SPELLINGS,
      '"dynamic" scaling',
    ),
    warns({ rope_parameters: LINEAR }, SPELLINGS, 'has no rope_theta'),
  ],
});

testCheck(sharedWith(vllmSharing)(mistypedKeys), {
  from,
  valid: [
    fields({ rope_thetta: 5, rope_theta: 500_000 }),
    fields({ rms_norm_esp: 1e-6 }),
    fields({ eos_token_ids: 0, _num_labels: 3 }),
    { ...fields({ rope_thetta: 5, auto_map: { AutoConfig: 'own.Config' } }), others: undefined },
  ],
  invalid: [
    warns({ rope_thetta: 500_000 }, 'rope_theta mistyped', '"rope_thetta"', { help: 'rename it to rope_theta' }),
    warns({ 'Max-Position-Embeddings': 64 }, 'max_position_embeddings mistyped', 'ignored'),
    warns({ rope_scaling: { ...LINEAR, rope_teta: 5 } }, 'rope_scaling.rope_theta mistyped', '"rope_teta"'),
    ...['num_hidden_layers', 'num_key_value_heads', 'intermediate_size'].flatMap((field) =>
      [undefined, 'vllm'].map((target) => ({
        name: `a mistyped ${field} is the one error for ${target ?? 'transformers'}`,
        target,
        change: [edit.unset('config.json', field), edit.set('config.json', field.slice(0, -1), llama().config[field])],
        subjects: [`${field} mistyped`],
        severity: 'error',
        message: 'the default does not fit model.layers.',
        others: [],
      })),
    ),
  ],
});

const classifier = having(without(llama({ architectures: ['LlamaForSequenceClassification'] }), /lm_head/), {
  'score.weight': [2, 64],
});
const CLASSIFIER = 'pad_token_id of a classifier';

testCheck(padToken, {
  from,
  valid: [
    {
      name: 'a classifier with no tokenizer',
      from: checkpointFiles(classifier, { tokenizer: false }),
      others: undefined,
    },
    { name: 'a classifier with one', from: folderOf(configured(classifier, { pad_token_id: 0 })) },
    {
      change: [edit.set('config.json', 'pad_token_id', -1), edit.write('generation_config.json', { pad_token_id: 0 })],
      others: undefined,
    },
  ],
  invalid: [
    warns({ pad_token_id: -1 }, 'pad_token_id negative', 'index out of range'),
    {
      ...warns({}, CLASSIFIER, 'Cannot handle batch sizes'),
      name: 'a classifier with none',
      from: folderOf(classifier),
    },
    { ...warns({ pad_token_id: -1 }, CLASSIFIER, 'scores the padding'), from: folderOf(classifier) },
  ],
});

const DINO = { model_type: 'dinov2', architectures: ['Dinov2Model'], hidden_act: 'swiglu' };
const mistral = configured(llama({ num_key_value_heads: 8 }), {
  model_type: 'mistral',
  architectures: ['MistralForCausalLM'],
  num_key_value_heads: undefined,
});

testCheck(configFields, {
  from,
  valid: [{ ...fields({ ...DINO, use_swiglu_ffn: true }), others: undefined }],
  invalid: [
    { ...fields(DINO), subjects: ['hidden_act'], others: undefined },
    { ...fields({ use_cache: null, transformers_version: '4.40.0' }), subjects: ['use_cache'] },
    {
      ...fields({ tie_word_embeddings: null }),
      from: folderOf(without(llama(), /lm_head/)),
      subjects: ['tie_word_embeddings'],
    },
    {
      ...warns({}, 'num_key_value_heads', '8 by default'),
      name: 'tensors made for a default that does not divide',
      from: folderOf(mistral),
    },
  ],
});
