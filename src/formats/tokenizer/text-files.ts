import { isObject, type JsonText } from '../json/json.js';
import { mergeError } from './merges.js';
import { decimalPointError } from './spelling.js';
import { listedVocabulary, mappedVocabulary, type Read, type Vocabulary, type VocabularyError } from './vocabulary.js';

// vocab.json, merges.txt and vocab.txt, as the `tokenizers` library reads them.

const BYTE_ORDER_MARK: VocabularyError = {
  cause: 'starts with a byte-order mark, which becomes part of its first line',
  help: 'save it as UTF-8 without a byte-order mark',
  offset: 0,
};

const BARE_RETURNS: VocabularyError = {
  cause: 'ends its lines with a bare carriage return, and is read as one line',
  help: 'save it with LF or CRLF line ends',
};

const hasBareReturns = (text: string): boolean => text.includes('\r') && !text.includes('\n');

const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []);

export function readVocabularyJson({ value, text }: JsonText): Read<{ vocabulary: Vocabulary }> {
  if (!isObject(value)) return { fault: { cause: 'is not an object of ids by token' } };
  const fault = decimalPointError(text, true);
  return fault ? { fault } : mappedVocabulary(value);
}

export function readVocabularyText(text: string): Read<{ vocabulary: Vocabulary }> {
  if (text.startsWith('\ufeff')) return { fault: BYTE_ORDER_MARK };
  if (hasBareReturns(text)) return { fault: BARE_RETURNS };
  // Blank lines at the end add tokens that nothing emits.
  const tokens = linesOf(text.trimEnd()).map((line) => line.trimEnd());
  return tokens.length ? { vocabulary: listedVocabulary(tokens) } : { fault: { cause: 'is empty' } };
}

export function readMergesText(text: string, vocabulary: Vocabulary): VocabularyError | undefined {
  if (text.startsWith('\ufeff#')) return BYTE_ORDER_MARK;
  if (hasBareReturns(text)) return BARE_RETURNS;
  const lines = linesOf(text);
  const isJoin = (token: string): boolean =>
    [token.slice(0, -1), token.slice(-1)].every((part) => vocabulary.idOf(part) !== undefined);
  if (!text && vocabulary.tokens.some(isJoin)) return { cause: 'is empty' };
  const fault = mergeError(lines, vocabulary);
  if (!fault) return undefined;
  let offset = 0;
  for (let line = 0; line < fault.index; line++) offset = text.indexOf('\n', offset) + 1;
  return lines[fault.index] ? { cause: fault.cause, offset } : { cause: 'has a blank line', help: 'remove it', offset };
}
