import type { Skip } from '../../engine/check.js';
import { withRemedy } from '../../engine/remedies.js';
import { type Context, openContext } from '../../facts/context.js';
import type { GatheredFacts } from '../../facts/gather.js';
import { openFolder } from '../../facts/model-folder.js';
import { MODEL_INDEX } from '../../facts/roles.js';
import type { ReadOptions } from '../../settings/options.js';
import { nameOf } from '../../util/paths.js';
import type { Job } from '../select/workspace.js';

// What `diff` and `inspect` share.

export const reasonOf = (skip?: Skip): string => (skip ? withRemedy(skip.skipped, skip.remedy) : '');

export const isPipeline = ({ ref }: Job): boolean => nameOf(ref.path) === MODEL_INDEX;

export const examine = async ({ source, ref }: Job, { onProgress }: ReadOptions, isMain = true): Promise<Context> =>
  openContext(await openFolder(source, ref.folder), ref, { require: 'index', isMain, onProgress });

/** The shards can stand in for a broken index, but a reader must know that they did, and of a withheld config. */
export const unusedIndex = ({ indexFile, index, configFiles = [] }: GatheredFacts): string[] => [
  ...(indexFile && !index?.shards.size
    ? [
        `the index ${indexFile.path}, which ${indexFile.isWithheld ? indexFile.problem : 'is unusable'}, so the shards were read alone`,
      ]
    : []),
  ...configFiles.filter(({ isWithheld }) => isWithheld).map(({ path, problem }) => `${path}, which ${problem}`),
];
