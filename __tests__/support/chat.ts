import { llama } from '../../scripts/checkpoints.js';
import { chatFiles } from '../../scripts/tokenizers.js';
import { editJson, saved, write } from './files.js';
import { findings } from './run.js';

export const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 900\n`;

/** A chat model of six tokens: a, b, ab, <|endoftext|>, <|im_start|> and <|im_end|>. */
export function chatModel(fields = {}, tokenizer = {}) {
  const folder = saved(llama({ num_hidden_layers: 1, vocab_size: 6, eos_token_id: 5, ...fields }), { shards: 1 });
  for (const [name, content] of Object.entries(chatFiles(tokenizer))) write(folder, name, content);
  return folder;
}

export const withFields = (folder, name, fields) => editJson(folder, name, (value) => Object.assign(value, fields));

/** Each finding as "error invalid-tokenizer: message". */
export const said = async (folder, options) =>
  (await findings(folder, options)).map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);

/** A SentencePiece model with these pieces and empty trainer settings. */
export function sentencePiece(pieces) {
  const field = (number, bytes) => Buffer.concat([Buffer.from([number * 8 + 2, bytes.length]), bytes]);
  const score = Buffer.from([0x15, 0, 0, 0, 0]);
  const entries = pieces.map((piece) => field(1, Buffer.concat([field(1, Buffer.from(piece)), score])));
  return Buffer.concat([...entries, field(2, Buffer.from([0x18, 2]))]);
}
