// Names as patterns in the shell's brace notation: `layers.{0..31}.{k_proj,v_proj}.weight`. Nothing is lost.
import { groupBy, product, sumOf } from '../../util/collections.js';
import { runsOf } from '../../util/runs.js';
import { escapeWord, unescapeWord } from './lock.js';

/** A number as it would be counted, and not one in an escape. */
const NUMBER = /(?<!\d|\\u[\da-f]{0,3})(0|[1-9]\d{0,14})(?!\d)/;
/** Folding costs a pass for each number of a name. */
const MAX_NUMBERS = 8;
/** More would make a line too long to read. */
const MAX_WORDS = 4;
const MAX_RUNS = 64;
const DOT = /(?<!\.)\.(?!\.)/;

type Row = readonly string[];

/** Joins the rows that differ in one column alone, for each of `columns` in turn. */
function merge(rows: readonly Row[], columns: readonly number[], join: (items: string[]) => string[]): readonly Row[] {
  for (const column of columns) {
    if (rows.length < 2) break;
    rows = [...groupBy(rows, (row) => row.with(column, '').join(' ')).values()].flatMap((alike) =>
      alike.length > 1
        ? join(alike.map((row) => row[column] as string)).map((set) => alike[0].with(column, set))
        : alike,
    );
  }
  return rows;
}

function numberSet(texts: string[]): string[] {
  const runs = runsOf(
    texts.map(Number).sort((a, b) => a - b),
    (a, b) => a + 1 === b,
  );
  const parts = runs.map((run) => (run.length > 1 ? `${run[0]}..${run.at(-1)}` : `${run[0]}`));
  return Array.from({ length: Math.ceil(parts.length / MAX_RUNS) }, (_, i) => {
    const set = parts.slice(i * MAX_RUNS, (i + 1) * MAX_RUNS).join();
    return /\D/.test(set) ? `{${set}}` : set;
  });
}

const wordSet = (words: string[]): string[] =>
  words.length <= MAX_WORDS && words.every((word) => /^\w+$/.test(word)) ? [`{${words.sort()}}`] : words;

/** Text and numbers in turn. */
function splitAtNumbers(name: string): Row {
  const parts = name.split(NUMBER);
  return parts.length > 2 * MAX_NUMBERS
    ? [...parts.slice(0, 2 * MAX_NUMBERS), parts.slice(2 * MAX_NUMBERS).join('')]
    : parts;
}

const lastToFirst = (row: Row): number[] => [...row.keys()].reverse();

/** The patterns for distinct names. They do not depend on the order of the names. */
export function foldNames(names: readonly string[]): string[] {
  const rows = names.map((name) => splitAtNumbers(escapeWord(name)));
  const numbered = [...groupBy(rows, (row) => row.filter((_, i) => i % 2 === 0).join(' ')).values()].flatMap((alike) =>
    merge(
      alike,
      lastToFirst(alike[0]).filter((i) => i % 2),
      numberSet,
    ).map((row) => row.join('').split(DOT)),
  );
  return [...groupBy(numbered, ({ length }) => length).values()].flatMap((alike) =>
    merge(alike, lastToFirst(alike[0]), wordSet).map((row) => row.join('.')),
  );
}

/** Bounds how much a short line can stand for. */
const MAX_SHARED_LENGTH = 256;

/** Ranges cannot fold a shard that holds part of one layer, so there `~` stands for the parts that the line above has. */
export function abbreviated(pattern: string, above = ''): string {
  const [parts, others] = [pattern.split(DOT), above.split(DOT)];
  const own = parts.length === others.length ? parts.findIndex((part, i) => part !== others[i]) : -1;
  const shared = parts.slice(0, Math.max(own, 0)).join('.');
  const isOfOneLayer = /^[^{]*\.\d+(\.|$)/.test(shared);
  return isOfOneLayer && shared.length <= MAX_SHARED_LENGTH ? `~${pattern.slice(shared.length)}` : pattern;
}

/** Undefined if the line above does not have the parts that `~` stands for. */
export function inFull(text: string, above = ''): string | undefined {
  if (!text.startsWith('~')) return text;
  const [mark, ...own] = text.split(DOT);
  const shared = above.split(DOT).slice(0, -own.length).join('.');
  return mark === '~' && shared && shared.length <= MAX_SHARED_LENGTH ? shared + text.slice(1) : undefined;
}

type Choice = string | readonly [first: number, last: number];

export interface Pattern {
  /** These three are known before anything is expanded. */
  readonly count: number;
  /** With the experts of a layer counted once. */
  readonly stackedCount: number;
  readonly longest: number;
  names(): string[];
}

function choiceOf(text: string): Choice {
  const [, first, last] = /^(\d{1,15})\.\.(\d{1,15})$/.exec(text) ?? [];
  return first && Number(first) <= Number(last) ? [Number(first), Number(last)] : unescapeWord(text);
}

const countOf = (choice: Choice): number => (typeof choice === 'string' ? 1 : choice[1] - choice[0] + 1);

const lengthOf = (choice: Choice): number => (typeof choice === 'string' ? choice : String(choice[1])).length;

const textsOf = (choice: Choice): string | string[] =>
  typeof choice === 'string' ? choice : Array.from({ length: countOf(choice) }, (_, i) => String(choice[0] + i));

function expand(parts: readonly (readonly Choice[])[]): string[] {
  let names = [''];
  for (const choices of parts) {
    const [texts, starts] = [choices.flatMap(textsOf), names];
    names = [];
    for (const start of starts) for (const text of texts) names.push(start + text);
  }
  return names;
}

/** Undefined if the braces do not pair, or a set has only one member. */
export function readPattern(text: string): Pattern | undefined {
  const pieces = text.split(/\{([^{}]+)\}/);
  if (pieces.some((piece) => /[{}]/.test(piece))) return undefined;
  const parts = pieces.map((piece, i) => (i % 2 ? piece.split(',').map(choiceOf) : [unescapeWord(piece)]));
  // Each set then at least doubles the count, which bounds the work of expanding.
  if (parts.some((choices, i) => i % 2 && sumOf(choices, countOf) < 2)) return undefined;
  const counts = parts.map((choices) => sumOf(choices, countOf));
  const experts = pieces.findLastIndex((piece, i) => i % 2 === 0 && /experts?[._]$/.test(piece));
  return {
    count: product(counts),
    stackedCount: product(counts.filter((_, i) => i !== experts + 1)),
    longest: sumOf(parts, (choices) => choices.reduce((most, choice) => Math.max(most, lengthOf(choice)), 0)),
    names: () => expand(parts),
  };
}
