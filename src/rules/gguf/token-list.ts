import { breaksSomeUses, defineCheck, fails, loadsWrong, type Problem } from '../../engine/check.js';
import { knownModel, tokenTexts } from '../../expect/gguf/facts.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { count, digits, quoted } from '../../util/words.js';
import { CONVERT, ggufCheck, tokenId, tokenKey } from './shared.js';

/** What older converters wrote for "no such token". */
const MINUS_ONE = 2 ** 32 - 1;

function* repeatedToken(texts: readonly string[]): Iterable<Problem> {
  const seen = new Set<string>();
  // llama.cpp names the empty tokens itself, and bytes that are not UTF-8 only look alike here.
  const id = texts.findIndex((text) => seen.size === seen.add(text).size && text !== '' && !text.includes('\ufffd'));
  if (id < 0) return;
  yield {
    subject: 'tokens',
    message: `tokenizer.ggml.tokens has ${quoted(texts[id])} as both ${texts.indexOf(texts[id] as string)} and ${id}, and llama.cpp aborts on that`,
    help: `rename one of the two in the tokenizer, and ${CONVERT}`,
  };
}

function* idsOutOfRange(model: GgufModel, size: number): Iterable<Problem> {
  for (const role of ['eos', 'bos', 'eot', 'eom', 'unknown', 'padding']) {
    const id = tokenId(model, role) ?? 0;
    if (id < size || (id === MINUS_ONE && role !== 'eos')) continue;
    const impact =
      role === 'eos'
        ? loadsWrong('llama.cpp', { does: 'ends answers at some other token' })
        : breaksSomeUses('llama.cpp', { does: 'falls back on its default' });
    yield {
      subject: tokenKey(role),
      impacts: [impact],
      message: `${tokenKey(role)} is ${digits(id)}, but there are ${count(size, 'token')}`,
      help: 'set the right id with gguf-set-metadata',
    };
  }
}

export const tokenList = defineCheck({
  ...ggufCheck,
  what: 'the tokens',
  impacts: [fails('llama.cpp')],
  needs: { gguf: knownModel },
  optional: { texts: tokenTexts },
  *run({ gguf: { model }, texts }) {
    if (!texts?.length) return;
    yield* repeatedToken(texts);
    yield* idsOutOfRange(model, texts.length);
  },
});
