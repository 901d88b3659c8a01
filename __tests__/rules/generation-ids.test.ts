import { llama } from '../../scripts/checkpoints.js';
import { chatFiles } from '../../scripts/tokenizers.js';
import { generationIds } from '../../src/rules/chat/generation-ids.js';
import { generationValues } from '../../src/rules/chat/generation-values.js';
import { whisperTables } from '../../src/rules/chat/generation-whisper.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';

const FILE = 'generation_config.json';
const set = (fields, file = FILE) => Object.entries(fields).map(([key, value]) => edit.set(file, key, value));
const model = (fields, spare = []) => ({
  ...checkpointFiles(llama({ num_hidden_layers: 1, vocab_size: 6 + spare.length, eos_token_id: 5, ...fields }), {
    shards: 1,
  }),
  ...chatFiles({ spare }),
});
const finding = (severity, subject, message, change) => ({
  name: message,
  severity,
  subjects: [subject],
  message,
  change,
});

const fixedTo = (fields) => ({ fix: 'safe', fixed: { [FILE]: fields } });

testCheck(generationValues, {
  from: model(),
  valid: [{ name: 'lists of ids', change: set({ bad_words_ids: [[1], [0, 2]] }) }],
  invalid: [finding('error', 'bad_words_ids', 'bad_words_ids is [1]', set({ bad_words_ids: [1] }))],
});

// From here on the tensors are a Llama's whatever the config says, so other checks may speak too.

testCheck(generationIds, {
  from: {
    ...model({ architectures: ['T5ForConditionalGeneration'], model_type: 't5', is_encoder_decoder: true }),
    [FILE]: { eos_token_id: 5, decoder_start_token_id: 3 },
  },
  others: undefined,
  valid: [{ name: 'bos as the start', change: set({ bos_token_id: 4, decoder_start_token_id: null }) }],
  invalid: [
    finding('error', 'decoder_start_token_id', 'has neither', [edit.unset(FILE, 'decoder_start_token_id')]),
    {
      ...finding('error', 'decoder_start_token_id', 'neither', [
        edit.unset(FILE, 'decoder_start_token_id'),
        edit.set('config.json', 'decoder_start_token_id', 3),
      ]),
      ...fixedTo({ decoder_start_token_id: 3 }),
    },
    finding('error', 'decoder_start_token_id', 'is 6, but the model has 6 tokens', set({ decoder_start_token_id: 6 })),
    finding('warning', 'pad_token_id', 'a batch fails', set({ pad_token_id: 6 })),
  ],
});

const WHISPER = { architectures: ['WhisperForConditionalGeneration'], model_type: 'whisper', decoder_layers: 2 };
const TABLES = { lang_to_id: { '<|en|>': 6 }, task_to_id: { transcribe: 7 }, no_timestamps_token_id: 8 };
const unset = (...keys) => keys.map((key) => edit.unset(FILE, key));

testCheck(whisperTables, {
  from: { ...model(WHISPER, ['<|en|>', '<|transcribe|>', '<|notimestamps|>']), [FILE]: { eos_token_id: 5, ...TABLES } },
  others: undefined,
  valid: [
    { name: 'a language by its code', change: set({ language: 'EN', task: 'transcribe' }) },
    { name: 'a language by its name', change: set({ language: 'english' }) },
    { name: 'an English model', change: [...unset('lang_to_id', 'task_to_id'), ...set({ is_multilingual: false })] },
  ],
  invalid: [
    finding('warning', 'whisper tables', 'when it is given task', unset('task_to_id')),
    finding('warning', 'whisper tables', 'there is no generation_config.json', [edit.remove(FILE)]),
    {
      ...finding('warning', 'whisper tables', 'makes the loader drop', set({ _from_model_config: true })),
      ...fixedTo({ _from_model_config: undefined }),
    },
    {
      ...finding('error', 'task', 'task is "Translate"', set({ task: 'Translate' })),
      ...fixedTo({ task: 'translate' }),
    },
    finding('error', 'whisper tables', 'on its own language', [...unset('lang_to_id'), ...set({ language: 'en' })]),
    finding('error', 'language', 'language is "en-US"', set({ language: 'en-US' })),
    finding('error', 'task', 'task is "transcription"', set({ task: 'transcription' })),
    finding('warning', 'whisper ids', 'is 8 here, but 7', set({ task_to_id: { transcribe: 8 } })),
    finding(
      'warning',
      'alignment_heads',
      '[2,0], which the decoder lacks',
      set({
        alignment_heads: [
          [1, 0],
          [2, 0],
        ],
      }),
    ),
  ],
});
