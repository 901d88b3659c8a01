import { breaksSomeUses, defineFolderCheck, unsafeFix, unsetKey } from '../../engine/check.js';
import { TRAINER_STATE, trainingState } from '../../facts/training-state.js';
import { objectIn } from '../../formats/json/json.js';
import { invalidTrainingState } from './rules.js';

/** Trainer passes every key to `TrainerState`, so a release fails on one that was added after it. */
const ADDED = [
  ['best_global_step', '4.50'],
  ['stateful_callbacks', '4.41'],
] as const;

const impactsBefore = (before: string) => [breaksSomeUses('transformers', { before, does: 'cannot resume from it' })];

export const olderState = defineFolderCheck({
  rule: invalidTrainingState,
  what: `the keys of ${TRAINER_STATE}`,
  impacts: impactsBefore(ADDED[0][1]),
  needs: { trainingState },
  *run({ trainingState: { state } }) {
    for (const [key, release] of ADDED) {
      if (!state || !(key in (objectIn(state) ?? {}))) continue;
      yield {
        subject: key,
        impacts: impactsBefore(release),
        message: `${TRAINER_STATE} has ${key}`,
        help: `resume with transformers ${release} or later, or remove the key`,
        // A newer release that resumes from it reads the key.
        fix: unsafeFix(`remove ${key}`, unsetKey(state, [key])),
        at: { file: state.path, key: [key] },
      };
    }
  },
});
