import { runsText } from '../../base/ranges.js';
import type { Stack } from '../../tensors/model.js';

export type Run = readonly [first: number, last: number];

const MOST_NAMES = 10_000;

/** The numbers below `length` that a stack lacks. Runs, because `length` may be a billion. */
export function gapsIn({ blocks }: Stack, length: number): Run[] {
  const gaps: Run[] = [];
  let next = 0;
  for (const number of [...blocks.map((block) => block.number).filter((own) => own < length), length]) {
    if (number > next) gaps.push([next, number - 1]);
    next = number + 1;
  }
  return gaps;
}

export const sizeOfRuns = (runs: readonly Run[]): number =>
  runs.reduce((sum, [first, last]) => sum + last - first + 1, 0);

export const runsName = (stack: Stack, runs: readonly Run[]): string => stack.prefix + runsText(runs);

/** The first numbers of some runs. */
export function numbersIn(runs: readonly Run[], most = MOST_NAMES): number[] {
  const numbers: number[] = [];
  for (const [first, last] of runs) for (let n = first; n <= last && numbers.length < most; n++) numbers.push(n);
  return numbers;
}
