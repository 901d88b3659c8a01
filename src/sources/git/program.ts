import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { CannotRun } from '../../util/errors.js';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The full path of git. Given a bare name, Windows looks first in the working directory, and so does any system
 * for a relative entry of the PATH; but git runs in the model's repository, which must never supply a program.
 */
export function gitProgram(): string {
  const name = process.platform === 'win32' ? 'git.exe' : 'git';
  const found = (process.env.PATH ?? '/usr/bin:/bin')
    .split(delimiter)
    .map((folder) => join(folder.replace(/^"(.*)"$/, '$1'), name))
    .find((path) => isAbsolute(path) && isProgram(path));
  if (!found) throw new CannotRun('git is needed for this, and is not on the PATH');
  return found;
}
