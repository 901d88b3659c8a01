import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { CannotRun, codeOf } from '../util/errors.js';

/** A snapshot stands for one commit on the Hub, and other programs rely on that. */
export const isInHubCache = (path: string): boolean =>
  existsSync(dirname(path)) && /[\\/]models--[^\\/]+[\\/](snapshots|blobs)([\\/]|$)/.test(realpathSync(dirname(path)));

function copyAccess({ uid, gid, mode }: Stats, path: string): void {
  const made = lstatSync(path);
  if (made.uid !== uid || made.gid !== gid) chownSync(path, uid, gid);
  chmodSync(path, mode);
}

/** The temporary files for an index that are still there, as after SIGKILL or a power cut. */
export function leftoversOf(path: string): string[] {
  const start = `.${basename(path)}.`;
  return readdirSync(dirname(path), { withFileTypes: true })
    .filter(
      (entry) => entry.isFile() && entry.name.startsWith(start) && /^\d+\.tmp$/.test(entry.name.slice(start.length)),
    )
    .map(({ name }) => name);
}

export function removeLeftovers(cwd: string, name: string): void {
  const path = resolve(cwd, name);
  for (const leftover of leftoversOf(path)) {
    try {
      rmSync(join(dirname(path), leftover), { force: true });
    } catch (error) {
      throw new CannotRun(`cannot remove ${leftover} beside ${name} (${codeOf(error)})`);
    }
  }
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** A signal that comes during the work ends the process only after it. */
async function withSignalsDeferred(work: () => void): Promise<void> {
  let caught: NodeJS.Signals | undefined;
  const defer = (signal: NodeJS.Signals): void => {
    caught ??= signal;
  };
  for (const signal of SIGNALS) process.on(signal, defer);
  try {
    work();
  } finally {
    // Node hands signals over when it polls, which it surely does between two of these.
    await setImmediate();
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, defer);
    if (caught && !process.listenerCount(caught)) process.kill(process.pid, caught);
  }
}

/** A rename is atomic, and replaces a symlink or hard link itself, never the file that it shares. */
function writeAndRename(path: string, text: string, mayRetry = true): void {
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  const old = lstatSync(path, { throwIfNoEntry: false });
  try {
    writeFileSync(temporary, text, { flag: 'wx', flush: true, mode: old?.isFile() ? 0o600 : undefined });
    if (old?.isFile()) copyAccess(old, temporary);
    renameSync(temporary, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') rmSync(temporary, { force: true });
    // A second run on this folder may have taken the file for a leftover.
    if (codeOf(error) !== 'ENOENT' || !mayRetry) throw error;
    writeAndRename(path, text, false);
  }
}

export async function replaceFile(cwd: string, name: string, text: string): Promise<void> {
  try {
    await withSignalsDeferred(() => writeAndRename(resolve(cwd, name), text));
  } catch (error) {
    const isOwnership = (error as NodeJS.ErrnoException).syscall === 'chown';
    const cause = isOwnership ? 'its owner and group cannot be kept; run fix as its owner' : codeOf(error);
    throw new CannotRun(`cannot write ${name} (${cause}); it is as it was`);
  }
}
