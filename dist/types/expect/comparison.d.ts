import type { Setting } from '../data/fields.js';
import type { Parameter } from '../tensors/model.js';
import { type Run } from '../util/ranges.js';
/** What a model is checked against: its entry in the catalogue, its layers' likeness, or each for a part. */
export type Basis = 'catalogue' | 'mixed' | 'siblings';
export interface FieldCause {
    readonly code: 'field';
    /** With the value that the library takes it for. */
    readonly setting: Setting;
    readonly wanted: unknown;
}
interface TypeCause {
    readonly code: 'type';
    readonly fits: readonly {
        readonly type: string;
        readonly className: string;
    }[];
}
/** A change to the config under which some differences would not be there. */
export type Cause = (FieldCause | TypeCause) & {
    /** No other change does as well, and it hides no loss of tensors. */
    readonly isSettled: boolean;
};
interface Difference {
    readonly tensors: readonly string[];
    /** The loader would prove it, or no sound model is known to look like this. */
    readonly isCertain: boolean;
    readonly cause?: Cause;
}
/** Whole layers or experts that a stack lacks. */
export interface Gap extends Difference {
    /** All before the number. */
    readonly prefix: string;
    readonly runs: readonly Run[];
    /** A `block` is in a stack that nothing counts, and may have no weights. */
    readonly unit: 'layer' | 'expert' | 'block';
    readonly length: number;
    readonly counter?: Setting;
    /** Later blocks are there, so the count is not in doubt. */
    readonly isInner: boolean;
}
/** Layers or experts beyond the configured count. */
export interface Surplus extends Difference {
    readonly unit: 'layer' | 'expert';
    readonly counter: Setting;
}
/** A tensor or a whole module that is missing. */
export interface MissingKey extends Difference {
    readonly name: string;
    /** Who says that it should be there. */
    readonly witness: 'class' | 'layers' | 'experts' | 'module';
    /** Otherwise it is a component: stored once, or a whole stack. */
    readonly isInLayer: boolean;
    /** The config's section that declares it. */
    readonly section?: Setting['key'];
}
export interface Mismatch extends Difference {
    readonly parameter: Parameter;
    readonly actual: readonly number[];
    readonly expected: readonly (number | undefined)[];
    /** The fields that it contradicts; none when it contradicts its siblings, or has another rank. */
    readonly settings: readonly Setting[];
}
interface UnexpectedKey extends Difference {
    readonly name: string;
}
export interface Differences {
    readonly gaps: readonly Gap[];
    readonly surplus: readonly Surplus[];
    readonly missingKeys: readonly MissingKey[];
    readonly mismatches: readonly Mismatch[];
    readonly unexpected: readonly UnexpectedKey[];
}
/** `alike` is the number of stacks that may have such a gap. */
export declare const blockNames: (prefix: string, runs: readonly Run[], alike?: number) => string[];
export declare const allDifferences: ({ gaps, surplus, missingKeys, mismatches, unexpected }: Differences) => Difference[];
export {};
