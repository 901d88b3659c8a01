export type Run = readonly [first: number, last: number];
/** The numbers below `length` that are not among some ascending ones. Runs, because `length` may be a billion. */
export declare function runsWithout(numbers: readonly number[], length: number): Run[];
/** The first numbers of some runs. */
export declare function numbersIn(runs: readonly Run[], most?: number): number[];
/** "{0..2,7}" for runs of [first, last]; a lone number has no braces. */
export declare function runsText(runs: readonly (readonly [first: string | number, last: string | number])[], most?: number): string;
/** Writes names with ranges, such as "layers.{3..60}.mlp.experts.{0..383}.up_proj". */
export declare function nameRanges(names: Iterable<string>, maxRuns?: number): string[];
/** Any number of names as one short phrase. */
export declare const nameList: (names: Iterable<string>, most?: number) => string;
/** Tensor names as one range where that is all of them, and otherwise as the layers that they are in. */
export declare function layerList(names: readonly string[]): string;
