import { count, quoted } from '../../util/words.js';
import type { Vocabulary } from './vocabulary.js';

// Looking up three strings for each of 300,000 merges costs as much as parsing the file, so their hashes are looked up.
// A sound merge always passes. A broken one passes too if its hash is some token's: with 250,000, once in 17,000 times.

const SEED = 0x811c9dc5 | 0;

/** FNV-1a, which can go on from the hash of what came before. */
function hashOf(text: string, from: number, to: number, before = SEED): number {
  let hash = before;
  for (let at = from; at < to; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

function hashSet(tokens: readonly string[]): (hash: number) => boolean {
  const shift = Math.clz32(tokens.length + 1) - 1;
  const slots = new Int32Array(2 ** (32 - shift));
  // A random multiplier keeps a crafted vocabulary from filling one run of slots.
  const spread = (Math.random() * 2 ** 32) | 1;
  const slotOf = (hash: number): number => {
    let slot = Math.imul(hash, spread) >>> shift;
    while (slots[slot] !== 0 && slots[slot] !== hash) slot = (slot + 1) & (slots.length - 1);
    return slot;
  };
  for (const token of tokens) {
    const hash = hashOf(token, 0, token.length);
    slots[slotOf(hash)] = hash;
  }
  return (hash) => slots[slotOf(hash)] === hash;
}

function causeOf(merge: unknown, isText: boolean, { idOf }: Vocabulary, prefix: string): string {
  const pair = isText ? typeof merge === 'string' && merge.split(' ') : merge;
  const start = `has the merge ${quoted(merge)}`;
  if (Array.isArray(pair) && pair.length !== 2) return `${start}, which has ${count(pair.length, 'part')}, not 2`;
  const [left, right] = Array.isArray(pair) ? pair : [];
  if (typeof left !== 'string' || typeof right !== 'string') return `${start}, which is not written like the others`;
  const absent = [left, right].find((part) => idOf(part) === undefined) ?? left + right.slice(prefix.length);
  return `${start}, but ${quoted(absent)} is not in the vocabulary`;
}

/**
 * The first merge that BPE refuses: each is two tokens, as a pair or with a space between, and their join is a token.
 * `prefix` marks a token that continues a word, and the join drops it.
 */
export function mergeError(
  merges: readonly unknown[],
  vocabulary: Vocabulary,
  prefix = '',
): { index: number; cause: string } | undefined {
  const has = hashSet(vocabulary.tokens);
  const joins = (left: number, text: string, from: number): boolean =>
    has(left) && has(hashOf(text, from, text.length)) && has(hashOf(text, from + prefix.length, text.length, left));
  const isSoundText = (merge: unknown): boolean => {
    if (typeof merge !== 'string') return false;
    const gap = merge.indexOf(' ');
    const isPair = gap >= 0 && !merge.includes(' ', gap + 1);
    return (isPair && joins(hashOf(merge, 0, gap), merge, gap + 1)) || merge.startsWith('#version');
  };
  const isSoundPair = (merge: unknown): boolean =>
    Array.isArray(merge) &&
    merge.length === 2 &&
    typeof merge[0] === 'string' &&
    typeof merge[1] === 'string' &&
    joins(hashOf(merge[0], 0, merge[0].length), merge[1], 0);
  const isText = typeof merges[0] === 'string';
  const isSound = isText ? isSoundText : isSoundPair;
  const index = merges.findIndex((merge) => !isSound(merge));
  return index < 0 ? undefined : { index, cause: causeOf(merges[index], isText, vocabulary, prefix) };
}
