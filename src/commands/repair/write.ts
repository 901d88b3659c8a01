import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { CannotRun, codeOf } from '../../base/errors.js';

/** A snapshot stands for one commit on the Hub, and other programs rely on that. */
export const isInHubCache = (path: string): boolean =>
  existsSync(dirname(path)) && /[\\/]models--[^\\/]+[\\/](snapshots|blobs)([\\/]|$)/.test(realpathSync(dirname(path)));

function copyAccess({ uid, gid, mode }: Stats, path: string): void {
  const made = lstatSync(path);
  if (made.uid !== uid || made.gid !== gid) chownSync(path, uid, gid);
  chmodSync(path, mode);
}

/** A rename is atomic, and replaces a symlink or hard link itself, never the file that it shares. */
export function replaceFile(cwd: string, name: string, text: string): void {
  const path = resolve(cwd, name);
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  const old = lstatSync(path, { throwIfNoEntry: false });
  try {
    writeFileSync(temporary, text, { flag: 'wx', flush: true });
    if (old?.isFile()) copyAccess(old, temporary);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    const isOwnership = (error as NodeJS.ErrnoException).syscall === 'chown';
    const cause = isOwnership ? 'its owner and group cannot be kept; run fix as its owner' : codeOf(error);
    throw new CannotRun(`cannot write ${name} (${cause}); it is as it was`);
  }
}
