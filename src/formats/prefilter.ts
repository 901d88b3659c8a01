// Picks, from many regular expressions, the few that may match a name, so that patterns times names is not the cost.

import { getOrInsert } from '../util/collections.js';

/** In a wildcard: any one character, and any text. Other characters are ASCII in lower case, and stand for themselves. */
const [ONE, ANY] = ['\x80', '\x81'];
const MAX_WILDCARDS = 16;
const MAX_SOURCE_LENGTH = 2000;
const MAX_NODES = 2_000_000;

const TOKEN =
  /(?:[\w.]|\\\.)+(?![*+?{])|\((?:\?(?:[:=!]|<[=!]|<\w+>))?|\[(?:\\.|[^\]\\])*\]|\\(?:x..|u.{4}|k<\w+>|\d+|.)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;
const QUANTIFIER = /^[*+?]|^\{\d/;

function wildcardOf(token: string): string {
  if (/^(?:[\w.]|\\\.)/.test(token)) return token.toLowerCase().replace(/\\?\./g, (dot) => (dot === '.' ? ONE : '.'));
  if (token === '^' || token === '$') return '';
  if (/^\[|^\\[dDsSwW]|[^ -~]/.test(token)) return ONE;
  return /^\\\w/.test(token) ? ANY : token.slice(-1).toLowerCase();
}

/** Wildcards, one of which occurs in every text that the expression matches. */
function wildcardsOf(source: string): string[] {
  const tokens = (source.length > MAX_SOURCE_LENGTH ? [] : (source.match(TOKEN) ?? [])).reverse();
  function alternatives(): string[] {
    const done: string[] = [];
    let starts = [''];
    for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
      if (token === '|') {
        done.push(...starts);
        starts = [''];
        continue;
      }
      let ends = token.startsWith('(') ? alternatives() : [wildcardOf(token)];
      if (/^\(.*[=!]$/.test(token)) ends = [''];
      if (QUANTIFIER.test(tokens.at(-1) ?? '')) ends = tokens.pop()?.startsWith('?') ? ['', ...ends] : [ANY];
      if (starts.length * ends.length > MAX_WILDCARDS) ends = [ANY];
      const before = starts;
      starts = [];
      for (const start of before) for (const end of ends) starts.push(start + end);
    }
    return [...done, ...starts];
  }
  return alternatives().map((wildcard) => (ANY + wildcard).replace(/\x81+/g, ANY));
}

interface Candidates {
  /** Positions in the list, in several groups. One may be in more than one group. */
  readonly groups: readonly (readonly number[])[];
  /** The most nodes of the trie that were followed at once. */
  readonly width: number;
}

/** Each item of the list has some expressions, in JavaScript's syntax. It is a candidate if any of them may match. */
export function prefilter(list: readonly (readonly string[])[]): (name: string) => Candidates {
  // A trie of numbered nodes, in one map, since an object for each would take ten times the memory.
  const edges = new Map<number, number>();
  const edge = (node: number, code: number): number => node * 256 + code;
  const [one, any] = [ONE.charCodeAt(0), ANY.charCodeAt(0)];
  const ending = new Map<number, number[]>();
  for (const [position, sources] of list.entries()) {
    for (const wildcard of sources.flatMap(wildcardsOf)) {
      let node = 0;
      // The start of a wildcard occurs wherever the whole does, so a full trie only gives more candidates.
      for (const character of wildcard) {
        const key = edge(node, character.charCodeAt(0));
        if (edges.size >= MAX_NODES && !edges.has(key)) break;
        node = getOrInsert(edges, key, () => edges.size + 1);
      }
      const group = getOrInsert(ending, node, () => []);
      if (group.at(-1) !== position) group.push(position);
    }
  }
  return (name) => {
    const groups = new Set<number[]>();
    // A node after ANY stays active to the end of the name.
    const looping = new Set<number>();
    let reached: number[] = [];
    function reach(node: number | undefined, isLooping = false): void {
      if (node === undefined || (isLooping && looping.has(node))) return;
      if (isLooping) looping.add(node);
      reached.push(node);
      const group = ending.get(node);
      if (group) groups.add(group);
      reach(edges.get(edge(node, any)), true);
    }
    reach(0);
    let width = 0;
    const text = name.replace(/[^ -~]/g, '\xff').toLowerCase();
    for (let i = 0; i < text.length; i++) {
      const active = reached;
      width = Math.max(width, active.length);
      reached = [];
      for (const node of active) {
        if (looping.has(node)) reached.push(node);
        reach(edges.get(edge(node, text.charCodeAt(i))));
        reach(edges.get(edge(node, one)));
      }
    }
    return { groups: [...groups], width };
  };
}
