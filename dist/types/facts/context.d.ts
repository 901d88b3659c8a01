import type { Entry } from '../data/entry.js';
import type { FindObjects, Source } from '../sources/source.js';
import type { Requirement } from './checkpoint.js';
import type { DeepProgress } from './deep/progress.js';
import { type CheckpointRef } from './discover.js';
import { type GatheredFacts } from './gather.js';
import type { ModelFolder } from './model-folder.js';
import type { OnProgress } from './stored-files.js';
import { type Unread } from './unread.js';
/** The model that an adapter was held against. */
export interface BaseModelUsed {
    /** A report path or, in the Hub cache, `owner/name@commit`. */
    readonly path: string;
    /** `named` by an option; at the adapter's own path for it in the `tree`; `linted` too, under its name; in the Hub `cache`. */
    readonly origin: 'named' | 'tree' | 'linted' | 'cache';
}
export interface BaseModel extends BaseModelUsed {
    readonly context: Context;
}
/** What a run knows of base models. */
export interface BaseModels {
    /** It stands in for the base model of every adapter. */
    readonly named?: BaseModel;
    /** Whether the adapter in a folder may point at a place. Its config is untrusted, and the report quotes the base's. */
    isInTree(place: string, adapter: string): boolean;
    /** Among the linted folders, or else in the Hub cache. */
    elsewhere(name: string, revision: string | undefined, adapter: string): Promise<BaseModel | undefined>;
}
/** What the caller of a run knows, and a folder does not show. */
export interface RunContext {
    readonly require: Requirement;
    /** The checkpoint carries the findings about its folder. Default: true. */
    readonly isMain?: boolean;
    /** The user named a path, and nothing under it has weights. */
    readonly mustHaveWeights?: boolean;
    /** The same checkpoint in the base revision, if that has it. */
    readonly before?: Context;
    /** The tree before the change. */
    readonly previous?: Source;
    /** The change reached a folder where the adapter's base model may be. */
    readonly isBaseModelChanged?: boolean;
    /** Without it, an adapter's base model is looked for only in the same tree. */
    readonly baseModels?: BaseModels;
    /** The disk, when it is the git index that is checked. */
    readonly workTree?: Source;
    /** The architectures that plugins add to the catalogue. */
    readonly entries?: readonly Entry[];
    /** The release of transformers whose catalogue is meant. Default: the newest. */
    readonly catalogueRelease?: string;
    /** The working directory, against which a model's files may name another folder. */
    readonly cwd?: string;
    readonly onProgress?: OnProgress;
    /** Says which objects the LFS server has, where it may be asked. */
    readonly findObjects?: FindObjects;
    /** By path, why a submodule or a linked folder cannot be read. */
    readonly unread?: ReadonlyMap<string, string>;
    /** Tensor data may be read. */
    readonly deep?: boolean;
    readonly onDeepProgress?: (progress: DeepProgress) => void;
}
/** Something that can be learnt of a checkpoint or its folder. It is known, absent (undefined) or `Unread`. */
export type Fact<Value> = (context: Context) => Promise<Value> | Value;
export type Known<Answer> = Answer extends Unread<infer Part> ? Part | undefined : Answer;
/** One checkpoint under examination. */
export interface Context {
    readonly folder: ModelFolder;
    readonly ref: CheckpointRef;
    readonly runContext: RunContext;
    /** What every report needs: the index, the config, the shards and the tensors. */
    readonly facts: GatheredFacts;
    /** Computes a fact on first use. */
    answer<Value>(fact: Fact<Value>): Promise<Value>;
    /** The same, with what was read in the place of an `Unread`. */
    ask<Value>(fact: Fact<Value>): Promise<Known<Value>>;
}
/** A context that has computed no further fact yet. */
export declare function contextOf({ folder, ref, runContext, facts }: Omit<Context, 'answer' | 'ask'>): Context;
export declare const openContext: (folder: ModelFolder, ref: CheckpointRef, runContext: RunContext) => Promise<Context>;
/** The main checkpoint of another folder, such as an adapter's base model. */
export declare function openMain(folder: ModelFolder): Promise<Context | undefined>;
