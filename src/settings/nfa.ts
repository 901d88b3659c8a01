// Runs the regular expression of a glob without backtracking: each state is visited once at each offset.

import { getOrInsert } from '../util/collections.js';

interface State {
  /** Gives the offset after this state, or -1 where it fails. Without it, the state only branches. */
  readonly step?: (search: Search, offset: number) => number;
  readonly next: State[];
}

interface Search {
  readonly text: string;
  /** What each lookahead has given, by offset. */
  readonly lookaheads: Map<State, boolean[]>;
}

/** Part of an expression: gives its first state, once it is told what follows it. */
type Fragment = (next: State) => State;

const ACCEPT: State = { next: [] };
const TOKEN =
  /\(\?[:=!]|\[(?:\\.|[^\]\\])*\]|\\(?:x[\da-f]{2}|u[\da-f]{4}|.)|[*+?]\??|\w+(?![*+?{])|\{\d+(?:,\d*)?\}\??|./gis;
const QUANTIFIER = /^[*+?]|^\{\d/;

function accepts(start: State, search: Search, from: number): boolean {
  const pending: State[][] = [[start]];
  for (let i = 0; i < pending.length; i++) {
    const seen = new Set(pending[i]);
    for (const state of seen) {
      if (state === ACCEPT) return true;
      const end = state.step ? state.step(search, from + i) : from + i;
      if (end < 0) continue;
      for (const next of state.next) {
        if (end === from + i) seen.add(next);
        else if (pending[end - from]) pending[end - from]?.push(next);
        else pending[end - from] = [next];
      }
    }
  }
  return false;
}

function atom(token: string): Fragment {
  const regex = /^\w/.test(token) ? undefined : new RegExp(token, 'y');
  const step = ({ text }: Search, offset: number): number => {
    if (!regex) return text.startsWith(token, offset) ? offset + token.length : -1;
    regex.lastIndex = offset;
    return regex.test(text) ? regex.lastIndex : -1;
  };
  return (next) => ({ step, next: [next] });
}

function lookahead(inner: Fragment, isWanted: boolean): Fragment {
  const start = inner(ACCEPT);
  const step = (search: Search, offset: number): number => {
    const known = getOrInsert(search.lookaheads, start, (): boolean[] => []);
    known[offset] ??= accepts(start, search, offset);
    return known[offset] === isWanted ? offset : -1;
  };
  return (next) => ({ step, next: [next] });
}

const repeated =
  (inner: Fragment, quantifier: string): Fragment =>
  (next) => {
    if (quantifier.startsWith('?')) return { next: [inner(next), next] };
    const loop: State = { next: [next] };
    const first = inner(loop);
    loop.next.push(first);
    return quantifier.startsWith('+') ? first : loop;
  };

/** Undefined for an expression with a backreference, a lookbehind, a named group or a counted group. */
export function nfaMatcher({ source }: RegExp): ((text: string) => boolean) | undefined {
  const tokens = (source.match(TOKEN) ?? []).reverse();
  let isSupported = true;
  function item(token: string): Fragment {
    if (/^\\[1-9k]|^[*+?]|^\{\d/.test(token)) {
      isSupported = false;
      return (next) => next;
    }
    if (!token.startsWith('(')) return atom(token);
    const inner = alternatives();
    return /[=!]$/.test(token) ? lookahead(inner, token === '(?=') : inner;
  }
  function alternatives(): Fragment {
    const branches: Fragment[][] = [[]];
    for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
      if (token === '|') {
        branches.push([]);
        continue;
      }
      const one = item(token);
      const quantifier = QUANTIFIER.test(tokens.at(-1) ?? '') ? tokens.pop() : undefined;
      // The only counted repeats that picomatch writes, for "." and "..".
      if (token === '\\.' && quantifier === '{1,2}') branches.at(-1)?.push(one, repeated(one, '?'));
      else if (quantifier === '{0,1}') branches.at(-1)?.push(repeated(one, '?'));
      else if (quantifier?.startsWith('{')) isSupported = false;
      else branches.at(-1)?.push(quantifier ? repeated(one, quantifier) : one);
    }
    return (next) => ({ next: branches.map((branch) => branch.reduceRight((after, one) => one(after), next)) });
  }
  const start = alternatives()(ACCEPT);
  return isSupported ? (text) => accepts(start, { text, lookaheads: new Map() }, 0) : undefined;
}
