// An 8B chat model with a tokenizer of Llama 3's size: 128,000 tokens, 280,000 merges and 256 added tokens.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { llama, WIDE, writeCheckpoint, writeFiles } from '../checkpoints.js';
import { chatFiles } from '../tokenizers.js';
import { CLI, medians } from './measure.js';
import { mb, ms, ratio } from './rows.js';

const FLOOR = fileURLToPath(new URL('chat-floor.cjs', import.meta.url));
const [TOKENS, MERGES, ADDED] = [128_000, 280_000, 256];

/** Tokens grow by a letter at either end, and each way to split one into two others is a merge. */
function bytePairs() {
  const letters = [...'Ġetaoinsr'];
  const tokens = [...letters];
  const known = new Set(tokens);
  for (let seed = 1; tokens.length < TOKENS; ) {
    seed = (seed * 48_271) % 2_147_483_647;
    const [stem, letter] = [tokens[seed % tokens.length], letters[(seed >> 20) % letters.length]];
    const token = seed & 64 ? stem + letter : letter + stem;
    if (token.length < 11 && !known.has(token)) tokens.push(token);
    known.add(tokens.at(-1));
  }
  const merges = tokens
    .flatMap((token) => [...token].map((_, i) => [token.slice(0, i), token.slice(i)]))
    .filter((pair) => pair.every((part) => known.has(part)));
  const step = merges.length / MERGES;
  return { tokens, merges: Array.from({ length: MERGES }, (_, i) => merges[Math.floor(i * step)]) };
}

export const CHAT_MODEL = {
  *chat(folder) {
    writeCheckpoint(folder, llama({ ...WIDE, num_hidden_layers: 32, vocab_size: TOKENS + ADDED }), { shards: 4 });
    const spare = Array.from({ length: ADDED - 3 }, (_, i) => `<|reserved_${i}|>`);
    writeFiles(folder, chatFiles({ ...bytePairs(), spare }));
    const { size } = statSync(join(folder, 'tokenizer.json'));
    const commands = [CLI, FLOOR].map((program) => [program, '.']);
    yield [
      `8B chat model, tokenizer.json of ${mb(size)}: time against the floor`,
      ...ratio(...medians(commands, folder, 11), ms, 2),
    ];
  },
};
