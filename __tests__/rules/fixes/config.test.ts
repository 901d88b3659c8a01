import { llama } from '../../../scripts/checkpoints.js';
import { chatFiles } from '../../../scripts/tokenizers.js';
import { configFields } from '../../../src/rules/config/fields.js';
import { modelType } from '../../../src/rules/config/model-type.js';
import { olderFields } from '../../../src/rules/config/older-fields.js';
import { padToken } from '../../../src/rules/config/pad-token.js';
import { configSyntax } from '../../../src/rules/config/syntax.js';
import { mistypedKeys } from '../../../src/rules/config/typos.js';
import { checkpointFiles, edit } from '../../support/checks.js';
import { testFixes, WARNING } from '../../support/fixes.js';

const CONFIG = 'config.json';
const from = { ...checkpointFiles(llama({ transformers_version: '5.17.0' }), { shards: 1 }), ...chatFiles() };
const replace = (text, by) => [edit.replace(CONFIG, text, by)];
const [FULL, SLIDING] = ['full_attention', 'sliding_attention'];
const TEXT = JSON.stringify({ ...llama().config, note: 'a // b, }' }, null, 2);
const written = (content) => [edit.write(CONFIG, content)];
const utf16 = () => Buffer.from(`\ufeff${TEXT}`, 'utf16le');

// biome-ignore format: a table
testFixes(configSyntax, from, CONFIG, [
  ['a byte-order mark', written(`\ufeff${TEXT}`), `${CONFIG} encoding`, 'safe', TEXT],
  ['UTF-16', written(utf16()), `${CONFIG} encoding`, 'safe', TEXT],
  ['UTF-16, big-endian', written(utf16().swap16()), `${CONFIG} encoding`, 'safe', TEXT],
  ['Latin-1', written(Buffer.from(TEXT.replace('note', 'é'), 'latin1')), `${CONFIG} encoding`, false],
  ['a trailing comma', written(TEXT.replace(/\n}/, ',$&')), `${CONFIG} syntax`, 'safe', TEXT],
  ['a comment', written(TEXT.replace(/\n}/, ',// "why"$&')), `${CONFIG} syntax`, 'unsafe', TEXT],
  ['a cut', written(TEXT.slice(0, -5)), `${CONFIG} syntax`, false],
]);

// biome-ignore format: a table
testFixes(modelType, from, CONFIG, [
  ['none', { model_type: undefined }, 'model_type', 'safe', { model_type: 'llama' }],
  ['capitals', { model_type: 'Llama' }, 'model_type unknown', 'safe', { model_type: 'llama' }],
  ['a lost letter', { model_type: 'lama' }, 'model_type unknown', 'unsafe', { model_type: 'llama' }],
  ['a later version', { model_type: 'llama9' }, 'model_type unknown', false, undefined, WARNING],
]);

// biome-ignore format: a table
testFixes(configFields, from, CONFIG, [
  ['numbers in quotes', { hidden_size: '64', vocab_size: '96' }, 'hidden_size', 'safe', { hidden_size: 64, vocab_size: 96 }],
  ['a float for an integer', replace('96', '96.0'), 'vocab_size', 'safe', /"vocab_size": 96,/],
  ['an integer for a float', { rms_norm_eps: 1 }, 'rms_norm_eps', 'safe', /"rms_norm_eps": 1\.0/],
  ['a flag in quotes', { mlp_bias: 'False' }, 'mlp_bias', 'safe', { mlp_bias: false }],
  ['null in quotes', { head_dim: 'None' }, 'head_dim', 'safe', { head_dim: null }],
  ['a token for its id', { eos_token_id: '<|im_end|>' }, 'eos_token_id', 'safe', { eos_token_id: 5 }],
  ['no token', { eos_token_id: '<nothing>' }, 'eos_token_id', false],
  ['a list of one id', { pad_token_id: [3] }, 'pad_token_id', 'safe', { pad_token_id: 3 }],
  ['a size in quotes, of an unknown type', { model_type: 'mine', hidden_size: '64' }, 'hidden_size', 'safe', { hidden_size: 64 }, WARNING],
  ['a word for a number', { max_position_embeddings: 'long' }, 'max_position_embeddings', false],
  ['a rope setting in quotes', { rope_theta: '500000.0' }, 'rope_theta', 'safe', /"rope_theta": 500000\.0/],
  ['a short dtype', { dtype: 'bf16' }, 'dtype', 'safe', { dtype: 'bfloat16' }],
  ['another dtype', { dtype: 'fp8' }, 'dtype', false],
  ['an activation in capitals', { hidden_act: 'SiLU' }, 'hidden_act', 'safe', { hidden_act: 'silu' }],
  ['an activation that is near several', { hidden_act: 'selu' }, 'hidden_act', false],
  ['another activation', { hidden_act: 'swiglu' }, 'hidden_act', false],
  ['a list of labels', { id2label: ['bad', 'good'] }, 'id2label', 'safe', { id2label: { 0: 'bad', 1: 'good' } }],
  ['labels the wrong way round', { id2label: { bad: 0, good: 1 } }, 'id2label', 'safe', { id2label: { 0: 'bad', 1: 'good' }, label2id: { bad: 0, good: 1 } }],
  ['too many like layers', { layer_types: Array(6).fill(FULL) }, 'layer_types', 'safe', { layer_types: Array(4).fill(FULL) }],
  ['too many unlike layers', { layer_types: [SLIDING, ...Array(5).fill(FULL)] }, 'layer_types', false],
  ['a width that the heads do not divide', { hidden_size: 66 }, 'num_attention_heads', 'unsafe', { hidden_size: 64 }],
  ['a pad id beyond the rows', { pad_token_id: 96 }, 'pad_token_id', 'unsafe', { pad_token_id: 3 }],
]);

// biome-ignore format: a table
testFixes(mistypedKeys, from, CONFIG, [
  ['a size', replace('vocab_size', 'vocab_sise'), 'vocab_size mistyped', 'safe', /"vocab_size": 96,\n *"tie/],
  ['a value that no tensor shows', replace('{', '{"rope_thetta": 500000.0,'), 'rope_theta mistyped', 'unsafe', /^{"rope_theta": 500000\.0,/, WARNING],
]);

// biome-ignore format: a table
testFixes(padToken, from, CONFIG, [
  ['a classifier', { architectures: ['LlamaForSequenceClassification'] }, 'pad_token_id of a classifier', 'unsafe', { pad_token_id: 3 }, WARNING],
]);

const LLAMA3 = {
  rope_type: 'llama3',
  factor: 8,
  low_freq_factor: 1,
  high_freq_factor: 4,
  original_max_position_embeddings: 8,
};
const scaled = { rope_parameters: { ...LLAMA3, rope_theta: 500_000 } };

// biome-ignore format: a table
testFixes(olderFields, from, CONFIG, [
  ['a scaling that the target has', scaled, 'rope_parameters', 'safe', { rope_scaling: LLAMA3 }, { target: 'transformers@4.43' }],
  ['one that it would refuse', scaled, 'rope_parameters', false, undefined, { target: 'transformers@4.40', help: '4.42 refuses the config' }],
]);
