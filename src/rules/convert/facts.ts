import { newestName } from '../../data/releases.js';
import { fails, type Impact } from '../../engine/check.js';
import { isMainOfTransformers } from '../config/accepted.js';
import { unsupportedByTarget } from '../config/rules.js';

export const CONVERTER = 'convert_hf_to_gguf.py';

export const NO_CONVERSION: readonly Impact[] = [fails('llama.cpp', { does: 'cannot convert the model' })];

export const NO_LOAD: readonly Impact[] = [fails('llama.cpp', { does: 'does not load the converted model' })];

/** What the checks share. The converter takes a folder, whatever other checkpoints that holds. */
export const convertCheck = {
  rule: unsupportedByTarget,
  impacts: NO_CONVERSION,
  appliesTo: isMainOfTransformers,
};

/** For what came after the release that was probed. Nothing shows that a newer one loads the model, or that it does not. */
export const onlyInNewer = (what: string) => ({
  unproven: true,
  impacts: [fails('llama.cpp')],
  message: `${what} is newer than ${newestName('llama.cpp')}`,
  help: 'convert and run it with the newest llama.cpp',
});
