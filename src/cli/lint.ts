import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { runLint } from '../commands/lint.js';
import type { Report } from '../engine/report.js';
import { jsonText } from '../report/json.js';
import { topFolder } from '../sources/work-tree.js';
import { CannotRun, oneOf } from '../util/errors.js';
import { rebase } from '../util/paths.js';
import { SUBCOMMANDS } from '../util/shell.js';
import { type Parsed, readArguments } from './arguments.js';
import { type Command, READ_FLAGS, readOptions } from './io.js';
import { CHECK_FLAGS, checkFlagOptions, FORMATS } from './lint-flags.js';
import { textOf } from './report-text.js';
import { reproduction } from './reproduction.js';

const FLAGS = {
  ...READ_FLAGS,
  ...CHECK_FLAGS,
  base: { type: 'string' },
  all: { type: 'boolean' },
  'only-new': { type: 'boolean' },
  format: { type: 'string' },
} as const;

type Given = Parsed<typeof FLAGS>;

async function render(report: Report, format: (typeof FORMATS)[number], given: Given, cwd: string): Promise<string> {
  const { quiet, plugin: plugins, 'only-new': onlyNew } = given.values;
  const fromRoot = (file: string): string => rebase(file, cwd, topFolder(cwd));
  switch (format) {
    case 'text':
      return textOf(report, quiet, plugins);
    case 'json':
      return jsonText(report);
    case 'sarif':
      return (await import('../report/sarif.js')).reportSarif(report, fromRoot, plugins?.map(fromRoot));
    case 'github':
      return (await import('../report/annotations.js')).reportGitHub(report, fromRoot, onlyNew);
    case 'markdown': {
      const { reportMarkdown, COMMENT_BYTES } = await import('../report/markdown.js');
      const command = await reproduction(given.values, given.positionals);
      return reportMarkdown(report, { command, maxBytes: COMMENT_BYTES, onlyNew });
    }
  }
}

export const lint: Command = async (args, cwd) => {
  const given = readArguments(args, FLAGS);
  const { values, positionals: paths } = given;
  const command = paths.find((path) => SUBCOMMANDS.includes(path) && !existsSync(resolve(cwd, path)));
  if (command) throw new CannotRun(`${command} goes first, before any flag; see shard-lint --help`);
  const format = oneOf('--format', values.format, FORMATS) ?? 'text';
  const { base, all, 'only-new': onlyNew } = values;
  if (onlyNew && base === undefined) throw new CannotRun('--only-new needs --base');
  const report = await runLint({
    ...readOptions(values, paths, cwd),
    ...checkFlagOptions(values),
    paths,
    base,
    all,
    onlyNew,
  });
  return { output: await render(report, format, given, cwd), status: report.summary.failed ? 1 : 0 };
};
