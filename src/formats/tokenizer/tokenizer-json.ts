import { quoted } from '../../util/words.js';
import { asCount, asObject, asString, isObject, type JsonObject, type JsonPath, type JsonText } from '../json/json.js';
import { mergeError } from './merges.js';
import { decimalPointError } from './spelling.js';
import { MODELS, stepError } from './steps.js';
import {
  isId,
  listedVocabulary,
  mappedVocabulary,
  type Read,
  type Vocabulary,
  type VocabularyError,
} from './vocabulary.js';

/** How text is cut before the vocabulary is consulted. */
export type TokenizerKind = 'byte-level' | 'SentencePiece' | 'WordPiece';

/** Where a space is put before text, in the words of `prepend_scheme`: `always` is after each special token too. */
export type PrependScheme = 'always' | 'first' | 'never';

/** A token with the id that a file writes for it. */
export interface WrittenToken {
  readonly text: string;
  readonly id: number;
  readonly key: JsonPath;
}

export interface TokenizerJson {
  readonly vocabulary: Vocabulary;
  readonly added: readonly WrittenToken[];
  readonly kind?: TokenizerKind;
  /** For the SentencePiece kind. */
  readonly prependScheme?: PrependScheme;
  /** Its merges are pairs, not texts with a space. */
  readonly hasMergePairs: boolean;
  /** The length of a saved truncation. */
  readonly truncatesAt?: number;
  /** The length of a saved padding, where that is fixed. */
  readonly padsTo?: number;
  /** What the post-processor puts around every text. */
  readonly framing: readonly (WrittenToken & { readonly isBefore: boolean })[];
  /** The model's unknown token, when it can be emitted and the vocabulary lacks it. */
  readonly absentUnknown?: string;
  /** A Unigram model that can meet an unknown character has no id for it. */
  readonly lacksUnknownId: boolean;
}

const FLAGS = ['single_word', 'lstrip', 'rstrip', 'normalized', 'special'];

const isScored = (entry: unknown): boolean =>
  Array.isArray(entry) && entry.length === 2 && typeof entry[0] === 'string' && Number.isFinite(entry[1]);

/** Early files name no type. */
const typeOfModel = ({ type, vocab, merges, max_input_chars_per_word: most }: JsonObject): unknown => {
  if (type !== undefined) return type;
  return Array.isArray(vocab) ? 'Unigram' : merges ? 'BPE' : most ? 'WordPiece' : 'WordLevel';
};

function readModel(model: JsonObject): Read<{ vocabulary: Vocabulary }> {
  const { vocab, merges } = model;
  const type = typeOfModel(model);
  const refusal = (cause: string, ...key: JsonPath) => ({ fault: { cause, key: ['model', ...key] } });
  if (typeof type !== 'string' || !Object.hasOwn(MODELS, type)) {
    return refusal(`has a model of the unknown type ${quoted(type)}`, 'type');
  }
  if (type === 'Unigram' ? !Array.isArray(vocab) : !isObject(vocab)) return refusal('has no vocabulary');
  // Without a type, the library tries each in turn.
  const fault = model.type === undefined && type === 'WordPiece' ? undefined : MODELS[type]?.(model, ['model']);
  if (fault) return { fault };
  if (Array.isArray(vocab)) {
    const index = vocab.findIndex((entry) => !isScored(entry));
    if (index >= 0) return refusal('has a vocabulary entry that is not a token and a score', 'vocab', index);
    if (Number(model.unk_id ?? -1) >= vocab.length) return refusal('has an unk_id beyond its vocabulary', 'unk_id');
    return { vocabulary: listedVocabulary(vocab.map(([token]) => token)) };
  }
  const read = mappedVocabulary(vocab as JsonObject, ['model', 'vocab']);
  if (read.fault || type !== 'BPE') return read;
  if (!Array.isArray(merges)) return refusal('has a BPE model with no merges');
  const merge = mergeError(merges, read.vocabulary, asString(model.continuing_subword_prefix));
  return merge ? refusal(merge.cause, 'merges', merge.index) : read;
}

function addedTokenError(tokens: readonly unknown[]): VocabularyError | undefined {
  for (const [index, entry] of tokens.entries()) {
    const token = asObject(entry) ?? {};
    const flag = FLAGS.find((name) => typeof token[name] !== 'boolean');
    const absent = !isId(token.id) ? 'id' : typeof token.content !== 'string' ? 'content' : flag;
    if (absent) {
      const help = `give it id and content, and true or false for each of ${FLAGS.join(', ')}`;
      return { cause: `has an added token with no valid ${absent}`, help, key: ['added_tokens', index] };
    }
  }
  return undefined;
}

