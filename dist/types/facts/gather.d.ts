import type { Facts, Requirement, SomeFacts } from './checkpoint.js';
import { type CheckpointRef } from './discover.js';
import type { ModelFolder } from './model-folder.js';
import { type OnProgress } from './stored-files.js';
export type GatheredFacts = SomeFacts & Pick<Facts, 'files'> & {
    /** It is a model of transformers within a pipeline, which keeps the tokenizer apart. */
    readonly isPart: boolean;
};
export declare function isInPipeline(folder: ModelFolder): Promise<boolean>;
/** Reads what every report on a checkpoint needs. */
export declare function gather(folder: ModelFolder, ref: CheckpointRef, { require, isMain, onProgress }: {
    require: Requirement;
    isMain?: boolean;
    onProgress?: OnProgress;
}): Promise<GatheredFacts>;
