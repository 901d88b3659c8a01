import type { JsonObject } from '../formats/json/json.js';
export type Table<Value> = Readonly<Record<string, Value>>;
/** A formula or a condition over a config's fields, in a subset of Python's syntax. */
export type Expression = string;
export interface Row {
    /** With `{i}` to `{l}` for the variables of its loops. */
    readonly name: string;
    readonly shape?: readonly (number | Expression | null)[];
    readonly if?: Expression;
    readonly optional?: boolean;
}
export interface Part {
    readonly at: string;
    readonly section?: string;
    readonly class?: string;
    readonly auto?: string;
    readonly if?: Expression;
    readonly without?: readonly string[];
}
export interface ModelClass {
    readonly prefix?: string;
    readonly tensors?: readonly Row[];
    readonly loops?: Table<Expression | number>;
    readonly parts?: readonly Part[];
    readonly ties?: readonly {
        readonly name: string;
        readonly to: string;
        readonly if?: Expression;
    }[];
    readonly unknown?: readonly {
        readonly under: string;
        readonly if?: Expression;
    }[];
    readonly ignoreMissing?: readonly string[];
    readonly ignoreUnused?: readonly string[];
    readonly convert?: readonly {
        readonly rules: string;
        readonly at?: string;
    }[];
}
export type Step = readonly [name: string, ...axes: number[]];
export interface Conversion {
    readonly from: readonly string[];
    readonly to: readonly string[];
    readonly back?: readonly [pattern: string, replacement: string];
    /** What the number `i` in the first group becomes on loading, and on saving. */
    readonly renumber?: readonly [loading: Expression, saving?: Expression];
    readonly group?: boolean;
    readonly pieces?: readonly string[];
    readonly steps?: readonly Step[];
}
export interface SectionFacts {
    readonly type?: string;
    readonly open?: boolean;
    readonly absent?: JsonObject;
    readonly flat?: readonly string[];
}
export interface Multiple {
    readonly field: string;
    readonly of: string;
    readonly unless?: readonly string[];
    readonly inUse?: boolean;
}
/** What a config class accepts. */
export interface Accepted {
    readonly kinds?: Table<string>;
    readonly choices?: Table<readonly string[]>;
    readonly activations?: Table<readonly string[]>;
    readonly layerTypes?: {
        readonly count?: string;
        readonly also?: readonly string[];
    };
    readonly rope?: {
        readonly also?: readonly string[];
        readonly places?: readonly string[];
        readonly needs?: Table<readonly string[]>;
    };
    readonly multiples?: readonly Multiple[];
    readonly padRows?: string;
    readonly ignoredBy?: Table<readonly string[]>;
    readonly ignoredWith?: Table<readonly string[]>;
}
/** What is known of one model type of transformers, or one class of diffusers. */
export interface Entry {
    readonly type: string;
    /** Such as "transformers 5.17.0". */
    readonly library?: string;
    readonly aliases?: Table<string>;
    readonly sections?: Table<SectionFacts>;
    readonly defaults?: JsonObject;
    readonly derived?: Table<Expression>;
    readonly auto?: Table<string>;
    readonly classes?: Table<ModelClass>;
    readonly conversions?: Table<readonly Conversion[]>;
    readonly config?: Accepted;
}
/** The fields that a type's config class has. */
export declare const fieldNames: ({ defaults, aliases, derived, sections, config }: Entry) => string[];
/** A table's member by a name from a model folder, to which `constructor` is a name like any other. */
export declare const memberOf: <Value>(table: Table<Value> | undefined, name: string) => Value | undefined;
