import { targets as compatibilityOf } from '../commands/targets.js';
import { isBroken } from '../engine/report.js';
import { jsonText } from '../report/json.js';
import { rangesMarkdown, rangesText } from '../report/load-ranges.js';
import { REQUIREMENTS } from '../settings/options.js';
import { oneOf } from '../util/errors.js';
import { exactly, readArguments } from './arguments.js';
import { type Command, READ_FLAGS, readOptions } from './io.js';
import { CHECK_FLAGS } from './lint-flags.js';
import { reproduction } from './reproduction.js';

const FLAGS = {
  ...READ_FLAGS,
  require: CHECK_FLAGS.require,
  'base-model': CHECK_FLAGS['base-model'],
  format: { type: 'string' },
} as const;

export const targets: Command = async (args, cwd) => {
  const { values, positionals } = readArguments(args, FLAGS);
  const format = oneOf('--format', values.format, ['text', 'json', 'markdown']) ?? 'text';
  const require = oneOf('--require', values.require, REQUIREMENTS);
  const [path] = exactly(positionals, 'targets', 'PATH');
  const checkpoints = await compatibilityOf(path, {
    ...readOptions(values, positionals, cwd),
    require,
    baseModel: values['base-model'],
  });
  if (format === 'json') return { output: jsonText({ version: 1, checkpoints }), status: 0 };
  const [target] = checkpoints
    .flatMap(({ loaders }) => loaders)
    .flatMap(({ loader, ranges }) => {
      const broken = ranges.findLast(({ status }) => isBroken(status));
      return broken ? `${loader}@${broken.to}` : [];
    });
  const command = target && (await reproduction({ ...values, target }, positionals));
  return { output: (format === 'text' ? rangesText : rangesMarkdown)(checkpoints, command), status: 0 };
};
