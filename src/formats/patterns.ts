// Python's regular expressions, as a model's config gives them.

import { runInNewContext } from 'node:vm';
import { sumOf, unique } from '../util/collections.js';
import { codeOf } from '../util/errors.js';
import { digits, shorten } from '../util/words.js';
import { prefilter } from './prefilter.js';

export interface Matcher {
  (name: string): boolean;
  /** Regular expressions, one of which is found in every name that it does not refuse. */
  readonly sources?: readonly string[];
}

interface Pattern {
  readonly text: string;
  readonly regex?: RegExp;
  tries: number;
  spentMs: number;
  failure?: keyof typeof FAILURES;
}

const FAILURES = {
  invalid: 'is invalid',
  foreign: 'uses syntax that only Python reads',
  large: 'is too large to match',
  slow: 'takes too long to match',
  untried: 'was not tried, after others that took too long',
  many: 'that would decide was not looked for: the list is past the limit on tries',
};

// A pattern's allowance grows with its work, at some fifty times the usual cost, so only endless backtracking uses it up.
/**
 * @limit Milliseconds of CPU for a pattern in a config, plus 20 µs a name. Modules that depend on a slower one are a
 * skip.
 */
const GRACE_MS = 400;
const MS_A_TRY = 0.02;
const SLICE_MS = 100;
const MAX_SLOW_PATTERNS = 3;
/** A list up to this length is simply tried in order. */
const MAX_UNFILTERED = 16;
// A longer one may try this many patterns for each name, and this many more in all.
const MAX_TRIES_A_NAME = 100;
/** @limit Tries of a long list of patterns, beyond 100 for each name. The modules past that are a skip. */
const MAX_EXTRA_TRIES = 1_000_000;

