/** What a reader calls the two checkpoints of a diff. */
export type Sides = readonly [before: string, after: string];

/** The one side of which something holds. Undefined if it holds of both, or of neither. */
export const sideThat = ([before, after]: Sides, ofBefore: boolean, ofAfter: boolean): string | undefined =>
  ofBefore === ofAfter ? undefined : ofBefore ? before : after;
