import type { JsonFile } from '../facts/checkpoint.js';

// Help texts that several rules give.

export const REBUILD = 'rebuild the index from the shards';

export const GATHER =
  'gather the weights before saving; with DeepSpeed ZeRO-3, set stage3_gather_16bit_weights_on_model_save';

export const PUSH_OBJECTS = 'run `git lfs push --all origin` in the clone that made the commit';

export const restoreAdvice = (what: string): string => `restore ${what} from the source model, or export again`;

export function fetchAdvice(system: JsonFile['standIn']): string {
  const commands = { DVC: 'dvc pull', 'git-annex': 'git annex get', 'Git LFS': 'git lfs pull' };
  return system && system !== 'Xet' ? `fetch the content with \`${commands[system]}\`` : 'download the file again';
}
