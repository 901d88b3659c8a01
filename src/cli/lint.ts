import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { runLint } from '../commands/lint.js';
import { FORMATS, type Format } from '../report/formats.js';
import { topFolder } from '../sources/work-tree.js';
import { CannotRun, codeOf, oneOf } from '../util/errors.js';
import { rebase } from '../util/paths.js';
import { SUBCOMMANDS } from '../util/shell.js';
import { readArguments } from './arguments.js';
import { type Command, READ_FLAGS, readOptions } from './io.js';
import { CHECK_FLAGS, checkFlagOptions } from './lint-flags.js';
import { textOf } from './report-text.js';
import { reproduction } from './reproduction.js';

const FLAGS = {
  ...READ_FLAGS,
  ...CHECK_FLAGS,
  base: { type: 'string' },
  all: { type: 'boolean' },
  format: { type: 'string' },
  output: { type: 'string' },
} as const;

function writeReport(file: string, text: string, cwd: string): CannotRun | undefined {
  try {
    mkdirSync(dirname(resolve(cwd, file)), { recursive: true });
    writeFileSync(resolve(cwd, file), text);
    return undefined;
  } catch (error) {
    return new CannotRun(`cannot write the report to ${file} (${codeOf(error)})`);
  }
}

export const lint: Command = async (args, cwd) => {
  const { values, positionals: paths } = readArguments(args, FLAGS);
  const command = paths.find((path) => SUBCOMMANDS.includes(path) && !existsSync(resolve(cwd, path)));
  if (command) throw new CannotRun(`${command} goes first, before any flag; see shard-lint --help`);
  const format = oneOf('--format', values.format, Object.keys(FORMATS) as Format[]) ?? 'text';
  const { base, all, 'only-new': onlyNew, plugin: plugins, quiet, output: file } = values;
  if (onlyNew && base === undefined) throw new CannotRun('--only-new needs --base');
  const report = await runLint({
    ...readOptions(values, paths, cwd),
    ...checkFlagOptions(values),
    paths,
    base,
    all,
  });
  const status = report.summary.failed ? 1 : 0;
  const log = (): string => textOf(report, quiet, plugins);
  if (format === 'text' && file === undefined) return { output: log(), status };
  const fromRoot = (path: string): string => rebase(path, cwd, topFolder(cwd));
  const output = await FORMATS[format](report, {
    fromRoot,
    plugins,
    onlyNew,
    command: () => reproduction(values, paths),
  });
  if (file === undefined) return { output, status };
  const failure = writeReport(file, output, cwd);
  return { output: log(), status: failure ? 2 : status, failure };
};
