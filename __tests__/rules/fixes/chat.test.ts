import { llama } from '../../../scripts/checkpoints.js';
import { chatFiles } from '../../../scripts/tokenizers.js';
import { generationIds } from '../../../src/rules/chat/generation-ids.js';
import { generationValues } from '../../../src/rules/chat/generation-values.js';
import { stopIds } from '../../../src/rules/chat/stop-ids.js';
import { addedIds } from '../../../src/rules/tokenizer/added-ids.js';
import { tokenizerClass } from '../../../src/rules/tokenizer/class.js';
import { tokenizerFiles } from '../../../src/rules/tokenizer/files.js';
import { savedState } from '../../../src/rules/tokenizer/saved-state.js';
import { checkpointFiles, edit } from '../../support/checks.js';
import { testFixes, WARNING } from '../../support/fixes.js';

const [GENERATION, SETTINGS, TOKENIZER] = ['generation_config.json', 'tokenizer_config.json', 'tokenizer.json'];
const model = llama({ num_hidden_layers: 1, vocab_size: 6, eos_token_id: 5 });
const from = { ...checkpointFiles(model, { shards: 1 }), ...chatFiles() };
const sampling = (fields) => ({ do_sample: true, ...fields });

// biome-ignore format: a table
testFixes(generationValues, from, GENERATION, [
  ['the text of a token', { eos_token_id: ['<|im_end|>', '3'] }, 'eos_token_id', 'safe', { eos_token_id: [5, 3] }],
  ['the text of no token', { eos_token_id: '</s>' }, 'eos_token_id', false],
  ['a list of one pad id', { pad_token_id: [3] }, 'pad_token_id', 'safe', { pad_token_id: 3 }],
  ['a list of pad ids', { pad_token_id: [3, 5] }, 'pad_token_id', false],
  ['top_k turned off', sampling({ top_k: -1 }), 'top_k', 'safe', { top_k: 0 }],
  ['a whole temperature', sampling({ temperature: 2 }), 'temperature', 'safe', /"temperature": 2\.0/],
  ['top_p in quotes', sampling({ top_p: '0.9' }), 'top_p', 'safe', { top_p: 0.9 }],
  ['no temperature', sampling({ temperature: 0 }), 'temperature', 'unsafe', { do_sample: false }],
  ['a negative temperature', sampling({ temperature: -0.5 }), 'temperature', false],
  ['a flag in quotes', { early_stopping: 'False' }, 'early_stopping', 'safe', { early_stopping: false }],
  ['no bad words', { bad_words_ids: [] }, 'bad_words_ids', 'safe', { bad_words_ids: undefined }],
  ['a cache in capitals', { cache_implementation: 'Static' }, 'cache_implementation', 'safe', { cache_implementation: 'static' }],
  ['no limit', { max_new_tokens: -1 }, 'max_new_tokens', 'unsafe', { max_new_tokens: undefined }],
  ['many greedy answers', { num_return_sequences: 2 }, 'num_return_sequences', 'unsafe', { num_return_sequences: undefined }],
]);

// biome-ignore format: a table
testFixes(stopIds, from, GENERATION, [
  ['another end', { eos_token_id: 3 }, 'end', 'unsafe', { eos_token_id: [3, 5] }, WARNING],
  ['an end beyond the rows', { eos_token_id: 50256 }, 'end', 'unsafe', { eos_token_id: 5 }],
  ['none', [edit.write(GENERATION, {})], 'end', 'unsafe', { eos_token_id: 5 }],
]);

testFixes(generationIds, from, GENERATION, [
  ['a pad id beyond the rows', { pad_token_id: 9 }, 'pad_token_id', 'unsafe', { pad_token_id: 3 }, WARNING],
]);

// biome-ignore format: a table
testFixes(tokenizerFiles, from, SETTINGS, [
  ['a side in capitals', { padding_side: 'Left' }, 'padding_side', 'safe', { padding_side: 'left' }],
  ['a length in quotes', { model_max_length: '512' }, 'model_max_length', 'safe', { model_max_length: 512 }],
  ['a token by its id', { eos_token: 5 }, 'eos_token', 'unsafe', { eos_token: '<|im_end|>' }],
  ['the name of a method', { add_special_tokens: true }, 'add_special_tokens', 'safe', { add_special_tokens: undefined }],
]);

// biome-ignore format: a table
testFixes(tokenizerClass, from, SETTINGS, [
  ['a typo', { tokenizer_class: 'Qwen2TokenzerFast' }, 'class', 'unsafe', { tokenizer_class: 'Qwen2TokenizerFast' }, WARNING],
  ['another family', { tokenizer_class: 'LlamaTokenizerFast' }, 'class', 'unsafe', { tokenizer_class: 'PreTrainedTokenizerFast' }, { target: 'transformers@4.57' }],
]);

const truncation = { direction: 'Right', max_length: 8, strategy: 'LongestFirst', stride: 0 };
testFixes(savedState, from, TOKENIZER, [
  ['truncation', { truncation }, 'saved lengths', 'unsafe', { truncation: null }, WARNING],
]);

const framed = (id) => ({ post_processor: { type: 'BertProcessing', cls: ['<|im_start|>', id], sep: ['a', 0] } });
testFixes(addedIds, from, TOKENIZER, [['a stale id', framed(1), 'post_processor', 'unsafe', framed(4), WARNING]]);
