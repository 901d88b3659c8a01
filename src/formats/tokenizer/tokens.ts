import type { Vocabulary } from './vocabulary.js';

/** A tokenizer's tokens as they are once it is loaded. */
export interface Tokens {
  /** One more than the highest id. Unknown when the vocabulary was not read: only added tokens are then found. */
  readonly size?: number;
  /** The ids of the added and special tokens. */
  readonly added: ReadonlyMap<string, number>;
  idOf(text: string): number | undefined;
  textOf(id: number): string | undefined;
}

export function tokensOf(vocabulary: Vocabulary | undefined, added: ReadonlyMap<string, number> = new Map()): Tokens {
  const texts = new Map<number, string>();
  let size = vocabulary?.end ?? 0;
  for (const [text, id] of added) {
    texts.set(id, text);
    size = Math.max(size, id + 1);
  }
  return {
    size: vocabulary && size,
    added,
    idOf: (text) => added.get(text) ?? vocabulary?.idOf(text),
    textOf: (id) => texts.get(id) ?? vocabulary?.between(id, id + 1)[0],
  };
}

/** Gives ids as the `tokenizers` library does: a token keeps the id that it has, and a new one takes the next. */
export function appended(vocabulary: Vocabulary, texts: Iterable<string>): Map<string, number> {
  const added = new Map<string, number>();
  let next = vocabulary.size;
  for (const text of texts) if (text && !added.has(text)) added.set(text, vocabulary.idOf(text) ?? next++);
  return added;
}
