import { fails } from '../../engine/check.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { unsupportedByTarget } from '../config/rules.js';

export { served } from '../../expect/vllm/served.js';

/** What the checks of a model share. Of a folder's checkpoints, vLLM serves the main one. */
export const vllmCheck = {
  rule: unsupportedByTarget,
  impacts: [fails('vllm')],
  appliesTo: ({ isMain, loader }: Checkpoint): boolean => isMain && loader === 'transformers',
};
