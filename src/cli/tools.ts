import { diff as diffOf } from '../commands/diff.js';
import { inspect as inspectionsOf } from '../commands/inspect.js';
import { loadPlugins } from '../plugins/load.js';
import { inspectionText } from '../report/inspection.js';
import { jsonText } from '../report/json.js';
import { diffMarkdown } from '../report/markdown.js';
import { ruleList, rulePage } from '../report/rule-page.js';
import { diffText } from '../report/text.js';
import { knownRules, ruleNamed } from '../rules/known.js';
import { oneOf } from '../util/errors.js';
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
