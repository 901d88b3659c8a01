import { breaksSomeUses, defineFolderCheck } from '../../engine/check.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { fileFaultText } from '../../facts/faults.js';
import {
  OPTIMIZER,
  type StateFile,
  TRAINER_STATE,
  type TrainingState,
  trainingState,
} from '../../facts/training-state.js';
import { unreadFile } from '../../facts/unread.js';
import { RNG_STATE } from '../../facts/weightless.js';
import { describeDamage } from '../../formats/weights/damage.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { nameList, numbersIn, runsWithout } from '../../util/ranges.js';
import { agree, count } from '../../util/words.js';
import { fetchAdvice } from '../advice.js';
import { jsonOutcomes } from '../small-files.js';
import { invalidTrainingState } from './rules.js';

const RESTORE = 'copy the checkpoint again; if its save was interrupted, resume from an earlier one';

function faultOf({ size, damage, fault, standIn }: StateFile, { require }: Checkpoint): string | undefined {
  if (size === 0) return 'is empty';
  if (damage) return describeDamage(damage);
  if (fault) return fileFaultText(fault);
  return standIn && require === 'weights' ? `is a ${standIn} pointer` : undefined;
}

/** Processes are numbered from 0, so a gap shows a file that is gone. */
function absentRanks({ writer, names }: TrainingState): string[] {
  // Trainer seeds itself anew, and so loses little without any.
  if (writer === 'accelerate' && !names.some((name) => RNG_STATE.test(name))) return ['random_states_0.pkl'];
  const ranked = names.filter((name) => RNG_STATE.test(name) && /\d/.test(name));
  const ranks = ranked.map((name) => Number(/\d+/.exec(name)?.[0])).sort((a, b) => a - b);
  return numbersIn(runsWithout(ranks, ranks.at(-1) ?? 0)).map((rank) => ranked[0]?.replace(/\d+/, String(rank)) ?? '');
}

/** Those without which resuming fails, and those without which it starts the optimizer and the schedule afresh. */
function absentFiles({ writer, names, hasShardedOptimizer }: TrainingState) {
  const hasOptimizer = names.some((name) => OPTIMIZER.test(name));
  const lacksOptimizer = !hasOptimizer && !hasShardedOptimizer;
  if (writer === 'accelerate') return { fatal: lacksOptimizer ? ['optimizer.bin'] : [], silent: [] };
  const hasScheduler = names.includes('scheduler.pt');
  // `save_only_model` leaves out the random state too.
  const wasSaved = hasOptimizer || hasScheduler || names.some((name) => RNG_STATE.test(name));
  const silent = [
    ...(wasSaved && lacksOptimizer ? ['optimizer.pt'] : []),
    ...(wasSaved && !hasScheduler && !hasShardedOptimizer ? ['scheduler.pt'] : []),
  ];
  return { fatal: names.includes(TRAINER_STATE) ? [] : [TRAINER_STATE], silent };
}

export const stateFiles = defineFolderCheck({
  rule: invalidTrainingState,
  what: 'the training state',
  impacts: [breaksSomeUses('any')],
  needs: { trainingState },
  *run({ checkpoint, trainingState }) {
    const { writer, files, isForResuming, unopened } = trainingState;
    const faulty = files.filter((file) => faultOf(file, checkpoint));
    const faults = [...groupBy(faulty, (file) => faultOf(file, checkpoint))].map(
      ([fault, alike]) => `${alike.length > 1 ? 'each of ' : ''}${nameList(alike.map(({ name }) => name))} ${fault}`,
    );
    const isAsked = isForResuming && checkpoint.require !== 'index';
    const { fatal, silent } = isAsked ? absentFiles(trainingState) : { fatal: [], silent: [] };
    const lacks = [...silent, ...(isAsked ? absentRanks(trainingState) : []), ...fatal];
    if (lacks.length) faults.push(`${nameList(lacks)} ${agree(lacks.length, 'is', 'are')} missing`);
    const [first] = faulty;
    // One interrupted save leaves a file cut and the later ones absent.
    if (faults.length) {
      // accelerate passes over a random state that it cannot read.
      const isFatal = fatal.length || faulty.some(({ name }) => !name.startsWith('random_states'));
      const quietly = silent.length ? 'resumes with a new optimizer and schedule' : 'resumes with other random numbers';
      yield {
        subject: 'files',
        items: [...namesOf(faulty), ...lacks],
        message: `${faults.join('; ')}, so ${writer} ${isFatal ? 'cannot resume from here' : quietly}`,
        help: first?.standIn && !first.damage ? fetchAdvice(first.standIn) : RESTORE,
        at: first && { file: first.path },
      };
    }
    const unread = files.find((file) => !file.isRead && !faulty.includes(file));
    if (unread?.standIn === 'Git LFS')
      yield { unread: 'LFS pointers stand in for it', remedy: { code: 'fetch', what: 'headers' } };
    else if (unread) yield unreadFile(unread);
    if (unopened) yield { what: count(unopened, 'more random state'), unread: 'only the first are opened' };
  },
});

export const stateJson = defineFolderCheck({
  rule: invalidTrainingState,
  what: TRAINER_STATE,
  impacts: [breaksSomeUses('any')],
  needs: { trainingState },
  *run({ checkpoint, trainingState: { state } }) {
    // The log of a long run is in it.
    if (state?.fault?.code === 'too-large') return yield { unread: `it ${fileFaultText(state.fault)}` };
    for (const outcome of state ? jsonOutcomes(state, checkpoint, TRAINER_STATE) : [])
      yield 'message' in outcome
        ? { ...outcome, message: `${outcome.message}, so Trainer cannot resume from here` }
        : outcome;
  },
});
