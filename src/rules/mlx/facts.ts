import { fails, type Outcome } from '../../engine/check.js';
import type { InMlx, MlxModel } from '../../expect/mlx/model.js';
import type { Fact } from '../../facts/context.js';
import { isUnread, type Unread } from '../../facts/unread.js';
import { architectureOf } from '../../formats/config.js';
import { isMainOfTransformers } from '../config/accepted.js';
import { unsupportedByTarget } from '../config/rules.js';
import { type InRelease, inEachRelease } from '../each-release.js';

/** What the checks share. Of a folder's checkpoints, mlx-lm loads the main one. */
export const mlxCheck = {
  rule: unsupportedByTarget,
  impacts: [fails('mlx-lm')],
  appliesTo: isMainOfTransformers,
};

export const inMlx = (model: MlxModel, run: (state: InMlx) => Iterable<InRelease | Unread>): Iterable<Outcome> =>
  inEachRelease('mlx-lm', model.inRelease, run);

/** mlx-vlm, mlx-embeddings and mlx-audio write MLX's format too, and keep parts that mlx-lm leaves out. */
export const isOfOtherPackage: Fact<boolean> = ({ facts: { checkpoint, config }, folder }) =>
  Boolean(checkpoint.isMlx && config) &&
  (folder.names.includes('modules.json') ||
    ['vision_config', 'audio_config'].some((section) => config?.value[section]) ||
    /(?<!LMHead)Model$|Classification$/.test((config && architectureOf(config)) ?? ''));

/** What only mlx-lm minds in the folder of another package counts where mlx-lm is named. */
export const ifNamed = (isSo: boolean, outcomes: Iterable<Outcome>): Outcome[] =>
  [...outcomes].map((outcome) =>
    isSo && !isUnread(outcome)
      ? { ...outcome, impacts: outcome.impacts?.map((impact) => ({ ...impact, isNamedOnly: true })) }
      : outcome,
  );
