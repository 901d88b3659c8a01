import { basename, resolve } from 'node:path';
import pMap from 'p-map';
import type { Damage } from '../formats/weights/damage.js';
import { unique } from '../util/collections.js';
import { isHubPath, nameOf } from '../util/paths.js';
import type { JsonFile, StoredFile } from './checkpoint.js';
import type { Context, Fact } from './context.js';
import { TRAINER_SAVE, withoutDvc } from './roles.js';
import { fromLock, openFiles } from './stored-files.js';
import { RNG_STATE } from './weightless.js';

export const TRAINER_STATE = 'trainer_state.json';
export const OPTIMIZER = /^optimizer(_\d+)?\.(pt|bin)$/;
const OTHER_STATE = /^(scheduler|scaler|sampler|dl_state_dict)(_\d+)?\.(pt|bin)$|^custom_checkpoint_\d+\.pkl$/;
/** Where DeepSpeed, FSDP and XLA keep the optimizer. */
const SHARDED_OPTIMIZER = /^(global_step\d+|latest|pytorch_model(_\d+)?|optimizer_\d+|rank\d+-of-\d+-optimizer\.pt)$/;
/**
 * Each process saves a random state, and each file costs two reads.
 * @limit Files of training state that are opened in a folder.
 */
const MAX_FILES = 32;
const CONCURRENT_READS = 8;

export interface StateFile extends StoredFile {
  readonly isRead: boolean;
  readonly damage?: Damage;
}

/** What Trainer, or accelerate's `save_state`, left beside the weights. */
export interface TrainingState {
  readonly writer: 'Trainer' | 'accelerate';
  readonly names: readonly string[];
  readonly hasShardedOptimizer: boolean;
  /** It is there to resume from. A published model often keeps a few small files of its last checkpoint. */
  readonly isForResuming: boolean;
  readonly files: readonly StateFile[];
  readonly unopened: number;
  readonly state?: JsonFile;
}

/** The folder's own name, also where it is linted as ".". */
const folderName = ({ folder: { path }, runContext: { cwd } }: Context): string =>
  cwd && !isHubPath(path) ? basename(resolve(cwd, path)) : nameOf(path);

/** By its name. Trainer pushes its newest to the Hub as `last-checkpoint`. */
export const isTrainerSave: Fact<boolean> = (context) =>
  TRAINER_SAVE.test(folderName(context)) || folderName(context) === 'last-checkpoint';

function writerOf(names: readonly string[], isModelSave: boolean): TrainingState['writer'] | undefined {
  const rng = names.find((name) => RNG_STATE.test(name));
  if (rng) return rng.startsWith('random_states') ? 'accelerate' : 'Trainer';
  // Many scripts save an optimizer.pt of their own.
  const signs = [TRAINER_STATE, 'training_args.bin', ...(isModelSave ? ['optimizer.pt'] : [])];
  if (signs.some((name) => names.includes(name))) return 'Trainer';
  return names.includes('optimizer.bin') ? 'accelerate' : undefined;
}

/** The files that a trainer resumes from, the optimizer first. */
export const savedStatesAmong = (names: readonly string[]): string[] =>
  [OPTIMIZER, OTHER_STATE, RNG_STATE].flatMap((kind) => names.filter((name) => kind.test(name)));

export const trainingState: Fact<TrainingState | undefined> = async (context) => {
  const { folder, facts } = context;
  const names = unique(folder.names.map(withoutDvc));
  const isSave = await context.ask(isTrainerSave);
  const writer = writerOf(names, isSave && ['transformers', 'peft'].includes(facts.checkpoint.loader));
  if (!writer) return undefined;
  const saved = savedStatesAmong(names);
  const hasRng = names.some((name) => RNG_STATE.test(name));
  const hasOptimizer = names.some((name) => OPTIMIZER.test(name));
  const isForResuming =
    isSave || (writer === 'accelerate' && (hasRng || !facts.config)) || (hasOptimizer && saved.length > 1);
  const opened = isForResuming || hasOptimizer ? await openFiles(folder, saved.slice(0, MAX_FILES)) : [];
  if (!isForResuming && !opened.length) return undefined;
  const { damageOfSaved } = await import('../formats/weights/torch/saved-state.js');
  const files = await pMap(
    opened,
    async (one): Promise<StateFile> => {
      const [{ file, content }, locked] = [one, await fromLock(folder, one, 'state')];
      if (locked) return { ...file, isRead: true, damage: locked.damage };
      return { ...file, isRead: Boolean(content), damage: content?.size ? await damageOfSaved(content) : undefined };
    },
    { concurrency: CONCURRENT_READS },
  );
  return {
    writer,
    names,
    hasShardedOptimizer: [...names, ...folder.folders].some((name) => SHARDED_OPTIMIZER.test(name)),
    isForResuming,
    files,
    unopened: saved.length - files.length,
    state: writer === 'Trainer' && isForResuming ? await folder.json(TRAINER_STATE) : undefined,
  };
};

const stepOf = (name: string): number => Number(name.slice('checkpoint-'.length));

/** The checkpoints of the run, if this is its newest: resuming takes that one, and older ones name what is long gone. */
export const runOfNewest: Fact<{ names: readonly string[]; path?: string } | undefined> = async (context) => {
  const { folder, runContext } = context;
  const own = folderName(context);
  if (!TRAINER_SAVE.test(own)) return undefined;
  const names = (await folder.at('..')).folders.filter((name) => TRAINER_SAVE.test(name));
  if (names.some((name) => stepOf(name) > stepOf(own))) return undefined;
  const isOnDisk = runContext.cwd && !folder.source.isVersioned && !isHubPath(folder.path);
  return { names: [own, ...names], path: isOnDisk ? resolve(runContext.cwd, folder.path, '..') : undefined };
};
