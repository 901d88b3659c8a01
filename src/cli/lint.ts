import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CannotRun, oneOf } from '../base/errors.js';
import { rebase } from '../base/paths.js';
import { commandLine } from '../base/shell.js';
import { runLint } from '../commands/lint.js';
import type { Report } from '../findings/report.js';
import { jsonText } from '../report/json.js';
import { topFolder } from '../sources/work-tree.js';
import { readArguments } from './arguments.js';
import { type Command, READ_FLAGS, readOptions } from './io.js';
import { FORMATS, JUDGE_FLAGS, judgeOptions } from './lint-flags.js';
import { textOf } from './report-text.js';

const FLAGS = {
  ...READ_FLAGS,
  ...JUDGE_FLAGS,
  base: { type: 'string' },
  all: { type: 'boolean' },
  'only-new': { type: 'boolean' },
  format: { type: 'string' },
} as const;

const COMMANDS = ['inspect', 'diff', 'fix', 'explain', 'hook'];

async function render(
  report: Report,
  format: (typeof FORMATS)[number],
  args: readonly string[],
  cwd: string,
  isQuiet?: boolean,
): Promise<string> {
  const fromRoot = (file: string): string => rebase(file, cwd, topFolder(cwd));
  switch (format) {
    case 'text':
      return textOf(report, isQuiet);
    case 'json':
      return jsonText(report);
    case 'sarif':
      return (await import('../report/sarif.js')).reportSarif(report, fromRoot);
    case 'github':
      return (await import('../report/annotations.js')).reportGitHub(report, fromRoot);
    case 'markdown': {
      const { reportMarkdown, COMMENT_BYTES } = await import('../report/markdown.js');
      const others = args.filter((arg, i) => !arg.startsWith('--format') && args[i - 1] !== '--format');
      return reportMarkdown(report, { command: commandLine(others), mostBytes: COMMENT_BYTES });
    }
  }
}

export const lint: Command = async (args, cwd) => {
  const { values, positionals: paths } = readArguments(args, FLAGS);
  const command = paths.find((path) => COMMANDS.includes(path) && !existsSync(resolve(cwd, path)));
  if (command) throw new CannotRun(`${command} goes first, before any flag; see shard-lint --help`);
  const format = oneOf('--format', values.format, FORMATS) ?? 'text';
  const { base, all, 'only-new': onlyNew } = values;
  if (onlyNew && base === undefined) throw new CannotRun('--only-new needs --base');
  const report = await runLint({
    ...readOptions(values, paths, cwd),
    ...judgeOptions(values),
    paths,
    base,
    all,
    onlyNew,
  });
  return { output: await render(report, format, args, cwd, values.quiet), status: report.summary.failed ? 1 : 0 };
};
