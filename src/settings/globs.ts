import picomatch from 'picomatch';
import { getOrInsert, maxBy, unique } from '../util/collections.js';
import { pathsTo } from '../util/dotted.js';
import { CannotRun } from '../util/errors.js';
import { folderOf } from '../util/paths.js';
import { digits, shorten } from '../util/words.js';
import { nfaMatcher } from './nfa.js';

interface Glob {
  matches(text: string): boolean;
  /** Parts, between the separators, that any matching text has. */
  readonly parts: readonly string[];
}

const MAX_IN_RANGE = 10_000;
/** @limit Characters in a glob. A longer one ends the run, as does a backreference or a lookbehind. */
const MAX_LENGTH = 10_000;
/** @limit Braces and parentheses in a glob. */
const MAX_GROUPS = 100;
/** @limit Characters in a glob with its ranges written out. */
const MAX_EXPANDED_LENGTH = 250_000;

function expandRange(first: string, last: string): string {
  if (Number.isNaN(Number(first) + Number(last))) return `[${first}-${last}]`;
  const length = Math.min(Number(last) - Number(first) + 1, MAX_IN_RANGE);
  return `(${Array.from({ length }, (_, i) => String(Number(first) + i).padStart(first.length, '0')).join('|')})`;
}

/** Backtracking costs a name's length to the power of a glob's choices, so it serves only globs with few. */
const isSimple = (pattern: string): boolean =>
  pattern.length <= 256 && !/[(+]/.test(pattern) && (pattern.match(/\*+|[{?]/g) ?? []).length <= 2;

/** Reads `{3..60,62}` as numbers, the way findings write it. In a list, picomatch needs braces around each run. */
function matcher(pattern: string): (text: string) => boolean {
  const refusal = (why: string) => new CannotRun(`the glob "${shorten(pattern, 60)}" ${why}`);
  if (pattern.length > MAX_LENGTH) throw refusal(`is longer than the limit of ${digits(MAX_LENGTH)} characters`);
  if (pattern.split(/[({]/).length > MAX_GROUPS + 1)
    throw refusal(`has more braces and parentheses than the limit of ${MAX_GROUPS}`);
  const spelt = pattern.replace(/\{[\d.]+,[\d.,]+\}/g, (runs) => runs.replace(/(?<!\d)\d+\.\.\d+/g, '{$&}'));
  let length = 0;
  function expandWithinLimit(first: string, last: string): string {
    const numbers = expandRange(first, last);
    length += numbers.length;
    if (length <= MAX_EXPANDED_LENGTH) return numbers;
    throw refusal(`has ranges that expand past the limit of ${digits(MAX_EXPANDED_LENGTH)} characters`);
  }
  const options = { dot: true, nonegate: true, expandRange: expandWithinLimit };
  if (isSimple(spelt)) return picomatch(spelt, options);
  const matches = nfaMatcher(picomatch.makeRe(spelt, options));
  if (!matches) throw refusal('has a backreference, a lookbehind or other syntax of regular expressions');
  return (text) => text === spelt || (text !== '' && matches(text));
}

/** A bracket or a quote may hold a separator, so nothing after the first counts. */
const literalParts = (pattern: string, separator: string): string[] =>
  pattern.includes('|')
    ? []
    : pattern
        .replace(/[{[("\\].*/s, '*')
        .split(separator)
        .filter((part) => /^[\p{L}\p{N}_][\p{L}\p{N}_. -]*$/u.test(part));

/** A glob that matches a name or a module that contains it. `a.*` also matches `a`, as a missing layer is named. */
export function tensorGlob(pattern: string): Glob {
  // Some part of any name would pass a negation.
  if (pattern.includes('!(')) return { parts: [], matches: matcher(pattern) };
  const matches = matcher(pattern.replace(/(?<=.)\.\*$/, ''));
  return { parts: literalParts(pattern, '.'), matches: (name) => pathsTo(name).some((path) => matches(path)) };
}

/** A glob that matches a path, or a folder that contains it. */
export function pathGlob(pattern: string): Glob {
  const matches = matcher(pattern.replace(/^\.?\/(?=.)|\/$/g, '') || '.');
  const within = (path: string): boolean =>
    path === pattern || matches(path) || (path !== '.' && within(folderOf(path) || '.'));
  return { parts: literalParts(pattern, '/'), matches: within };
}

/**
 * Files each entry under the rarest of its parts. The function returned gives, in their order, the entries that may
 * match a text with the given parts, so that many entries and many paths do not cost their product.
 */
export function lookupOf<Entry extends Pick<Glob, 'parts'>>(entries: readonly Entry[]) {
  const counts = new Map<string, number>();
  for (const part of entries.flatMap(({ parts }) => parts)) counts.set(part, (counts.get(part) ?? 0) + 1);
  const byPart = new Map<string | undefined, number[]>();
  for (const [i, { parts }] of entries.entries()) {
    const rarest = maxBy(parts, (part) => -(counts.get(part) ?? 0));
    getOrInsert(byPart, rarest, () => []).push(i);
  }
  return (parts: readonly string[]): Entry[] =>
    unique([undefined, ...parts])
      .flatMap((part) => byPart.get(part) ?? [])
      .sort((a, b) => a - b)
      .map((i) => entries[i] as Entry);
}

/** The function returned gives the entries whose glob matches a path, in their order. */
export function matchingPaths<Entry extends Glob>(entries: readonly Entry[]): (path: string) => Entry[] {
  const lookUp = lookupOf(entries);
  return (path) => lookUp(path.split('/')).filter(({ matches }) => matches(path));
}
