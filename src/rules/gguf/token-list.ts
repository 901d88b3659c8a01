import { breaksSomeUses, defineCheck, fails, loadsWrong, type Problem } from '../../engine/check.js';
import { knownModel } from '../../expect/gguf/facts.js';
import { type GgufModel, tokenKey } from '../../formats/weights/gguf/model.js';
import { SPACES } from '../../formats/weights/gguf/summary.js';
import { count, digits, quoted } from '../../util/words.js';
import { CONVERT, ggufCheck } from './shared.js';

/** What older converters wrote for "no such token". */
const MINUS_ONE = 2 ** 32 - 1;

function* repeatedToken(model: GgufModel): Iterable<Problem> {
  const ids = model.tokens?.tokens?.repeated;
  if (!ids) return;
  yield {
    subject: 'tokens',
    message: `tokenizer.ggml.tokens has ${quoted(model.tokenText(ids[0]))} as both ${ids.join(' and ')}, and llama.cpp aborts on that`,
    help: `rename one of the two in the tokenizer, and ${CONVERT}`,
  };
}

function* idsOutOfRange(model: GgufModel, size: number): Iterable<Problem> {
  for (const role of ['eos', 'bos', 'eot', 'eom', 'unknown', 'padding']) {
    const id = model.tokenId(role) ?? 0;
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

/** SentencePiece spells with bytes what it has no token for, and llama.cpp throws where that fails too. */
function* lacksBytes(model: GgufModel): Iterable<Problem> {
  if (model.text('tokenizer.ggml.model') !== 'llama' || model.tokens?.tokens?.byteTokens !== 0) return;
  const [space, newline] = SPACES.map((text) => model.idOf(text) !== undefined);
  const what = space ? (newline ? 'a character that has no token' : 'a newline') : 'a space';
  yield {
    subject: 'byte tokens',
    impacts: [(space ? breaksSomeUses : fails)('llama.cpp')],
    message: `tokenizer.ggml.model is "llama", which is SentencePiece, but there are no tokens <0x00> to <0xFF>, so llama.cpp aborts on a prompt with ${what}`,
    help: `${CONVERT}; a byte-level BPE vocabulary is "gpt2", with its merges`,
  };
}

export const tokenList = defineCheck({
  ...ggufCheck,
  what: 'the tokens',
  impacts: [fails('llama.cpp')],
  needs: { gguf: knownModel },
  *run({ gguf: { model } }) {
    if (!model.tokens?.length) return;
    yield* repeatedToken(model);
    yield* lacksBytes(model);
    yield* idsOutOfRange(model, model.tokens.length);
  },
});
