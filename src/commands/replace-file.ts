import { chmodSync, chownSync, lstatSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { CannotRun, codeOf } from '../util/errors.js';
import { withSignalsDeferred } from './signals.js';

function copyAccess({ uid, gid, mode }: Stats, path: string): void {
  const made = lstatSync(path);
  if (made.uid !== uid || made.gid !== gid) chownSync(path, uid, gid);
  chmodSync(path, mode);
}

/** A rename is atomic, and replaces a symlink or hard link itself, never the file that it shares. */
function writeAndRename(path: string, text: string): void {
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  const old = lstatSync(path, { throwIfNoEntry: false });
  try {
    writeFileSync(temporary, text, { flag: 'wx', flush: true, mode: old?.isFile() ? 0o600 : undefined });
    if (old?.isFile()) copyAccess(old, temporary);
    renameSync(temporary, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') rmSync(temporary, { force: true });
    throw error;
  }
}

export async function replaceFile(cwd: string, name: string, text: string): Promise<void> {
  try {
    await withSignalsDeferred(async () => writeAndRename(resolve(cwd, name), text));
  } catch (error) {
    const isOwnership = (error as NodeJS.ErrnoException).syscall === 'chown';
    const cause = isOwnership ? 'its owner and group cannot be kept; run it as its owner' : codeOf(error);
    throw new CannotRun(`cannot write ${name} (${cause}); it is as it was`);
  }
}
