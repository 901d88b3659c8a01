import { unique } from '../base/collections.js';
import { folderOf, joinPath, nameOf } from '../base/paths.js';
import { checkpointsAt, isSearched, type Located, listedPaths } from '../folder/discover.js';
import {
  isConfigName,
  readIndexName,
  readWeightName,
  sameNaming,
  usesConfig,
  withoutDvc,
} from '../folder/file-names.js';
import type { Source } from '../sources/source.js';

/** Whether its name alone shows that a file in the checkpoint's own folder can alter the verdict. */
function concerns({ path, naming }: Located, name: string): boolean {
  if (name === nameOf(path)) return true;
  if (isConfigName(name)) return !naming || usesConfig(naming.stem);
  const index = readIndexName(name);
  if (index) return naming !== undefined && sameNaming(naming, index);
  const weights = readWeightName(name);
  // Trainers write a training_args.bin on every save.
  if (!weights || !naming || name === 'training_args.bin') return false;
  return weights.extension === naming.extension && weights.variant === naming.variant;
}

const isUnder = (folder: string, path: string): boolean => folder === '.' || path.startsWith(`${folder}/`);

/** Whether one of the changed paths belongs to the checkpoint. */
export async function isTouched(source: Source, located: Located, changed: readonly string[]): Promise<boolean> {
  const { folder } = located;
  // A DVC entry can stand for a whole folder, and lies beside it.
  const paths = changed.map(withoutDvc).filter((path) => path === folder || isUnder(folder, path));
  if (paths.some((path) => path === folder || (folderOf(path) === folder && concerns(located, nameOf(path)))))
    return true;
  // Shards may be called anything and lie in folders below, and only the index knows.
  const others = new Set(paths.filter((path) => !isConfigName(nameOf(path)) && !readIndexName(nameOf(path))));
  if (!others.size) return false;
  return (await listedPaths(source, located)).some((shard) => others.has(shard) || others.has(folderOf(shard)));
}

/** The folders that a search from `root` would pass on its way to a path below it. */
function foldersTo(root: string, path: string): string[] {
  const below = root === '.' ? path : path.slice(root.length + 1);
  const steps = path.endsWith('.dvc') ? withoutDvc(below).split('/') : below.split('/').slice(0, -1);
  const folders = [root];
  for (const step of steps) {
    if (!step || !isSearched(step)) break;
    folders.push(joinPath(folders.at(-1) ?? root, step));
  }
  return folders;
}

/** The checkpoints that changed paths under `root` touch. It lists only the folders on the way to those paths. */
export async function touchedCheckpoints(source: Source, root: string, changed: readonly string[]): Promise<Located[]> {
  const touched: Located[] = [];
  const seen: Located[] = [];
  for (const folder of unique(changed.flatMap((path) => foldersTo(root, path))).sort()) {
    const above = seen.filter((located) => isUnder(located.folder, folder));
    for (const located of await checkpointsAt(source, folder, (await source.list(folder)).files, above)) {
      seen.push(located);
      if (await isTouched(source, located, changed)) touched.push(located);
    }
  }
  return touched;
}
