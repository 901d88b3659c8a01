import type { JsonObject, JsonPath } from '../../formats/json/json.js';
import type { Layout } from '../../formats/weights/format.js';
/** A setting that calls for a further tensor. */
type Condition = 'actOrder' | 'asymmetric' | 'asymmetricInput' | 'doubleQuant' | 'globalInput' | 'staticInput' | 'staticOutput' | 'unstated';
/** How the config says that one module is stored. Whatever is undefined is unknown. */
export interface Recipe {
    /** The ids of the schemes that it may use. With none, it is plain or stored in an unknown way, and is not checked. */
    readonly schemes: readonly string[];
    readonly bits?: number;
    /** -1 for one group a row. */
    readonly groupSize?: number;
    readonly blockSize?: readonly number[];
    /** The size of the groups in which its inputs are quantized. */
    readonly inputGroupSize?: number;
    readonly quantizesInputs?: boolean;
    /** Its values are integers, where the scheme also holds floats. */
    readonly isInteger?: boolean;
    readonly conditions?: {
        readonly [Key in Condition]?: boolean;
    };
}
interface Stored {
    readonly member: string;
    readonly shape: readonly number[];
}
/** How a module's shapes contradict its recipe, or each other. */
export type Contradiction = {
    readonly code: 'bits' | 'group size';
    readonly said: number;
    readonly found: number;
} | {
    readonly code: 'columns' | 'pair';
    readonly payload: Stored;
    readonly scale: Stored;
} | {
    readonly code: 'groups' | 'blocks';
    readonly payload: Stored;
    readonly scale: Stored;
    readonly said: Recipe;
};
export interface Unpacked {
    /** The weight's shape before packing, give or take padding. */
    readonly shape?: readonly number[];
    /** Its number of values, where packing hides the shape. */
    readonly elements?: number;
    readonly contradiction?: Contradiction;
}
export type Packing = (layoutOf: (member: string) => Layout | undefined, recipe: Recipe) => Unpacked;
/** One way to store a quantized weight. Members are the suffixes after the module's name. */
export interface Scheme {
    readonly id: string;
    readonly label: string;
    /** The payload comes first. Of a list, any one will do. */
    readonly required: readonly (string | readonly string[])[];
    /** Required if the condition holds; where that is unknown, the sibling modules decide. */
    readonly conditional?: Readonly<Record<string, Condition>>;
    readonly optional?: readonly string[];
    /** Members that no plain model has, so that one is enough to tell that a module is quantized. */
    readonly anchors?: readonly string[];
    /** A member that plain models have too: it suggests the scheme only on a projection, or with all the others. */
    readonly hint?: string;
    /** The suffixes follow a bare parameter's name with no dot, as in `experts.down_proj_scales`. */
    readonly isFused?: boolean;
    /** Its loader goes by the tensors, so it needs no entry in a config. */
    readonly isSelfDescribing?: boolean;
    readonly packing?: Packing;
}
/** How a loader reads the entries of a list, beyond names. */
export type Syntax = 'names' | 'wildcards' | 'patterns';
/** A Python pattern that the loader compiles. */
export interface ConfigPattern {
    readonly source: string;
    /** Its place within the settings. */
    readonly key: JsonPath;
}
export interface Exclusions {
    /** The field to which an entry is added. */
    readonly field: string;
    /** The field is an object, and an entry is the text of one of its members. */
    readonly isObject?: boolean;
    /** Whether any loader's reading of the lists leaves a module in float. */
    covers(module: string): boolean;
    /** The field that plainly tells the loader to leave a module in float. Undefined if none ever does. */
    readonly demands?: (module: string) => string | undefined;
    /** The entry for a module, where that is not just its name. */
    entryFor?(module: string): string;
}
/** How transformers 5 picks the modules to convert: in one way, and by the names that they have in memory. */
export interface Selection {
    /** Undefined where that depends on a class that files do not record. */
    converts(module: string, kind: 'Linear' | 'Embedding'): boolean | undefined;
    /** The list that keeps a module in float. */
    readonly field: string;
}
/** What a quantization config asks for. */
export interface Plan {
    /** For a module with no override. With no schemes, the method is unknown. */
    readonly recipe: Recipe;
    /** The settings of a module that has an override. */
    overrideFor?(module: string): Recipe | undefined;
    /** Schemes that only overrides use. */
    readonly otherSchemes?: readonly string[];
    readonly exclusions?: Exclusions;
    readonly selection?: Selection;
    /** The one recipe by which transformers decompresses all numbered experts, whatever the lists say of them. */
    readonly expertRecipe?: Recipe;
    /** The bits of routed experts, where they are not the recipe's. */
    readonly expertBits?: number;
    /** The loader converts every linear module that is not excluded. */
    readonly convertsAll?: boolean;
    /** transformers does that within the language model's layers, while other loaders go by the tensors. */
    readonly convertsLayers?: boolean;
    /** Whether that includes numbered experts, which transformers 5 stacks into a module that is not linear. */
    readonly convertsExperts?: boolean;
    /** The loader converts the output head too, unless it is excluded. */
    readonly convertsHead?: boolean;
    readonly patterns?: readonly ConfigPattern[];
    /** Plain weights throughout are valid too. */
    readonly allowsPlain?: boolean;
    /** The loader decides by the tensors that it finds, so this config over plain weights is only a warning. */
    readonly followsTensors?: boolean;
}
export interface Quantization extends Plan {
    readonly method: string;
    readonly file: string;
    readonly key: JsonPath;
    readonly settings: JsonObject;
    /** Why the settings of some modules are unknown, if an override's pattern failed. */
    readonly undecided?: string;
}
export {};
