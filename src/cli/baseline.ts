import { baseline as baselineOf } from '../commands/baseline.js';
import type { IgnoreEntry } from '../settings/ignores.js';
import { printable } from '../util/printable.js';
import { count, shorten } from '../util/words.js';
import { readArguments } from './arguments.js';
import { type Command, READ_FLAGS, readOptions } from './io.js';
import { CHECK_FLAGS, checkFlagOptions } from './lint-flags.js';

const { quiet: _quiet, select: _select, 'only-new': _onlyNew, 'fail-on': _failOn, ...WHAT_TO_CHECK } = CHECK_FLAGS;

const FLAGS = { ...WHAT_TO_CHECK, lfs: READ_FLAGS.lfs, write: { type: 'boolean' } } as const;

const entryLine = (sign: string, { path, rule, subject = '' }: IgnoreEntry): string =>
  `${sign} ${path}: ${rule} (${shorten(subject, 120)})`;

export const baseline: Command = async (args, cwd) => {
  const { values, positionals: paths } = readArguments(args, FLAGS);
  const options = { ...readOptions(values, paths, cwd), ...checkFlagOptions(values), paths, cwd };
  const { path, added, dropped, withheld } = await baselineOf(options, values.write);
  const changes = `${count(added.length, 'finding')} in ${path}, and ${values.write ? 'dropped' : 'drop'} ${dropped.length} now gone`;
  const done = values.write ? `Accepted ${changes}.` : `Would accept ${changes}. Add --write to do so.`;
  const lines = [
    ...added.map((entry) => entryLine('+', entry)),
    ...dropped.map((entry) => entryLine('-', entry)),
    ...(withheld ? [`Left out ${count(withheld, 'finding')} on files linked from outside the linted tree.`] : []),
    added.length || dropped.length ? done : 'The baseline is up to date.',
  ];
  return { output: `${lines.map(printable).join('\n')}\n`, status: 0 };
};
