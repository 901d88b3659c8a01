import { groupBy, unique } from './collections.js';
import { list, shorten } from './words.js';

// A whole dotted segment, a shard's number, or the number of "expert_3".
const NUMBER = /(?<=^|\.|(?:expert|layer|block)_)\d{1,15}(?=\.|$)|\d{1,15}(?=-of-\d)/g;
const HOLE = '\0';
const MAX_RUNS = 6;

export type Run = readonly [first: number, last: number];

/** The numbers below `length` that are not among some ascending ones. Runs, because `length` may be a billion. */
export function runsWithout(numbers: readonly number[], length: number): Run[] {
  const runs: Run[] = [];
  let next = 0;
  for (const number of [...numbers.filter((number) => number < length), length]) {
    if (number > next) runs.push([next, number - 1]);
    next = number + 1;
  }
  return runs;
}

/** The first numbers of some runs. */
export function numbersIn(runs: readonly Run[], most = 10_000): number[] {
  const numbers: number[] = [];
  for (const [first, last] of runs) for (let n = first; n <= last && numbers.length < most; n++) numbers.push(n);
  return numbers;
}

/** "{0..2,7}" for runs of [first, last]; a lone number has no braces. */
export function runsText(
  runs: readonly (readonly [first: string | number, last: string | number])[],
  most = MAX_RUNS,
): string {
  const texts = runs.map(([first, last]) => (first === last ? `${first}` : `${first}..${last}`));
  if (runs.length === 1 && runs[0]?.[0] === runs[0]?.[1]) return texts.join('');
  return `{${texts.length > most ? [...texts.slice(0, most - 1), '…', texts.at(-1)] : texts}}`;
}

/** 0, 1, 2 and 7 as "{0..2,7}". */
function numberRanges(numbers: Iterable<string | number>, maxRuns: number): string {
  const runs: [string | number, string | number][] = [];
  for (const number of unique(numbers).sort((a, b) => Number(a) - Number(b))) {
    const run = runs.at(-1);
    if (run && Number(run[1]) + 1 === Number(number)) run[1] = number;
    else runs.push([number, number]);
  }
  return runsText(runs, maxRuns);
}

/** Folds rows of numbers into rows of ranges. Numbers share a range only if all that follows them is the same. */
function fold(rows: readonly (readonly string[])[], column: number, maxRuns: number): string[][] {
  const byNumber = groupBy(rows, (row) => row[column] ?? '');
  if (column + 1 >= (rows[0]?.length ?? 0)) return [[numberRanges(byNumber.keys(), maxRuns)]];
  const tails = [...byNumber].flatMap(([number, alike]) =>
    fold(alike, column + 1, maxRuns).map((tail) => ({ number, tail })),
  );
  return [...groupBy(tails, ({ tail }) => tail.join(HOLE)).values()].map((same) => [
    numberRanges(
      same.map(({ number }) => number),
      maxRuns,
    ),
    ...same[0].tail,
  ]);
}

/** Writes names with ranges, such as "layers.{3..60}.mlp.experts.{0..383}.up_proj". */
export function nameRanges(names: Iterable<string>, maxRuns = MAX_RUNS): string[] {
  return [...groupBy(names, (name) => name.replaceAll(HOLE, '␀').replace(NUMBER, HOLE))].flatMap(
    ([template, alike]) => {
      const pieces = template.split(HOLE);
      if (pieces.length === 1) return [template];
      const rows = alike.map((name) => name.match(NUMBER) ?? []);
      return fold(rows, 0, maxRuns).map((ranges) => pieces.map((piece, i) => piece + (ranges[i] ?? '')).join(''));
    },
  );
}

/** Any number of names as one short phrase. */
export const nameList = (names: Iterable<string>, most = 3): string =>
  list(
    nameRanges(names).map((name) => shorten(name, 160)),
    most,
  );

/** Tensor names as one range where that is all of them, and otherwise as the layers that they are in. */
export function layerList(names: readonly string[]): string {
  const ranges = names.length < 2000 ? nameRanges(names) : [];
  if (ranges.length === 1 || names.length <= 2) return nameList(names);
  return `in ${nameList(unique(names.map((name) => /^.*?\.\d+(?=\.)/.exec(name)?.[0] ?? name)))}`;
}
