import { printable } from './printable.js';
import { shorten } from './words.js';

// Commands for a person to paste into a POSIX shell. Each must run as it is printed.

export const SUBCOMMANDS = [
  'targets',
  'inspect',
  'diff',
  'fix',
  'lock',
  'baseline',
  'init',
  'explain',
  'hook',
  'lock-hook',
];

const octal = (character: string): string =>
  [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');

function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  // A report escapes control characters, ends a command at a backtick, and folds white space.
  if (printable(word) !== word || /`|[^\S ]/.test(word)) return `$'${word.replace(/[^\w./-]/gu, octal)}'`;
  return `'${word.replaceAll("'", `'\\''`).replace(/ (?= )/g, " ''")}'`;
}

export const shellLine = (words: readonly string[]): string => words.map(quoted).join(' ');

export const commandLine = (args: readonly string[]): string => shellLine(['shard-lint', ...args]);

/** A path that cannot be taken for a flag, a subcommand or git's pathspec magic. */
export const pathArgument = (path: string): string =>
  /^[-:]/.test(path) || SUBCOMMANDS.includes(path) ? `./${path}` : path;

type FlagValue = boolean | string | readonly string[] | undefined;

/** Flags by their long names. Those that are unset or false are left out. */
export const flagArguments = (flags: Readonly<Record<string, FlagValue>>): string[] =>
  Object.entries(flags).flatMap(([name, given]) =>
    [given].flat().flatMap((value) => {
      if (typeof value !== 'string') return value ? [`--${name}`] : [];
      return value.startsWith('-') ? [`--${name}=${value}`] : [`--${name}`, value];
    }),
  );

/** A git command on some files, in backticks. */
export const gitOn = (command: readonly string[], paths: readonly string[]): string =>
  `\`${shellLine(['git', ...command, ...paths.map(pathArgument)])}\``;

const MAX_OVERRUN = 1000;

/** Like `shorten`, but a command in backticks is kept whole or left out: half of one may do something else. */
export function shortenAdvice(text: string, most: number): string {
  if (text.length <= most) return text;
  const kept = text.slice(0, most - 1);
  const [start, end] = [kept.lastIndexOf('`'), text.indexOf('`', kept.length) + 1];
  if (kept.split('`').length % 2 || !end) return shorten(text, most);
  if (end > most + MAX_OVERRUN) return `${text.slice(0, start)}…`;
  return end < text.length ? `${text.slice(0, end)} …` : text;
}
