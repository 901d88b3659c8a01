import { type Addition, init as additionsIn } from '../commands/init/init.js';
import { printable } from '../util/printable.js';
import { exactly, readArguments } from './arguments.js';
import type { Command } from './io.js';

function additionLines({ path, what, snippet, text, obstacle }: Addition, write = false): string[] {
  const shown = ['', ...snippet.replace(/^(?=.)/gm, '  ').split('\n')];
  if (obstacle) return [`${path} ${obstacle}, so add ${what} by hand:`, ...shown];
  if (text === undefined) return [`${path} has ${what} already.`];
  return write ? [`Added ${what} to ${path}.`] : [`Would add ${what} to ${path}:`, ...shown];
}

export const init: Command = async (args, cwd) => {
  const { values, positionals } = readArguments(args, { write: { type: 'boolean' } });
  exactly(positionals, 'init [--write]');
  const additions = await additionsIn(cwd, values.write);
  const lines = additions.flatMap((addition) => additionLines(addition, values.write));
  const next = values.write
    ? 'Run `pre-commit install`, and commit. To accept what is found today, run `shard-lint baseline --write`.'
    : 'Nothing was written; add --write to do so.';
  if (additions.some(({ text }) => text !== undefined)) lines.push(next);
  return { output: `${lines.map(printable).join('\n')}\n`, status: additions.some(({ obstacle }) => obstacle) ? 1 : 0 };
};
