import { fix as fixModels } from '../commands/fix/fix.js';
import { fixesText, hasRefusals } from '../report/fixes.js';
import { CannotRun } from '../util/errors.js';
import { rebase } from '../util/paths.js';
import { commandLine, flagArguments, pathArgument } from '../util/shell.js';
import { readArguments } from './arguments.js';
import { type Command, copyProgress } from './io.js';
import { CHECK_FLAGS, checkFlagOptions } from './lint-flags.js';

const FLAGS = {
  write: { type: 'boolean' },
  unsafe: { type: 'boolean' },
  target: CHECK_FLAGS.target,
  'base-model': CHECK_FLAGS['base-model'],
  exclude: CHECK_FLAGS.exclude,
  settings: CHECK_FLAGS.settings,
  plugin: CHECK_FLAGS.plugin,
} as const;

export const fix: Command = async (args, cwd) => {
  const { values, positionals: paths } = readArguments(args, FLAGS);
  const { write, unsafe, ...shared } = values;
  if (!paths.length) throw new CannotRun('usage: shard-lint fix PATH...');
  const report = await fixModels({
    ...checkFlagOptions(shared),
    cwd,
    paths,
    write,
    unsafe,
    onCopyProgress: copyProgress(),
  });
  const files = write ? report.models.flatMap((model) => model.files) : [];
  const renamed = paths.map((path) => files.find(({ origin }) => origin === rebase(path, cwd, cwd))?.path ?? path);
  const output = fixesText(report, {
    write,
    lint: commandLine([...renamed.map(pathArgument), ...flagArguments(shared)]),
  });
  return { output, status: report.failure ? 2 : hasRefusals(report) ? 1 : 0, failure: report.failure };
};
