import { quoted } from '../../util/words.js';
import type { JsonObject, JsonPath } from '../json/json.js';

/** The tokens that a tokenizer was trained with, before any were added. */
export interface Vocabulary {
  /** The number of entries, which is the id of the first added token. */
  readonly size: number;
  /** One more than the highest id. */
  readonly end: number;
  /** In any order. */
  readonly tokens: readonly string[];
  idOf(token: string): number | undefined;
  /** The tokens whose id is at least `from` and below `to`. It searches, so it is for findings. */
  between(from: number, to: number): string[];
}

/** Why the loader refuses a vocabulary file. */
export interface VocabularyError {
  /** Continues a sentence that starts with the file's name. */
  readonly cause: string;
  readonly help?: string;
  readonly key?: JsonPath;
  readonly offset?: number;
}

export type Read<Value> = (Value & { readonly fault?: undefined }) | { readonly fault: VocabularyError };

/** An id has 32 bits and no sign. */
export const isId = (value: unknown): value is number => typeof value === 'number' && value >>> 0 === value;

/** From tokens in the order of their ids. */
export function listedVocabulary(tokens: readonly string[]): Vocabulary {
  return {
    size: tokens.length,
    end: tokens.length,
    tokens,
    idOf: searcher(tokens),
    between: (from, to) => tokens.slice(from, to),
  };
}

/** Most runs look up a few tokens, for which a search is quicker than building a map. */
function searcher(tokens: readonly string[]): Vocabulary['idOf'] {
  let searches = 0;
  let ids: Map<string, number> | undefined;
  return (token) => {
    if (++searches > 50) ids ??= new Map(tokens.map((text, id) => [text, id]));
    const id = ids ? ids.get(token) : tokens.lastIndexOf(token);
    return id === -1 ? undefined : id;
  };
}

/** From an object of ids by token, at `key` in its file. */
export function mappedVocabulary(ids: JsonObject, key: JsonPath = []): Read<{ vocabulary: Vocabulary }> {
  const tokens = Object.keys(ids);
  let end = 0;
  for (const token of tokens) {
    const id = ids[token];
    if (!isId(id)) return { fault: { cause: `gives ${quoted(token)} the id ${quoted(id)}`, key: [...key, token] } };
    if (id >= end) end = id + 1;
  }
  const idOf = (token: string): number | undefined => {
    const id = ids[token];
    // No inherited member is a number.
    return typeof id === 'number' ? id : undefined;
  };
  const between = (from: number, to: number): string[] =>
    tokens.filter((token) => (ids[token] as number) >= from && (ids[token] as number) < to);
  return { vocabulary: { size: tokens.length, end, tokens, idOf, between } };
}