function kindOf({ model, normalizer, pre_tokenizer }: JsonObject): TokenizerKind | undefined {
  if (asObject(model)?.type === 'WordPiece') return 'WordPiece';
  const steps = JSON.stringify([normalizer, pre_tokenizer]);
  return steps.includes('"ByteLevel"') ? 'byte-level' : steps.includes('▁') ? 'SentencePiece' : undefined;
}

function stepsOf(step: unknown): JsonObject[] {
  const { normalizers, pretokenizers } = asObject(step) ?? {};
  return [normalizers ?? pretokenizers ?? step].flat().filter(isObject);
}

function prependSchemeOf({ normalizer, pre_tokenizer }: JsonObject): PrependScheme {
  if (stepsOf(normalizer).some(({ type }) => type === 'Prepend')) return 'always';
  const metaspace = stepsOf(pre_tokenizer).find(({ type }) => type === 'Metaspace');
  if (!metaspace || metaspace.add_prefix_space === false || metaspace.prepend_scheme === 'never') return 'never';
  return metaspace.prepend_scheme === 'first' ? 'first' : 'always';
}

function framingOf(step: unknown, key: JsonPath): TokenizerJson['framing'] {
  const { processors, single, special_tokens, cls, sep } = asObject(step) ?? {};
  if (Array.isArray(processors)) return processors.flatMap((inner, i) => framingOf(inner, [...key, 'processors', i]));
  const token = (text: unknown, id: unknown, isBefore: boolean, ...place: JsonPath) =>
    typeof text === 'string' && isId(id) ? [{ text, id, isBefore, key: [...key, ...place] }] : [];
  if (Array.isArray(cls) && Array.isArray(sep)) {
    return [...token(cls[0], cls[1], true, 'cls'), ...token(sep[0], sep[1], false, 'sep')];
  }
  if (!Array.isArray(single)) return [];
  const textAt = single.findIndex((part) => part?.Sequence);
  return single.flatMap((part, i) => {
    const name = asString(part?.SpecialToken?.id) ?? '';
    const { ids, tokens } = asObject(asObject(special_tokens)?.[name]) ?? {};
    if (!Array.isArray(ids) || !Array.isArray(tokens)) return [];
    return ids.flatMap((id, n) => token(tokens[n], id, i < textAt, 'special_tokens', name, 'ids', n));
  });
}

/** Reads tokenizer.json as the `tokenizers` library does. */
export function readTokenizerJson({ value, text }: JsonText): Read<TokenizerJson> {
  const file = asObject(value) ?? {};
  const { version = '1.0', model, added_tokens: tokens = [] } = file;
  if (version !== '1.0') {
    const cause = `is in format ${quoted(version)}, and every release of transformers reads only "1.0"`;
    const help = 'restore the earlier file, or make it again with a release of tokenizers below 1.0';
    return { fault: { cause, help, key: ['version'] } };
  }
  if (!isObject(model)) return { fault: { cause: 'has no "model", so it is no tokenizer' } };
  if (!Array.isArray(tokens)) return { fault: { cause: 'has added_tokens that are no list', key: ['added_tokens'] } };
  const fault = addedTokenError(tokens) ?? stepError(file) ?? decimalPointError(text);
  const read = fault ? { fault } : readModel(model);
  if (read.fault) return read;
  const kind = kindOf(file);
  const unknown = kind === 'byte-level' || model.byte_fallback ? undefined : asString(model.unk_token);
  return {
    vocabulary: read.vocabulary,
    added: tokens.map(({ id, content }, i) => ({ id, text: content, key: ['added_tokens', i, 'id'] })),
    kind,
    prependScheme: kind === 'SentencePiece' ? prependSchemeOf(file) : undefined,
    hasMergePairs: Array.isArray(model.merges) && Array.isArray(model.merges[0]),
    truncatesAt: asCount(asObject(file.truncation)?.max_length),
    padsTo: asCount(asObject(asObject(file.padding)?.strategy)?.Fixed),
    framing: framingOf(file.post_processor, ['post_processor']),
    absentUnknown: unknown !== undefined && read.vocabulary.idOf(unknown) === undefined ? unknown : undefined,
    lacksUnknownId: model.type === 'Unigram' && kind !== 'byte-level' && model.unk_id == null,
  };
}
