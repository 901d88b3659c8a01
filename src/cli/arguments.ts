import { type ParseArgsConfig, parseArgs } from 'node:util';
import { CannotRun, codeOf, messageOf } from '../util/errors.js';

import { HELP } from './help.js';

type Options = NonNullable<ParseArgsConfig['options']>;
export type Parsed<Flags extends Options> = ReturnType<typeof parseArgs<{ options: Flags; allowPositionals: true }>>;

export function readArguments<const Flags extends Options>(args: readonly string[], options: Flags) {
  // Loading the parser costs more than most rules take.
  if (!args.some((arg) => arg.startsWith('-'))) return { values: {}, positionals: [...args] } as Parsed<Flags>;
  try {
    return parseArgs({ args: [...args], options, allowPositionals: true });
  } catch (error) {
    const unknown = codeOf(error) === 'ERR_PARSE_ARGS_UNKNOWN_OPTION' && /'(.*?)'/.exec(messageOf(error))?.[1];
    const isOfAnother = unknown && HELP.split(/[^\w-]+/).includes(unknown);
    const cause = isOfAnother
      ? `${unknown} does not go with this command`
      : unknown
        ? `unknown option ${unknown} (a path that starts with a dash goes after --)`
        : messageOf(error).split('\n', 1)[0];
    throw new CannotRun(`${cause}; see shard-lint --help`);
  }
}

export function exactly<const Names extends readonly string[]>(
  positionals: readonly string[],
  command: string,
  ...names: Names
) {
  if (positionals.length !== names.length) throw new CannotRun(`usage: shard-lint ${[command, ...names].join(' ')}`);
  return positionals as { [Key in keyof Names]: string };
}
