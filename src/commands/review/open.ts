import type { Skip } from '../../engine/check.js';
import { withRemedy } from '../../engine/remedies.js';
import { type Inquiry, inquire } from '../../facts/context.js';
import type { GatheredFacts } from '../../facts/gather.js';
import { openFolder } from '../../facts/model-folder.js';
import { MODEL_INDEX } from '../../facts/roles.js';
import type { ReadOptions } from '../../settings/options.js';
import { nameOf } from '../../util/paths.js';
import type { Target } from '../select/workspace.js';

// What `diff` and `inspect` share.

export const reasonOf = (skip?: Skip): string => (skip ? withRemedy(skip.skipped, skip.remedy) : '');

export const isPipeline = ({ located }: Target): boolean => nameOf(located.path) === MODEL_INDEX;

export const examine = async (
  { source, located }: Target,
  { onProgress }: ReadOptions,
  isMain = true,
): Promise<Inquiry> =>
  inquire(await openFolder(source, located.folder), located, { require: 'index', isMain, onProgress });

/** The shards can stand in for a broken index, but a reader must know that they did, and of a withheld config. */
export const unusedIndex = ({ indexFile, index, configFiles = [] }: GatheredFacts): string[] => [
  ...(indexFile && !index?.shards.size
    ? [
        `the index ${indexFile.path}, which ${indexFile.isWithheld ? indexFile.problem : 'is unusable'}, so the shards were read alone`,
      ]
    : []),
  ...configFiles.filter(({ isWithheld }) => isWithheld).map(({ path, problem }) => `${path}, which ${problem}`),
];
