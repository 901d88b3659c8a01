import { nameOf } from '../../base/paths.js';
import { withRemedy } from '../../engine/remedies.js';
import type { GatheredFacts } from '../../folder/gather.js';
import { type Inquiry, inquire } from '../../folder/inquiry.js';
import { openFolder } from '../../folder/model-folder.js';
import { MODEL_INDEX } from '../../folder/roles.js';
import type { Skip } from '../../rules/rule.js';
import type { Target } from '../../select/workspace.js';
import type { ReadOptions } from '../../settings/options.js';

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
