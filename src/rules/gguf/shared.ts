import { newestName } from '../../data/releases.js';
import { fails, type Problem } from '../../engine/problem.js';
import type { ServerStop } from '../../expect/gguf/server.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { list, shorten } from '../../util/words.js';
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

/** `where` names the template. */
export const stoppedServer = (where: string, stops: readonly ServerStop[]) => {
  const items = stops.map(({ feature }) => feature);
  return {
    items,
    impacts: [fails('llama.cpp')],
    message: `${where} uses ${list(items)}, which llama-server's Jinja lacks, so it serves no chat`,
  };
};

/** What the checks of invalid-gguf share. */
export const ggufCheck = { rule: invalidGguf, impacts: REFUSED, appliesTo: isGguf };