const SPELLINGS = new Map([
  ['\\A', '^'],
  ['\\Z', '$'],
  ['\\z', '$'],
  ['(?P<', '(?<'],
  ['{,', '{0,'],
]);
/** What JavaScript lacks, or reads in another way: possessive repeats, most `(?` groups, `[]…]`, long escapes. */
const FOREIGN = /[*+?}]\+|\(\?(?![:=!]|<[=!]|P[<=])|\[\^?\]|\[\[:|\\[NUa]/;
const LEADING_FLAGS = /^\(\?([ims]+)\)/;

const withoutEscapedSigns = (source: string): string => source.replace(/\\\W/g, '_');

function translate(source: string, suffix: string): Pick<Pattern, 'regex' | 'failure'> {
  const [prefix = '', flags = ''] = LEADING_FLAGS.exec(source) ?? [];
  const body = source.slice(prefix.length);
  const letters = withoutEscapedSigns(body);
  if (/\\(?![AZzabBdDfnNrsStuUvwWx])[a-zA-Z]/.test(letters)) {
    // PCRE, which some loaders use, knows these escapes. A comment may hold anything.
    return { failure: /\(\?[\w-]*[#x]/.test(letters) ? 'foreign' : 'invalid' };
  }
  if (FOREIGN.test(letters)) return { failure: 'foreign' };
  const respelled = body.replace(/\\.|\{,|\(\?P<|\(\?P=(\w+)\)/gs, (token, name?: string) =>
    name ? `\\k<${name}>` : (SPELLINGS.get(token) ?? token),
  );
  try {
    // Alone first, since brackets around it could balance a stray one.
    const { source: checked } = new RegExp(respelled);
    return { regex: new RegExp(`^(?:${checked})${suffix}`, unique(flags).join('')) };
  } catch {
    // Python alone lets a lookbehind repeat.
    return { failure: letters.includes('(?<') ? 'foreign' : 'invalid' };
  }
}

/** Whether `re.compile` surely raises. */
export const pythonRefuses = (source: string): boolean => translate(source, '').failure === 'invalid';

/** Thrown for each name that a failed pattern is asked about, so it has no stack to capture. */
class Undecided {
  constructor(readonly pattern: Pick<Pattern, 'text' | 'failure'>) {}
}

// What the watchdog in `decideEach` finds when it interrupts the work.
let running: Pattern | undefined;
let slowPatterns = 0;

/**
 * Matches as `re.match` does, and only inside `decideEach`. `suffix` is a pattern that must follow, and `text` is
 * what the user wrote.
 */
export function pythonPattern(source: string, { suffix = '', text = source } = {}): Matcher {
  const pattern: Pattern = { text, tries: 0, spentMs: 0, ...translate(source, suffix) };
  // Even a pattern that fails cannot match a name that starts otherwise.
  const start = source.includes('|') ? '' : (/^\^?((?:\w|\\\.)*)(?![*?{])/.exec(source)?.[1] ?? '');
  const literalStart = start.replaceAll('\\', '');
  const matches = (name: string): boolean => {
    if (!name.startsWith(literalStart)) return false;
    if (slowPatterns >= MAX_SLOW_PATTERNS) pattern.failure ??= 'untried';
    if (pattern.failure || !pattern.regex) throw new Undecided(pattern);
    running = pattern;
    pattern.tries++;
    try {
      return pattern.regex.test(name);
    } catch {
      // V8 compiles on first use, and refuses a huge pattern only then.
      pattern.failure = 'large';
      throw new Undecided(pattern);
    } finally {
      running = undefined;
    }
  };
  return Object.assign(matches, { sources: [pattern.regex?.source ?? start] });
}

/** The regular expression that matches a text and no other. */
export const literalSource = (text: string): string => text.replace(/\W/g, '\\$&');

/**
 * The function returned gives, in their order, the rows that may match a name, and is for use inside `decideEach`.
 * A row without `sources` may match any.
 */
export function candidatesIn<Row>(
  rows: readonly Row[],
  sourcesOf: (row: Row) => Matcher['sources'],
): (name: string) => readonly Row[] {
  if (rows.length <= MAX_UNFILTERED) return () => rows;
  const lookUp = prefilter(rows.map((row) => sourcesOf(row) ?? ['']));
  const tooMany = new Undecided({ text: `among ${digits(rows.length)}`, failure: 'many' });
  let triesLeft = MAX_EXTRA_TRIES;
  return (name) => {
    triesLeft += MAX_TRIES_A_NAME;
    if (triesLeft < 0) throw tooMany;
    const { groups, width } = lookUp(name);
    triesLeft -= width + sumOf(groups, ({ length }) => length);
    return unique(groups.flat())
      .sort((a, b) => a - b)
      .map((position) => rows[position] as Row);
  };
}

/** One match decides, whichever of the others fail. */
export function anyOf(matchers: readonly Matcher[]): Matcher {
  const candidatesFor = candidatesIn(matchers, ({ sources }) => sources);
  const matchesAny = (name: string): boolean => {
    let undecided: Undecided | undefined;
    for (const matches of candidatesFor(name)) {
      try {
        if (matches(name)) return true;
      } catch (thrown) {
        if (!(thrown instanceof Undecided)) throw thrown;
        undecided ??= thrown;
      }
    }
    if (undecided) throw undecided;
    return false;
  };
  if (!matchers.every(({ sources }) => sources)) return matchesAny;
  return Object.assign(matchesAny, { sources: matchers.flatMap(({ sources = [] }) => sources) });
}

const cpuMs = (): number => process.cpuUsage().user / 1000;

function chargeRunningPattern(ms: number): void {
  const pattern = running;
  running = undefined;
  if (!pattern) return;
  pattern.spentMs += ms;
  if (pattern.spentMs < GRACE_MS + pattern.tries * MS_A_TRY) return;
  pattern.failure = 'slow';
  slowPatterns++;
}

interface Decisions<Item, Answer> {
  /** Without the items whose answer depends on a pattern that failed. */
  readonly answers: Map<Item, Answer>;
  /** Why some items have no answer. */
  readonly undecided?: string;
}

/**
 * Answers a question that may need patterns, for each item. The work is interrupted now and then and resumed, and the
 * processor time is charged to the pattern found running, so neither a long list nor a busy machine changes an answer.
 */
export function decideEach<Item, Answer>(
  items: readonly Item[],
  answerFor: (item: Item) => Answer,
): Decisions<Item, Answer> {
  const answers = new Map<Item, Answer>();
  let failed: Undecided['pattern'] | undefined;
  let next = 0;
  const work = (): void => {
    for (; next < items.length; next++) {
      const item = items[next] as Item;
      try {
        answers.set(item, answerFor(item));
      } catch (thrown) {
        if (!(thrown instanceof Undecided)) throw thrown;
        failed ??= thrown.pattern;
      }
    }
  };
  slowPatterns = 0;
  for (let timeout = SLICE_MS; next < items.length; ) {
    const [first, started] = [next, cpuMs()];
    try {
      runInNewContext('work()', { work }, { timeout });
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      const slowBefore = slowPatterns;
      chargeRunningPattern(Math.min(cpuMs() - started, timeout));
      // An item is begun afresh each time, so it must in the end fit into one slice.
      timeout = next > first || slowPatterns > slowBefore ? SLICE_MS : timeout * 2;
    }
  }
  slowPatterns = 0;
  const undecided = failed?.failure && `the pattern ${shorten(failed.text, 60)} ${FAILURES[failed.failure]}`;
  return { answers, undecided };
}
