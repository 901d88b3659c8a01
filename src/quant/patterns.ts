import { runInNewContext } from 'node:vm';
import { codeOf } from '../base/errors.js';
import { shorten } from '../base/words.js';

export type Matcher = (name: string) => boolean;

class ForeignPattern extends Error {}

const SPELLINGS = new Map([
  ['\\A', '^'],
  ['\\Z', '$'],
  ['\\z', '$'],
  ['(?P<', '(?<'],
  ['{,', '{0,'],
]);

function compile(source: string, flags?: string): RegExp | undefined {
  try {
    return new RegExp(`^(?:${source})`, flags);
  } catch {
    return undefined;
  }
}

/** A Python pattern as `re.match` uses it, or undefined if JavaScript has no equivalent. */
function translate(pattern: string): RegExp | undefined {
  // JavaScript accepts PCRE's classes, but reads them as letters.
  if (/\\[pP]\{|\[\[:/.test(pattern)) return undefined;
  const flags = /^\(\?([ims]+)\)/.exec(pattern);
  const source = pattern
    .slice(flags?.[0].length)
    .replace(/\\.|\{,|\(\?P<|\(\?P=(\w+)\)/gs, (token, name?: string) =>
      name ? `\\k<${name}>` : (SPELLINGS.get(token) ?? token),
    );
  return compile(source, flags?.[1]);
}

/** For use inside `matchInTime`, which catches what this throws. */
export function pythonPattern(pattern: string): Matcher {
  const regex = translate(pattern);
  return (name) => {
    if (regex) return regex.test(name);
    throw new ForeignPattern(`the pattern ${shorten(pattern, 60)} is invalid, or uses syntax that only Python reads`);
  };
}

/** A shell wildcard for a module, or for one that contains it. */
export function wildcard(pattern: string): Matcher {
  const source = pattern
    .replace(/[.+^${}()|\\]/g, '\\$&')
    .replaceAll('[!', '[^')
    .replaceAll('?', '.')
    .replace(/\*+/g, '.*');
  const regex = compile(`${source}(\\.|$)`);
  return (name) => regex?.test(name) ?? false;
}

/** For a list whose entries are wildcards to one loader and patterns to another. */
export function wildcardOrPattern(entry: string): Matcher {
  if (entry.startsWith('re:')) return pythonPattern(entry.slice(3));
  const isWildcard = wildcard(entry);
  // As a pattern, "layers.1*" would match every layer.
  if (/^\*|\*\*/.test(entry) || (/\w\*/.test(entry) && !entry.includes('\\'))) return isWildcard;
  const isPattern = pythonPattern(entry);
  return (name) => isWildcard(name) || isPattern(name);
}

/** Runs matching that a model's config controls, and gives up on a pattern that backtracks without end. */
export function matchInTime<Result>(names: number, work: () => Result): { result?: Result; unmatched?: string } {
  try {
    return { result: runInNewContext('work()', { work }, { timeout: 1000 + Math.ceil(names / 50) }) };
  } catch (error) {
    if (error instanceof ForeignPattern) return { unmatched: error.message };
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return { unmatched: 'a pattern takes too long to match' };
    // V8 compiles on first use, and refuses a huge pattern only then.
    if (/regular expression|call stack/i.test(String(error))) return { unmatched: 'a pattern is too large to match' };
    throw error;
  }
}
