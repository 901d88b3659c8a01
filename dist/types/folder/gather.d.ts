import { type Located } from './discover.js';
import type { Facts, LoaderTarget, Requirement, SomeFacts } from './facts.js';
import type { ModelFolder } from './model-folder.js';
import { type OnProgress } from './stored-files.js';
export type GatheredFacts = SomeFacts & Pick<Facts, 'files'>;
/** Reads what every report on a checkpoint needs. */
export declare function gather(folder: ModelFolder, located: Located, { require, target, isMain, onProgress, }: {
    require: Requirement;
    target?: LoaderTarget;
    isMain?: boolean;
    onProgress?: OnProgress;
}): Promise<GatheredFacts>;
