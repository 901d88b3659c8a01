import { visit } from 'jsonc-parser';
import { getOrInsert, sumOf } from '../../util/collections.js';
import type { JsonPath } from './json.js';
import { occurrences } from './limits.js';
import { respell } from './syntax.js';

export interface Span {
  readonly offset: number;
  readonly length: number;
}

interface Wanted {
  readonly children: Map<string, Wanted>;
  key?: Span;
  value?: Span;
}

const asPlainJson = (text: string): string => (/NaN|Infinity/.test(text) ? respell(text).text : text);

const wanted = (): Wanted => ({ children: new Map() });

/**
 * Where each path's key and value stand, from one pass over the text. Of duplicate keys the last counts,
 * as it does on loading. A path that is not there gives its nearest parent.
 */
export function findSpans(text: string, paths: readonly JsonPath[]): { key?: Span; value?: Span }[] {
  const root = wanted();
  const chains = paths.map((path) => {
    let node = root;
    return path.map((step) => {
      node = getOrInsert(node.children, String(step), wanted);
      return node;
    });
  });
  const open: { node?: Wanted; nextItem?: number }[] = [];
  let current: Wanted | undefined = root;
  const enterValue = (offset: number, length: number): void => {
    const parent = open.at(-1);
    if (parent?.nextItem !== undefined) current = parent.node?.children.get(String(parent.nextItem++));
    if (current) current.value = { offset, length };
  };
  const enterContainer = (nextItem?: number) => (offset: number, length: number) => {
    enterValue(offset, length);
    open.push({ node: current, nextItem });
  };
  visit(asPlainJson(text), {
    onObjectProperty(name, offset, length) {
      current = open.at(-1)?.node?.children.get(name);
      if (current) current.key = { offset, length };
    },
    onLiteralValue: (_, offset, length) => enterValue(offset, length),
    onObjectBegin: enterContainer(),
    onArrayBegin: enterContainer(0),
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
  });
  return chains.map((chain) => {
    const nearest = chain.findLast((node) => node.value) ?? root;
    const key = nearest.key ?? nearest.value;
    return { key, value: nearest === chain.at(-1) ? nearest.value : key };
  });
}

export const countKeys = (value: unknown): number =>
  typeof value === 'object' && value
    ? sumOf(Object.values(value), (child) => Number(!Array.isArray(value)) + countKeys(child))
    : 0;

/** Each repeat of a key within one object, which `JSON.parse` hides. `keys` is the number that it found. */
export function findDuplicateKeys(text: string, keys: number): (Span & { readonly key: string })[] {
  // With no more colons than keys there is no duplicate, which spares nearly every file a second parse.
  if (occurrences(text, ':', keys) <= keys) return [];
  const open: Set<string>[] = [];
  const duplicates: (Span & { key: string })[] = [];
  visit(asPlainJson(text), {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => open.pop(),
    onObjectProperty(key, offset, length) {
      if (open.at(-1)?.has(key)) duplicates.push({ key, offset, length });
      else open.at(-1)?.add(key);
    },
  });
  return duplicates;
}

/**
 * Turns offsets into lines and columns, counted from 1; the column in UTF-16 code units, as editors and SARIF count.
 * Offsets must come in ascending order, so that any number of them costs one pass.
 */
export function lineCounter(text: string): (offset: number) => { line: number; column: number } {
  const lineEnd = text.includes('\n') ? '\n' : '\r';
  let line = 1;
  let lineStart = 0;
  let end = text.indexOf(lineEnd);
  return (offset) => {
    for (; end >= 0 && end < offset; end = text.indexOf(lineEnd, lineStart)) {
      line++;
      lineStart = end + 1;
    }
    return { line, column: offset - lineStart + 1 };
  };
}

/** The values at some keys as the text spells them, since Python tells 4.0 from 4. Empty where there is none. */
export const spellingsAt = (text: string, keys: readonly JsonPath[]): string[] =>
  findSpans(text, keys).map((spans) =>
    spans?.value ? text.slice(spans.value.offset, spans.value.offset + spans.value.length) : '',
  );
