import { sha256 } from '../../../util/hash.js';
import type { KeyValue, List, Scalar, TokenSummary } from '../format.js';

// Most of a header is its tokens and merges. Only what the checks use is kept, so that a header can be stored.

interface StoredList {
  readonly length: number;
  readonly bytes: Uint8Array;
  items(): Scalar[];
}

/** A key's value as it lies in the file. */
export interface StoredValue extends Omit<KeyValue, 'list'> {
  readonly list?: StoredList;
}

type StoredKeys = ReadonlyMap<string, StoredValue>;

const TEMPLATE = 'tokenizer.chat_template';
/** llama.cpp's limit on blocks, so that a list with an item for each is kept. */
const MAX_ITEMS = 512;
const MAX_LIST_BYTES = 4 * MAX_ITEMS;
const MAX_TEXT = 500;
const MAX_MARKERS = 200;

/** SentencePiece's mark for a space, and a newline. */
export const SPACES = ['▁', '\n'];
const MARKER = /^[<[].{1,60}[>\]]$/;
const MAY_END = /end|eo[smtg]|turn|call|^<\/s>$/i;
const BYTE = /^<0x[\dA-F]{2}>$/;

const hashOf = (data: Uint8Array | string): string => sha256(data).slice(0, 16);

const shortened = (text: string): string =>
  text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}… ${hashOf(text)}` : text;

function repeatedIn(texts: readonly string[]): TokenSummary['repeated'] {
  const seen = new Set<string>();
  // llama.cpp names the empty tokens itself, and bytes that are not UTF-8 only look alike here.
  const id = texts.findIndex((text) => seen.size === seen.add(text).size && text !== '' && !text.includes('\ufffd'));
  return id < 0 ? undefined : [texts.indexOf(texts[id] as string), id];
}

function summarizeTokens(texts: readonly string[], keys: StoredKeys): TokenSummary {
  const template = String(keys.get(TEMPLATE)?.value ?? '');
  const written = new Set(template.match(/<[^<>]{1,60}>|\[[^[\]]{1,60}\]/g));
  const markers: [number, string][] = [];
  for (const [id, text] of texts.entries()) if (MARKER.test(text)) markers.push([id, text]);
  const repeated = repeatedIn(texts);
  const ids = [
    ...[...keys].flatMap(([key, { value }]) => (/^tokenizer\.ggml\.\w+_token_id$/.test(key) ? [Number(value)] : [])),
    ...markers.filter(([, text]) => written.has(text)).map(([id]) => id),
    ...markers.filter(([, text]) => MAY_END.test(text)).map(([id]) => id),
  ].slice(0, MAX_MARKERS);
  ids.push(...SPACES.map((text) => texts.indexOf(text)), ...(repeated ?? []));
  return {
    texts: Object.fromEntries(ids.flatMap((id) => (texts[id] === undefined ? [] : [[id, shortened(texts[id])]]))),
    byteTokens: markers.filter(([, text]) => BYTE.test(text)).length,
    ...(repeated && { repeated }),
  };
}

function summarizeList(key: string, { length, bytes, items }: StoredList, keys: StoredKeys): List {
  if (length <= MAX_ITEMS && bytes.length <= MAX_LIST_BYTES && !key.startsWith('tokenizer.'))
    return { length, items: items() };
  const hash = hashOf(bytes);
  const isTokens = key === 'tokenizer.ggml.tokens' && keys.get(key)?.type === 'string[]';
  return isTokens ? { length, hash, tokens: summarizeTokens(items() as string[], keys) } : { length, hash };
}

export const summarize = (keys: StoredKeys): Map<string, KeyValue> =>
  new Map(
    [...keys].map(([key, { type, value, list }]): [string, KeyValue] => {
      if (list) return [key, { type, list: summarizeList(key, list, keys) }];
      return [key, { type, value: typeof value === 'string' && key !== TEMPLATE ? shortened(value) : value }];
    }),
  );
