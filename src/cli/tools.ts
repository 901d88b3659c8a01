import { diff as diffOf } from '../commands/diff.js';
import { FixStopped, fix as fixIndexes, type Repair } from '../commands/fix.js';
import { inspect as inspectionsOf } from '../commands/inspect.js';
import { loadPlugins } from '../plugins/load.js';
import { inspectionText } from '../report/inspection.js';
import { jsonText } from '../report/json.js';
import { diffMarkdown } from '../report/markdown.js';
import { ruleList, rulePage } from '../report/rule-page.js';
import { diffText } from '../report/text.js';
import { knownRules, ruleNamed } from '../rules/pages.js';
import { oneOf } from '../util/errors.js';
import { printable } from '../util/printable.js';
import { commandLine, pathArgument } from '../util/shell.js';
import { exactly, readArguments } from './arguments.js';
import { type Command, READ_FLAGS, readOptions } from './io.js';
import { CHECK_FLAGS } from './lint-flags.js';

const REVIEW_FLAGS = { ...READ_FLAGS, format: { type: 'string' } } as const;

export const explain: Command = async (args, cwd) => {
  const { values, positionals } = readArguments(args, { plugin: CHECK_FLAGS.plugin });
  const rules = knownRules((await loadPlugins(values.plugin ?? [], cwd)).checks);
  if (!positionals.length) return { output: ruleList(rules), status: 0 };
  const [id] = exactly(positionals, 'explain', '[RULE]');
  return { output: rulePage(ruleNamed(id, rules)), status: 0 };
};

export const inspect: Command = async (args, cwd) => {
  const { values, positionals } = readArguments(args, REVIEW_FLAGS);
  const format = oneOf('--format', values.format, ['text', 'json']);
  const [path] = exactly(positionals, 'inspect', 'PATH');
  const checkpoints = await inspectionsOf(path, readOptions(values, positionals, cwd));
  return { output: format === 'json' ? jsonText({ version: 1, checkpoints }) : inspectionText(checkpoints), status: 0 };
};

export const diff: Command = async (args, cwd) => {
  const { values, positionals } = readArguments(args, REVIEW_FLAGS);
  const format = oneOf('--format', values.format, ['text', 'json', 'markdown']) ?? 'text';
  const [before, after] = exactly(positionals, 'diff', 'A', 'B');
  const result = await diffOf(before, after, readOptions(values, positionals, cwd));
  if (format === 'json') return { output: jsonText({ version: 1, ...result }), status: 0 };
  return { output: format === 'text' ? diffText(result) : diffMarkdown(result), status: 0 };
};

const HEADLINES: Record<Repair['outcome'], string> = {
  unchanged: 'Nothing to change in',
  previewed: 'Would change',
  written: 'Wrote',
  refused: 'Refused to rebuild',
};

function repairsText(repairs: readonly Repair[], given: string): string {
  const lines = repairs.flatMap(({ path, outcome, details }) => [
    `${HEADLINES[outcome]} ${path}:`,
    ...details.map((detail) => `  ${detail}`),
  ]);
  const has = (wanted: Repair['outcome']): boolean => repairs.some(({ outcome }) => outcome === wanted);
  if (has('previewed')) lines.push('Nothing was written; add --write to do so.');
  if (has('written'))
    lines.push(`Only the index was fixed; run \`${commandLine([pathArgument(given)])}\` to check the rest.`);
  return `${lines.map(printable).join('\n')}\n`;
}

export const fix: Command = async (args, cwd) => {
  const { values, positionals } = readArguments(args, { write: { type: 'boolean' } });
  const [path] = exactly(positionals, 'fix', 'PATH');
  try {
    const repairs = await fixIndexes(path, { cwd, write: values.write });
    return { output: repairsText(repairs, path), status: repairs.some(({ outcome }) => outcome === 'refused') ? 1 : 0 };
  } catch (error) {
    if (!(error instanceof FixStopped)) throw error;
    return { output: repairsText(error.repairs, path), status: 2, failure: error };
  }
};
