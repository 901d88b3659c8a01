import type { Entry } from '../data/entry.js';
import type { FindObjects, Source } from '../sources/source.js';
import { getOrInsert } from '../util/collections.js';
import type { LoaderTarget, Requirement } from './checkpoint.js';
import { type CheckpointRef, checkpointsAt, mainOf } from './discover.js';
import { type GatheredFacts, gather } from './gather.js';
import type { ModelFolder } from './model-folder.js';
import type { OnProgress } from './stored-files.js';

/** How much of one checkpoint's data has been read. */
export interface DeepProgress {
  readonly path: string;
  readonly doneBytes: number;
  readonly totalBytes: number;
}

/** What a deep run read whole, and the part of that which it held against an expected hash. */
export interface DeepTotals {
  readonly filesRead: number;
  readonly bytesRead: number;
  readonly filesHashed: number;
  readonly bytesHashed: number;
}

/** What the caller of a run knows, and a folder does not show. */
export interface RunContext {
  readonly require: Requirement;
  readonly target?: LoaderTarget;
  /** The checkpoint carries the findings about its folder. Default: true. */
  readonly isMain?: boolean;
  /** The user named a path, and nothing under it has weights. */
  readonly mustHaveWeights?: boolean;
  /** The tree before the change. */
  readonly previous?: Source;
  /** The change reached a folder where the adapter's base may be. */
  readonly isBaseChanged?: boolean;
  /** The disk, when it is the git index that is judged. */
  readonly workTree?: Source;
  /** The architectures that plugins add to the catalogue. */
  readonly entries?: readonly Entry[];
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

/** Something that can be learnt of a checkpoint or its folder. A rule names it in `asks`. */
export type Fact<Value> = (context: Context) => Promise<Value> | Value;

/** One checkpoint under examination. */
export interface Context {
  readonly folder: ModelFolder;
  readonly ref: CheckpointRef;
  readonly runContext: RunContext;
  /** What every report needs: the index, the config, the shards and the tensors. */
  readonly facts: GatheredFacts;
  /** Computes any other fact on first use. */
  ask<Value>(fact: Fact<Value>): Promise<Value>;
}

export async function openContext(folder: ModelFolder, ref: CheckpointRef, runContext: RunContext): Promise<Context> {
  const answers = new Map<Fact<unknown>, Promise<unknown>>();
  const context: Context = {
    folder,
    ref,
    runContext,
    facts: await gather(folder, ref, runContext),
    ask: <Value>(fact: Fact<Value>) => getOrInsert(answers, fact, async () => fact(context)) as Promise<Value>,
  };
  return context;
}

/** The main checkpoint of another folder, such as an adapter's base model. */
export async function openMain(folder: ModelFolder): Promise<Context | undefined> {
  const main = mainOf(await checkpointsAt(folder.source, folder.path, folder.names));
  return main && openContext(folder, main, { require: 'index' });
}
