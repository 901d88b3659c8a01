import { digits } from '../../../util/words.js';
import { LIMITS } from '../../limits.js';
import { Unsure } from './rendering.js';

// Work is paid for before it is done, so the count bounds memory and output as well as time.

const CHARACTERS_A_STEP = 32;

let spent = 0;
let level = 0;

export function spend(steps: number): void {
  spent += Number.isNaN(steps) ? Number.POSITIVE_INFINITY : Math.max(steps, 0);
  if (spent > LIMITS.templateSteps) throw new Unsure(`it takes more than ${digits(LIMITS.templateSteps)} steps`);
}

export const spendOnText = (length: number): void => spend(length / CHARACTERS_A_STEP);

/** A replacement may run a function at every other character. */
export const spendOnFields = (pattern: string): void => spendOnText(pattern.length * 16);

/** At worst, a search compares all of the one text at each place of the other. */
export const spendOnSearch = (text: string, wanted: string): void => spendOnText((text.length * wanted.length) / 64);

export function checkDepth(depth: number): void {
  if (depth > LIMITS.templateDepth) throw new Unsure(`it nests more than ${LIMITS.templateDepth} deep`);
}

/** Runs a part of the work one level further down, so that the limit is met before the end of the stack. */
export function nested<Result>(run: () => Result): Result {
  checkDepth(++level);
  const result = run();
  level--;
  return result;
}

/** Runs one rendering, and adds what it spent to its result. */
export function counted<Result>(run: () => Result): Result & { steps: number } {
  [spent, level] = [0, 0];
  const result = run();
  return { ...result, steps: Math.min(spent, LIMITS.templateSteps) };
}
