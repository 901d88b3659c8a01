import { chmodSync, existsSync, lstatSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CannotRun, codeOf } from '../../base/errors.js';

/** A snapshot stands for one commit on the Hub, and other programs rely on that. */
export const isInHubCache = (path: string): boolean =>
  existsSync(dirname(path)) && /[\\/]models--[^\\/]+[\\/](snapshots|blobs)([\\/]|$)/.test(realpathSync(dirname(path)));

/** A rename is atomic, and replaces a symlink or hard link itself, never the file that it shares. */
export function replaceFile(path: string, text: string): void {
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  const old = lstatSync(path, { throwIfNoEntry: false });
  try {
    writeFileSync(temporary, text, { flag: 'wx', flush: true });
    if (old?.isFile()) chmodSync(temporary, old.mode);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw new CannotRun(`cannot write ${basename(path)} (${codeOf(error)}); it is as it was`);
  }
}
