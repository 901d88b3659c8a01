import { newestName } from '../../data/releases.js';
import { fails, type Problem } from '../../engine/problem.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { shorten } from '../../util/words.js';
import { invalidGguf } from './rules.js';

export const CONVERT = 'convert the model again';
export const REFUSED = [fails('llama.cpp', { does: 'refuses the model' })];

export const isGguf = ({ format }: Checkpoint): boolean => format === 'gguf';

/** Forks and later releases know more. */
export const unknownKind = (what: string, name: string): Problem => ({
  subject: what,
  impacts: [fails('llama.cpp')],
  unproven: true,
  message: `${newestName('llama.cpp')} does not know the ${what} "${shorten(name, 40)}", and refuses the model`,
  help: 'check the name, and that your users have a release or a fork that knows it',
});

/** What the checks of invalid-gguf share. */
export const ggufCheck = { rule: invalidGguf, impacts: REFUSED, appliesTo: isGguf };
