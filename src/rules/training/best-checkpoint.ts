import { isAbsolute, join, normalize } from 'node:path';
import { breaksSomeUses, defineFolderCheck, valueAt } from '../../engine/check.js';
import { runOfNewest, trainingState } from '../../facts/training-state.js';
import { asString, objectIn } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { invalidTrainingState } from './rules.js';

const KEY = 'best_model_checkpoint';

export const bestCheckpoint = defineFolderCheck({
  rule: invalidTrainingState,
  what: 'the best checkpoint of the run',
  impacts: [breaksSomeUses('any')],
  needs: { trainingState, run: runOfNewest },
  *run({ trainingState: { state }, run }) {
    const fields = objectIn(state);
    const best = asString(fields?.[KEY]);
    if (!state || !best) return;
    const name = best.split(/[\\/]/).findLast(Boolean) ?? '';
    const isBeside = run.names.includes(name);
    // With the number of its step, Trainer finds a checkpoint again that moved with its run.
    const hasMoved =
      run.path && !fields?.best_global_step && isAbsolute(best) && normalize(best) !== join(run.path, name);
    if (isBeside && !hasMoved) return;
    yield {
      subject: KEY,
      message: `${KEY} is ${quoted(best)}, ${isBeside ? 'but the run is now in another folder' : 'which is not among the checkpoints of this run'}, so a resumed run fails at its end, or ends without its best model`,
      help: isBeside
        ? `write the present path of ${name}`
        : `put that checkpoint beside this one, or set ${KEY}, best_global_step and best_metric to null`,
      at: valueAt(state, KEY),
    };
  },
});
