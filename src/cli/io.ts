import { fstatSync } from 'node:fs';
import { progressLines } from '../report/progress.js';
import { LFS_FETCHES, type ReadOptions } from '../settings/options.js';
import { oneOf } from '../util/errors.js';
import { isHubAddress } from '../util/paths.js';
import { shorten } from '../util/words.js';

/** What a command prints, and its exit status. */
export interface Result {
  readonly output: string;
  readonly status: 0 | 1 | 2;
  /** What stopped a command that had already done part of its work. */
  readonly failure?: Error;
}

export type Command = (args: readonly string[], cwd: string) => Promise<Result>;

export const READ_FLAGS = { staged: { type: 'boolean' }, rev: { type: 'string' }, lfs: { type: 'string' } } as const;

export function hasColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== '0';
  // A pipe or a file is ruled out first, without the cost of setting up process.stdout.
  return TERM !== 'dumb' && fstatSync(1).isCharacterDevice() && Boolean(process.stdout.isTTY);
}

const CLEAR_LINE = '\r\x1b[K';
let isProgressShown = false;

export function clearProgress(): void {
  if (isProgressShown) process.stderr.write(CLEAR_LINE);
  isProgressShown = false;
}

const canShowProgress = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

function showLine(line: string): void {
  isProgressShown = true;
  // A line that wrapped could not be cleared.
  process.stderr.write(CLEAR_LINE + shorten(line, (process.stderr.columns || 80) - 1));
}

const showProgress = (done: number, total: number): void => showLine(`Reading shard headers: ${done} of ${total}`);

export const deepProgress = () => (canShowProgress() ? progressLines(200, showLine) : undefined);

export const copyProgress = () => (canShowProgress() ? progressLines(200, showLine, undefined, 'Copied') : undefined);

export function readOptions(
  flags: { staged?: boolean; rev?: string; lfs?: string },
  paths: readonly string[],
  cwd: string,
): ReadOptions {
  const lfs = oneOf('--lfs', flags.lfs, LFS_FETCHES);
  const isRemote = lfs === 'headers' || paths.some(isHubAddress);
  return {
    cwd,
    staged: flags.staged,
    rev: flags.rev,
    lfs,
    onProgress: isRemote && canShowProgress() ? showProgress : undefined,
  };
}
