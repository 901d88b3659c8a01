// The ways in which loaders read one entry of a list of modules.

import { anyOf, type Matcher, pythonPattern } from '../../formats/patterns.js';
import { getOrInsert } from '../../util/collections.js';

const END_OF_SEGMENT = '(?:\\.|$)';

export const isPlainName = (entry: string): boolean => !/[^\w.-]/.test(entry);

/** A shell wildcard for a module or, by default, for one that contains it. */
export function wildcard(entry: string, suffix = END_OF_SEGMENT): Matcher {
  const source = entry.replace(/\*+|\[!?[^[\]\\!][^[\]\\]*\]|\W/g, (token) => {
    if (token.startsWith('*')) return '.*';
    if (token.length > 1) return token.replace('[!', '[^');
    return token === '?' ? '.' : `\\${token}`;
  });
  return pythonPattern(source, { suffix, text: entry });
}

/** As a pattern, `layers.1*` would match every layer. */
const isMeantAsWildcard = (entry: string): boolean =>
  /^\*|\*\*/.test(entry) || (/\w\*/.test(entry) && !entry.includes('\\'));

/** All that an entry may mean, where it is a wildcard to one loader and a pattern to another. */
export function widestReading(entry: string): Matcher {
  if (entry.startsWith('re:')) return pythonPattern(entry.slice(3));
  return isMeantAsWildcard(entry) ? wildcard(entry) : anyOf([wildcard(entry), pythonPattern(entry)]);
}

/** What an entry surely means to a loader of wildcards or of patterns: `mlp.gate*` is not taken to mean `gate_proj`. */
export function narrowestReading(entry: string, syntax: 'wildcards' | 'patterns'): Matcher {
  if (entry.startsWith('re:')) return anyOf([]);
  if (syntax === 'patterns' && !isMeantAsWildcard(entry)) return pythonPattern(entry, { suffix: END_OF_SEGMENT });
  return wildcard(entry.replace(/(?<=[a-z\d])\*+$/i, ''));
}

interface Trie extends Map<string, Trie> {}

const END = '';

/** Finds any of the texts in a name, at a cost that does not grow with their number. */
export function textFinder(texts: readonly string[]): { startOf: Matcher; partOf: Matcher } {
  const root: Trie = new Map();
  for (const text of texts.filter(Boolean)) {
    let node = root;
    for (let i = 0; i < text.length; i++) node = getOrInsert(node, text.charAt(i), () => new Map());
    node.set(END, root);
  }
  const isAt = (name: string, start: number): boolean => {
    let node: Trie | undefined = root;
    for (let i = start; node && i < name.length; i++) {
      node = node.get(name.charAt(i));
      if (node?.has(END)) return true;
    }
    return false;
  };
  return {
    startOf: (name) => isAt(name, 0),
    partOf(name) {
      for (let start = 0; start < name.length; start++) if (isAt(name, start)) return true;
      return false;
    },
  };
}
