import type { Source } from '../sources/source.js';
import type { Checkpoint } from './checkpoint.js';
import { type Naming, type WeightName } from './file-names.js';
/** A checkpoint as its file names show it. */
export interface CheckpointRef extends Pick<Checkpoint, 'path' | 'folder' | 'form' | 'standalone'> {
    /** Undefined for an index that the user named and that has no usual name. */
    readonly naming?: Naming;
    /** Every file in the folder. */
    readonly names: readonly string[];
    /** The path is a config or a manifest, in a folder with no weights that are read. */
    readonly isWeightless?: boolean;
    /** Such a folder's weights for another runtime, if it has any. */
    readonly otherWeights?: string;
    /** In a folder of standalone files, the first has the weights that are none. */
    readonly leftUnread?: readonly string[];
    /** The path is a link to a folder, which was not searched in full for this reason. */
    readonly unsearched?: string;
}
/** Whether it has weights of any kind, or an index of them. */
export declare const hasWeights: ({ isWeightless, otherWeights }: CheckpointRef) => boolean;
export declare const isGguf: ({ naming }: CheckpointRef) => boolean;
/** It is a model of its own, whatever else its folder holds. */
export declare const isOwnModel: (ref: CheckpointRef) => boolean;
export declare const isSearched: (folderName: string) => boolean;
/** Of the files that a loader could take for one model, those that it takes or that come closest to a whole. */
export declare function likeliestWeights(weights: readonly WeightName[]): WeightName[];
/** The checkpoints in one folder: each index, then weights that no index can stand for, then each GGUF model. */
export declare function checkpointsIn(folder: string, files: readonly string[]): CheckpointRef[];
/** The paths of the shards that a checkpoint's index names, if it has a readable one. To compare, never to show. */
export declare function listedPaths(source: Source, { path, folder, form }: CheckpointRef): Promise<string[]>;
/**
 * Like `checkpointsIn`, with a model that has no weights. A listed shard that only looks like a model of its own is
 * none: `model.mtp.safetensors`, or a file in a subfolder of one of the checkpoints `above`.
 */
export declare function checkpointsAt(source: Source, folder: string, files: readonly string[], above?: readonly CheckpointRef[]): Promise<CheckpointRef[]>;
/** Of the checkpoints in one folder, the one that a loader takes first. */
export declare const mainOf: (found: readonly CheckpointRef[]) => CheckpointRef | undefined;
