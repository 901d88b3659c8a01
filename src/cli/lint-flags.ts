import { parseTargets } from '../loaders/target.js';
import { FAIL_LEVELS, type LintOptions, REQUIREMENTS } from '../settings/options.js';
import { oneOf } from '../util/errors.js';
import type { Parsed } from './arguments.js';
import { deepProgress } from './io.js';

/** The flags that the hook shares with the command. */
export const CHECK_FLAGS = {
  require: { type: 'string' },
  target: { type: 'string', multiple: true },
  'base-model': { type: 'string' },
  'fail-on': { type: 'string' },
  select: { type: 'string', multiple: true },
  'only-new': { type: 'boolean' },
  exclude: { type: 'string', multiple: true },
  quiet: { type: 'boolean', short: 'q' },
  deep: { type: 'boolean' },
  settings: { type: 'string' },
  plugin: { type: 'string', multiple: true },
} as const;

export const checkFlagOptions = (flags: Parsed<typeof CHECK_FLAGS>['values']): LintOptions => ({
  require: oneOf('--require', flags.require, REQUIREMENTS),
  target: flags.target && parseTargets(flags.target, '--target').map(({ name }) => name),
  baseModel: flags['base-model'],
  failOn: oneOf('--fail-on', flags['fail-on'], FAIL_LEVELS),
  select: flags.select?.flatMap((ids) => ids.split(',').map((id) => id.trim())),
  onlyNew: flags['only-new'],
  exclude: flags.exclude,
  quiet: flags.quiet,
  deep: flags.deep,
  onDeepProgress: flags.deep ? deepProgress() : undefined,
  settings: flags.settings,
  plugins: flags.plugin,
});
