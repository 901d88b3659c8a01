import { decode } from '../formats/text.js';
import { ADAPTER_CONFIG } from '../loaders/peft.js';
import type { Source } from '../sources/source.js';
import { CannotRun } from '../util/errors.js';
import { folderOf, nameOf } from '../util/paths.js';
import { type CheckpointRef, checkpointsAt, listedPaths } from './discover.js';
import { loaderOfStem, readIndexName, readWeightName, sameNaming } from './file-names.js';
import { mayMatter, roleOf } from './roles.js';
import { MLX_ADAPTER, standaloneIn } from './standalone.js';

const SNIFFED_BYTES = 4096;

/** Whether a file starts as an index does: an object with a map of tensors to shards, or with their total. */
async function holdsIndex(source: Source, path: string): Promise<boolean> {
  const entry = await (source.unrestricted ?? source).open(path);
  if (entry.kind !== 'file' || !entry.size) return false;
  const start = decode(await entry.read(0, Math.min(entry.size, SNIFFED_BYTES)));
  return /^\s*\{[^\0]*("(weight_map|metadata)"|\.(safetensors|bin)")/.test(start);
}

/** One shard is not a model, so it stands for the checkpoint that it is part of. */
async function ownerOfWeights(
  source: Source,
  path: string,
  beside: readonly CheckpointRef[],
  names: readonly string[],
) {
  for (const ref of beside) {
    if (ref.path === path || (await listedPaths(source, ref)).includes(path)) return ref;
  }
  const naming = readWeightName(nameOf(path));
  // Many programs have a .bin of their own.
  if (!naming || (naming.extension !== 'safetensors' && !naming.total && loaderOfStem(naming.stem) === 'other'))
    return undefined;
  const alone = { path, folder: folderOf(path), naming, names };
  if (naming.total === undefined) return { ...alone, form: 'single' } as const;
  const owner = beside.find((other) => other.form !== 'single' && other.naming && sameNaming(other.naming, naming));
  return owner ?? ({ ...alone, form: 'unindexed' } as const);
}

/** The checkpoints that a named file stands for. JSON that is no other file of a model is read as an index. */
export async function checkpointsOfFile(source: Source, path: string): Promise<CheckpointRef[]> {
  const [folder, name] = [folderOf(path), nameOf(path)];
  const names = (await source.list(folder)).files.toSorted();
  const asIndex: CheckpointRef[] = [{ path, folder, form: 'indexed', naming: readIndexName(name), names }];
  const role = roleOf(name);
  const isJson = name.endsWith('.json');
  if (role === 'index' || (isJson ? !role : await holdsIndex(source, path))) return asIndex;
  const beside = await checkpointsAt(source, folder, names);
  const owner = await ownerOfWeights(source, path, beside, names);
  if (owner && beside.includes(owner)) return [owner];
  const file = name === ADAPTER_CONFIG && !beside.length && names.includes(MLX_ADAPTER) ? MLX_ADAPTER : name;
  const [alone = owner] = await standaloneIn(source, folder, names, { only: [file] });
  if (alone) return [alone];
  if (role !== 'weights' && mayMatter(name) && beside.length) return beside;
  if (isJson && role !== 'vocabulary' && role !== 'tokenizerConfig') return asIndex;
  throw new CannotRun(`${path} is no index and belongs to no checkpoint; name a model's folder, or one of its files`);
}
