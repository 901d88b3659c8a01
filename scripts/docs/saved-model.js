// The README's model: a 7B chat model, with its small files in the forms that transformers 5 saves.
import { writeCheckpoint, writeFiles } from '../checkpoints.js';
import { chatFiles } from '../tokenizers.js';
import { llama8b } from './examples.js';

const VOCABULARY = 32_000;

function tokenizerFiles() {
  const filler = Array.from({ length: VOCABULARY - 6 }, (_, i) => `▁${i}`);
  const files = chatFiles({ tokens: ['a', 'b', 'ab', ...filler] });
  const tokenizer = files['tokenizer.json'];
  tokenizer.model.byte_fallback = true;
  tokenizer.pre_tokenizer = { type: 'Metaspace', replacement: '▁', prepend_scheme: 'first', split: false };
  tokenizer.decoder = { type: 'Sequence', decoders: [{ type: 'ByteFallback' }, { type: 'Fuse' }] };
  files['tokenizer_config.json'] = {
    add_bos_token: false,
    backend: 'tokenizers',
    bos_token: '<|endoftext|>',
    eos_token: '<|im_end|>',
    extra_special_tokens: ['<|im_start|>'],
    tokenizer_class: 'LlamaTokenizer',
    unk_token: '<|endoftext|>',
  };
  return files;
}

export function writeSavedModel(folder) {
  const model = llama8b({
    dtype: 'bfloat16',
    max_position_embeddings: 32768,
    rms_norm_eps: 1e-5,
    rope_parameters: { rope_theta: 1_000_000, rope_type: 'default' },
    transformers_version: '5.27.1',
    vocab_size: VOCABULARY,
  });
  writeCheckpoint(folder, model, { shards: 1, index: null, nameOf: () => 'model.safetensors' });
  writeFiles(folder, tokenizerFiles());
}
