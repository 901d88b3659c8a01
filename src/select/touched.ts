import { entryOf, groupBy } from '../base/collections.js';
import { folderOf, joinPath, nameOf } from '../base/paths.js';
import { checkpointsAt, isGguf, isSearched, type Located, listedPaths } from '../folder/discover.js';
import { readWeightName } from '../folder/file-names.js';
import { DENOISERS } from '../folder/pipeline.js';
import { MODEL_INDEX, roleOf, withoutDvc } from '../folder/roles.js';
import type { Source } from '../sources/source.js';

// The folder is the unit of change: any file of a model touches every checkpoint beside it.

const isPipeline = ({ names }: Located): boolean => names.includes(MODEL_INDEX) || names.includes('modules.json');

/** Whether one of the changed paths at or below its folder belongs to the checkpoint. */
async function owns(source: Source, located: Located, changed: readonly string[]): Promise<boolean> {
  const { folder, naming, isWeightless } = located;
  // A DVC entry can stand for a whole folder, and lies beside it.
  const paths = changed.map(withoutDvc);
  // A GGUF model has no files but its splits.
  if (isGguf(located))
    return paths.some((path) => path === folder || readWeightName(nameOf(path))?.stem === naming?.stem);
  if (isPipeline(located) || paths.some((path) => path === folder || folderOf(path) === folder)) return true;
  const isNextLevel = (path: string): boolean => folderOf(folderOf(path)) === folder;
  if (paths.some((path) => isNextLevel(path) && (isWeightless || roleOf(nameOf(path)) === 'template'))) return true;
  // Shards may be called anything and lie in folders below, and only the index knows.
  const others = new Set(paths);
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

/** Those of some checkpoints that the changed paths, all at or below their folder, touch. */
export async function touchedAmong(source: Source, found: readonly Located[], changed: readonly string[]) {
  const touched: Located[] = [];
  if (changed.length) for (const located of found) if (await owns(source, located, changed)) touched.push(located);
  return touched;
}

/** With its index deleted a pipeline is no checkpoint, and only its denoiser can say so. */
const withDenoisers = (path: string): string[] => [
  path,
  ...(nameOf(path) === MODEL_INDEX ? DENOISERS.map((name) => joinPath(folderOf(path), `${name}/config.json`)) : []),
];

/** The checkpoints that changed paths under `root` touch. It lists only the folders on the way to those paths. */
export async function touchedCheckpoints(source: Source, root: string, changed: readonly string[]): Promise<Located[]> {
  const steps = changed
    .flatMap(withDenoisers)
    .flatMap((path) => foldersTo(root, path).map((folder) => ({ folder, path })));
  const byFolder = groupBy(steps, ({ folder }) => folder);
  const touched: Located[] = [];
  const upTo = new Map<string, Located[]>();
  // The root comes first, whatever its name, and any other folder sorts after its parent.
  const others = [...byFolder.keys()].filter((folder) => folder !== root).sort();
  for (const folder of changed.length ? [root, ...others] : []) {
    const above = entryOf(upTo, folderOf(folder), () => []);
    const here = await checkpointsAt(source, folder, (await source.list(folder)).files, above);
    upTo.set(folder, [...above, ...here]);
    touched.push(...(await touchedAmong(source, here, byFolder.get(folder)?.map(({ path }) => path) ?? [])));
  }
  return touched;
}
