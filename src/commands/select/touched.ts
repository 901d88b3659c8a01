import { posix } from 'node:path';
import { vocabularyFileNames } from '../../data/libraries.js';
import { type CheckpointRef, checkpointsAt, isGguf, isSearched, listedPaths } from '../../facts/discover.js';
import { readWeightName } from '../../facts/file-names.js';
import { DENOISERS } from '../../facts/pipeline.js';
import { hasParts, mayMatter, roleOf, withoutDvc } from '../../facts/roles.js';
import { MLX_ADAPTER, standaloneIn } from '../../facts/standalone.js';
import { isOnnx } from '../../facts/weightless.js';
import { MODEL_INDEX } from '../../loaders/diffusers.js';
import { ADAPTER_CONFIG } from '../../loaders/peft.js';
import type { Source } from '../../sources/source.js';
import { getOrInsert, groupBy } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { folderOf, joinPath, nameOf } from '../../util/paths.js';
import { LOCK_NAME } from '../../util/project.js';

// The folder is the unit of change: any file of a model touches every checkpoint beside it.

let vocabularyNames: Set<string> | undefined;

/** By its role, or because some tokenizer class keeps its vocabulary under that name. */
function isModelFile(name: string): boolean {
  vocabularyNames ??= new Set(vocabularyFileNames());
  return mayMatter(name) || vocabularyNames.has(name);
}

/** Where no changed file is a model's by its name, what a partial clone lacks is no reason to fail. */
function unlessUnrelated(error: unknown, changed: readonly string[]): never[] {
  if (!(error instanceof CannotRun) || changed.some((path) => isModelFile(nameOf(path)))) throw error;
  return [];
}

/**
 * Whether one of the changed paths at or below its folder belongs to the checkpoint.
 * `reads` are the files that rules ask for by name.
 */
async function owns(source: Source, ref: CheckpointRef, changed: readonly string[], reads: readonly string[]) {
  const { folder, naming, isWeightless } = ref;
  const all = new Set(changed.map(withoutDvc));
  if (all.has(ref.path) || reads.some((name) => all.has(joinPath(folder, posix.normalize(name))))) return true;
  if (all.has(joinPath(folder, LOCK_NAME))) return true;
  if (ref.standalone) return ref.standalone === 'mlx-adapter' && all.has(joinPath(folder, ADAPTER_CONFIG));
  // The external data of an ONNX graph may be called anything.
  if (
    ref.names.some(isOnnx) &&
    !isGguf(ref) &&
    changed.some((path) => folderOf(path) === folder && !roleOf(nameOf(path)))
  )
    return true;
  // Each class of an embedder's modules names its config in its own way.
  const isPartConfig = (path: string) =>
    hasParts(ref.names) && folderOf(path) !== folder && path.endsWith('_config.json');
  // A DVC entry can stand for a whole folder, and lies beside it.
  const paths = changed.filter((path) => isModelFile(nameOf(path)) || isPartConfig(path)).map(withoutDvc);
  // A GGUF model has no files but its splits.
  if (isGguf(ref)) return paths.some((path) => path === folder || readWeightName(nameOf(path))?.stem === naming?.stem);
  if ((hasParts(ref.names) && paths.length) || paths.some((path) => path === folder || folderOf(path) === folder))
    return true;
  const isNextLevel = (path: string): boolean => folderOf(folderOf(path)) === folder;
  if (paths.some((path) => isNextLevel(path) && (isWeightless || roleOf(nameOf(path)) === 'template'))) return true;
  // Shards may be called anything and lie in folders below, and only the index knows.
  const listed = await listedPaths(source, ref).catch((error) => unlessUnrelated(error, changed));
  return listed.some((shard) => all.has(posix.normalize(shard)) || all.has(shard) || all.has(folderOf(shard)));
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
export async function touchedAmong(
  source: Source,
  found: readonly CheckpointRef[],
  changed: readonly string[],
  reads: readonly string[],
) {
  const touched: CheckpointRef[] = [];
  if (changed.length) for (const ref of found) if (await owns(source, ref, changed, reads)) touched.push(ref);
  return touched;
}

/** A pipeline whose model_index.json was deleted is no longer found, so its denoiser must be linted to report that. */
const withDenoisers = (path: string): string[] => [
  path,
  ...(nameOf(path) === MODEL_INDEX ? DENOISERS.map((name) => joinPath(folderOf(path), `${name}/config.json`)) : []),
];

/** The checkpoints that changed paths under `root` touch. It lists only the folders on the way to those paths. */
export async function touchedCheckpoints(
  source: Source,
  root: string,
  changed: readonly string[],
  reads: readonly string[],
): Promise<CheckpointRef[]> {
  const steps = changed
    .flatMap(withDenoisers)
    .flatMap((path) => foldersTo(root, path).map((folder) => ({ folder, path })));
  const byFolder = groupBy(steps, ({ folder }) => folder);
  const touched: CheckpointRef[] = [];
  const upTo = new Map<string, CheckpointRef[]>();
  // The root comes first, whatever its name, and any other folder sorts after its parent.
  const others = [...byFolder.keys()].filter((folder) => folder !== root).sort();
  for (const folder of changed.length ? [root, ...others] : []) {
    const above = getOrInsert(upTo, folderOf(folder), () => []);
    const paths = byFolder.get(folder)?.map(({ path }) => path) ?? [];
    const { files } = await source.list(folder);
    const here = await checkpointsAt(source, folder, files, above).catch((error) => unlessUnrelated(error, paths));
    // Of a folder of many LoRAs, only those that changed are opened.
    const isChanged = new Set(paths);
    const only = isChanged.has(joinPath(folder, LOCK_NAME))
      ? undefined
      : files.filter((name) => name === MLX_ADAPTER || isChanged.has(joinPath(folder, name)));
    const alone = await standaloneIn(source, folder, files, { beside: here, only });
    upTo.set(folder, [...above, ...here]);
    touched.push(...(await touchedAmong(source, [...here, ...alone], paths, reads)));
  }
  return touched;
}
