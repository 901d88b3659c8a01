import type { Layout } from '../formats/weights/format.js';
import type { Quantization, Recipe, Scheme } from './quant/types.js';
export interface Tensor {
    readonly name: string;
    /** The shard that the index names. */
    readonly listedIn?: string;
    /** The shard whose header has it: of several, the last by name, which wins on loading. */
    readonly storedIn?: string;
    /** The other shards that hold it. */
    readonly copies?: readonly string[];
    readonly layout?: Layout;
}
/** One logical weight: a plain tensor, or the tensors that store a quantized one. */
export interface Parameter {
    readonly block: Block;
    readonly series: Series;
    /** By suffix: `weight`, `qweight`, `scales`, or `""` for a tensor that is the parameter by itself. */
    readonly members: Readonly<Record<string, Tensor>>;
    /** Set when it is quantized. */
    readonly scheme?: Scheme;
    /** What the quantization config says of it. */
    readonly recipe?: Recipe;
}
/** The parameters whose names differ only in layer and expert numbers. */
export interface Series {
    /** Such as `model.layers.*.mlp.up_proj.weight`, whatever suffixes the tensors have. */
    readonly template: string;
    /** The part after the last number, such as `mlp.up_proj.weight`. */
    readonly key: string;
    readonly parameters: readonly Parameter[];
    /** Its quantized parameters, commonest form first. */
    readonly forms: readonly Form[];
}
/** Parameters of one series with the same members, scheme and recipe, which can be checked as one. */
export type Form = readonly [Parameter, ...Parameter[]];
/** A layer, an expert or another numbered part; or the root, which holds all that has no number. */
export interface Block {
    /** With its final dot, such as `model.layers.7.`; empty for the root. */
    readonly prefix: string;
    readonly number: number;
    readonly stack?: Stack;
    /** By series key. Those of inner blocks are not included. */
    readonly parameters: ReadonlyMap<string, Parameter>;
    readonly stacks: readonly Stack[];
}
export interface Stack {
    /** All before the number, such as `model.layers.`. */
    readonly prefix: string;
    /** The prefix with `*` for outer numbers. */
    readonly template: string;
    readonly parent: Block;
    /** In ascending order. */
    readonly blocks: readonly Block[];
}
export interface Tensors {
    readonly byName: ReadonlyMap<string, Tensor>;
    readonly root: Block;
    readonly stacks: readonly Stack[];
    readonly series: readonly Series[];
    /** What the config declares, if anything. */
    readonly quantization?: Quantization;
}
