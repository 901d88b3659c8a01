// The merges and the vocabulary of a BPE model in tokenizer.json, in the forms that older readers take.
import { asObject, type JsonText } from '../json/json.js';
import { findSpans } from '../json/position.js';

export interface BytePairs {
  /** The content of vocab.json. */
  vocabulary(): string;
  /** The content of merges.txt. */
  merges(): string;
  /** tokenizer.json with each merge as one string, and all else as it was. */
  withJoinedMerges(): string;
}

const STRING = String.raw`"([^"\\]*(?:\\.[^"\\]*)*)"`;
/** A pair, with what parts it from the one before. Sticky, so it stops at the end of the list. */
const PAIR = new RegExp(String.raw`(\s*,?\s*)\[\s*${STRING}\s*,\s*${STRING}\s*\]`, 'gy');

/** A reader cuts a merge at its space, and skips one that looks like the first line of merges.txt. */
const isJoinable = (merge: unknown): boolean =>
  !Array.isArray(merge) || !(/[ \r\n]/.test(merge.join('')) || String(merge[0]).startsWith('#version'));

function withJoinedMerges(text: string): string {
  const start = (findSpans(text, [['model', 'merges']])[0]?.value?.offset ?? 0) + 1;
  return text.slice(0, start) + text.slice(start).replace(PAIR, '$1"$2 $3"');
}

/** Undefined for another model, and where a merge cannot be written as one string. */
export function bytePairsOf(json: JsonText | undefined): BytePairs | undefined {
  const { vocab, merges } = asObject(asObject(json?.value)?.model) ?? {};
  if (!json || !Array.isArray(merges) || !merges.every(isJoinable)) return undefined;
  return {
    vocabulary: () => JSON.stringify(vocab),
    merges: () => `#version: 0.2\n${merges.map((merge) => `${[merge].flat().join(' ')}\n`).join('')}`,
    withJoinedMerges: () => withJoinedMerges(json.text),
  };
}
