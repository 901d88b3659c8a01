import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the work tree that holds an absolute path. It starts no git process. */
export function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}

/** Ask only of the working directory: a model's folder can hold these names too, with a config that is not ours. */
export const isBareRepository = (folder: string): boolean =>
  ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name))) && !existsSync(join(folder, '.git'));

/** That top or, outside a work tree, the folder itself. */
export const topFolder = (folder: string): string =>
  isBareRepository(folder) ? folder : (repositoryRoot(folder) ?? folder);
