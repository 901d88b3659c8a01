import { fails } from '../../engine/check.js';
import type { Context, Fact } from '../../facts/context.js';
import { CONSOLIDATED } from '../../loaders/vllm.js';
import { isMainOfTransformers } from '../config/accepted.js';
import { unsupportedByTarget } from '../config/rules.js';

/** What the checks of a model share. Of a folder's checkpoints, vLLM serves the main one. */
export const vllmCheck = {
  rule: unsupportedByTarget,
  impacts: [fails('vllm')],
  appliesTo: isMainOfTransformers,
};

/** Absent where vLLM takes Mistral's files in the place of the checkpoint. */
export const readsCheckpoint: Fact<true | undefined> = ({ folder }) =>
  !folder.names.some((name) => CONSOLIDATED.test(name)) || undefined;

/** vLLM knows one index, and reads all files of a kind where that is absent. */
export const followsIndex = ({ folder }: Context): boolean => folder.names.includes('model.safetensors.index.json');
