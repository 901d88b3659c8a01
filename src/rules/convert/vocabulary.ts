import { defineCheck, type Fix, loadsWrong, type Problem, safeFix, setKey } from '../../engine/check.js';
import { type Converted, converted, untried } from '../../expect/convert/converted.js';
import { PIECES_FILE, vocabularyRoute } from '../../expect/convert/vocabulary.js';
import type { Fact } from '../../facts/context.js';
import { embeddingRows } from '../../facts/embedding-rows.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { isUnfetched, unreadFile } from '../../facts/unread.js';
import { asCount, asObject, type JsonObject, objectIn } from '../../formats/json/json.js';
import { readSentencePiece } from '../../formats/tokenizer/sentencepiece.js';
import { agree, count, digits, list, quoted } from '../../util/words.js';
import { CONVERTER, convertCheck, NO_LOAD } from './facts.js';

/** A GGUF for text never meets these. */
const NOT_IN_TEXT = /image|img|video|audio|pad/i;

/** What the route through tokenizer.model reads. */
const pieces = (async ({ folder, ask }) => {
  if ((await ask(vocabularyRoute)) !== 'pieces') return undefined;
  const { bytes, ...file } = await folder.bytes(PIECES_FILE);
  const listed = objectIn(await folder.json('added_tokens.json')) ?? {};
  const read = bytes && readSentencePiece(bytes);
  return {
    file,
    isRead: Boolean(bytes),
    listed,
    fault: read?.fault,
    size: read && !read.fault ? read.vocabulary.size : Infinity,
  };
}) satisfies Fact<unknown>;

const placeOf = ({ files, settingsFile }: Tokenizer) => ({ file: (files[0] ?? settingsFile).path });

function absent({ config, name, facts }: Converted, read?: Tokenizer): Problem {
  const otherwise = facts.routes?.gpt2 === 'hash' && read?.json?.kind === 'byte-level';
  return {
    subject: 'converter tokenizer',
    message: read
      ? `there is no ${PIECES_FILE}, which ${CONVERTER} needs for ${name}${otherwise ? ' unless tokenizer_class is "GPT2Tokenizer"' : ''}`
      : 'there are no tokenizer files, and a GGUF holds its vocabulary',
    help: otherwise
      ? 'restore the tokenizer_class of the source model'
      : `copy ${read ? PIECES_FILE : 'the tokenizer’s files'} from the source model`,
    at: { file: config.path },
    lacks: [read ? PIECES_FILE : 'tokenizer_config.json'],
    explains: [{ about: 'preprocessor' }],
  };
}

/** transformers 4 wrote the added tokens there too. */
function listingTokens({ files, settingsFile, settings }: Tokenizer): Fix | undefined {
  if (!objectIn(settingsFile)) return undefined;
  const tokens = objectIn(files[0])?.added_tokens as readonly JsonObject[];
  const decoder = {
    ...Object.fromEntries(tokens.map(({ id, ...token }) => [id, token])),
    ...asObject(settings.added_tokens_decoder),
  };
  return safeFix(
    'list the added tokens in added_tokens_decoder',
    setKey(settingsFile, ['added_tokens_decoder'], decoder),
  );
}

function* lostTokens(read: Tokenizer, from: number, rows: number, listed: JsonObject): Iterable<Problem> {
  const decoder = asObject(read.settings.added_tokens_decoder) ?? {};
  const lost = (read.json?.added ?? []).filter(
    ({ id, text }) => id >= from && id < rows && !(id in decoder) && listed[text] !== id && !NOT_IN_TEXT.test(text),
  );
  if (!lost.length) return;
  yield {
    subject: 'converter added tokens',
    items: lost.map(({ text }) => text),
    impacts: [loadsWrong('llama.cpp', { does: `splits ${agree(lost.length, 'it', 'them')} into pieces` })],
    message: `${CONVERTER} reads ${PIECES_FILE}, and only tokenizer.json has ${list(lost.map(({ text }) => quoted(text)))}`,
    help: 'list the added tokens in added_tokens_decoder of tokenizer_config.json',
    at: { ...placeOf(read), key: lost[0]?.key },
    fix: listingTokens(read),
  };
}

function* counts(route: string, read: Tokenizer, rows: number): Iterable<Problem> {
  const { size } = read.tokens;
  if (!size || size === rows) return;
  const problem = {
    subject: 'converter rows',
    message: `the tokenizer has ${count(size, 'token')} and vocab_size is ${digits(rows)}`,
    at: placeOf(read),
    explains: [{ about: 'rows' as const }],
  };
  const resizing = `call model.resize_token_embeddings(${size}) and save the model`;
  if (route === 'hash' && size > rows) yield { ...problem, help: `${resizing}, or remove the last tokens` };
  if (route !== 'unpadded') return;
  yield {
    ...problem,
    impacts: NO_LOAD,
    message: `${problem.message}, which ${CONVERTER} does not even out from tokenizer.json`,
    help: read.names.includes(PIECES_FILE) ? resizing : `copy ${PIECES_FILE} from the source model, or ${resizing}`,
  };
}

export const vocabularyInConverter = defineCheck({
  ...convertCheck,
  what: 'the vocabulary for llama.cpp',
  needs: { converted },
  optional: { route: vocabularyRoute, read: tokenizer, pieces, embeddingRows },
  *run({ checkpoint, converted, route, read, pieces, embeddingRows }) {
    const { facts, name, value } = converted;
    if (!read && checkpoint.require === 'index') return yield untried('there are no such files');
    if (route === 'fails') return yield absent(converted, read);
    const file = pieces?.file ?? read?.files[0];
    if (file && (pieces ? !pieces.isRead : isUnfetched(file))) return yield unreadFile(file);
    if (!route || !read) {
      if (facts.tried) yield untried(`${name} was not tried with this kind of tokenizer`);
      return;
    }
    // Mamba's embedding is padded beyond its vocab_size.
    const rows = Math.max(
      asCount(value('vocab_size')) ?? 0,
      /mamba/.test(facts.architecture) ? (embeddingRows?.count ?? 0) : 0,
    );
    if (pieces?.fault) {
      yield {
        subject: 'converter pieces',
        message: `${PIECES_FILE} ${pieces.fault.cause}, and ${CONVERTER} takes it before any other file`,
        help: 'restore it from the source model, or remove it if that has none',
        at: { file: pieces.file.path },
      };
    } else if (pieces) yield* lostTokens(read, pieces.size, rows, pieces.listed);
    else if (rows) yield* counts(route, read, rows);
    const lacking = (facts.tokens ?? []).filter((token) => !read.tokens.added.has(token));
    if (route !== 'hash' || !read.json || !lacking.length) return;
    yield {
      subject: 'converter special tokens',
      items: lacking,
      message: `the tokenizer has no added ${list(lacking.map(quoted))}, which ${CONVERTER} looks up for ${name}`,
      help: 'use the tokenizer of the source model',
      at: placeOf(read),
    };
  },
});
