import { type Context, openContext } from '../../facts/context.js';
import type { GatheredFacts } from '../../facts/gather.js';
import { openFolder } from '../../facts/model-folder.js';
import { WITHHELD } from '../../facts/unread.js';
import { MODEL_INDEX } from '../../loaders/diffusers.js';
import type { ReadOptions } from '../../settings/options.js';
import { nameOf } from '../../util/paths.js';
import type { Job } from '../select/workspace.js';

// What `diff` and `inspect` share.

export const isPipeline = ({ ref }: Job): boolean => nameOf(ref.path) === MODEL_INDEX;

export const examine = async ({ source, ref }: Job, { onProgress }: ReadOptions, isMain = true): Promise<Context> =>
  openContext(await openFolder(source, ref.folder), ref, { require: 'index', isMain, onProgress });

/** The shards can stand in for a broken index, but a reader must know that they did, and of a withheld config. */
export const unusedIndex = ({ indexFile, index, configFiles = [] }: GatheredFacts): string[] => [
  ...(indexFile && !index?.shards.size
    ? [
        `the index ${indexFile.path}, which ${indexFile.isWithheld ? WITHHELD : 'is unusable'}, so the shards were read alone`,
      ]
    : []),
  ...configFiles.flatMap(({ path, isWithheld }) => (isWithheld ? `${path}, which ${WITHHELD}` : [])),
];
