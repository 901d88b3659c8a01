import { groupBy, unique } from '../base/collections.js';
import { folderOf, joinPath, nameOf } from '../base/paths.js';
import { LIMITS } from '../formats/limits.js';
import { readShardIndex } from '../formats/shard-index.js';
import type { Source } from '../sources/source.js';
import type { Checkpoint } from './facts.js';
import {
  loaderOfStem,
  type Naming,
  readIndexName,
  readWeightName,
  sameNaming,
  shardFamilies,
  usesConfig,
  type WeightName,
  weightsAmong,
  withoutDvc,
} from './file-names.js';
import { readJsonFile } from './stored-files.js';

/** A checkpoint as its file names show it. */
export interface Located extends Pick<Checkpoint, 'path' | 'folder' | 'form'> {
  /** Undefined for an index that the user named and that has no usual name. */
  readonly naming?: Naming;
  /** Every file in the folder. */
  readonly names: readonly string[];
}

export const isSearched = (folderName: string): boolean => !folderName.startsWith('.') && folderName !== 'node_modules';

/** Of the files that a loader could take for one model, those that it takes or that come closest to a whole. */
export function likeliestWeights(weights: readonly WeightName[]): WeightName[] {
  const single = weights.find(({ total, stem }) => total === undefined && loaderOfStem(stem) !== 'other');
  if (single) return [single];
  const gaps = (family: readonly WeightName[]): number => Math.max((family[0]?.total ?? 0) - family.length, 0);
  return shardFamilies(weights).sort((a, b) => gaps(a) - gaps(b) || b.length - a.length)[0] ?? [];
}

/** The checkpoints in one folder: each index, then weights that no index can stand for. */
export function checkpointsIn(folder: string, files: readonly string[]): Located[] {
  const names = files.toSorted();
  const locate = (name: string, form: Located['form'], naming: Naming): Located => ({
    path: joinPath(folder, name),
    folder,
    form,
    naming,
    names,
  });
  const indexed = unique(names.map(withoutDvc)).flatMap((name) => {
    const naming = readIndexName(name);
    return naming ? [{ name, ...naming }] : [];
  });
  // Shards may be called anything, so an index stands for every file of its kind.
  const hasIndex = ({ extension, variant }: Naming): boolean =>
    indexed.some((index) => index.extension === extension && index.variant === variant && usesConfig(index.stem));
  const hasConfig = names.includes('config.json');
  const isModel = ({ stem, total, extension }: WeightName): boolean => {
    const isStandard = loaderOfStem(stem) !== 'other';
    if (!usesConfig(stem)) return false;
    if (total === undefined) return isStandard && hasConfig && extension === 'safetensors';
    return isStandard || (hasConfig && extension === 'safetensors');
  };
  const weights = weightsAmong(names);
  let loose = weights.filter((own) => isModel(own) && !hasIndex(own));
  if (!indexed.length && !loose.length && names.includes('adapter_config.json')) {
    loose = weights.filter(({ name }) => name === 'adapter_model.safetensors');
  }
  const unindexed = [...groupBy(loose, ({ variant, extension }) => `${variant}.${extension}`).values()].flatMap((own) =>
    likeliestWeights(own).slice(0, 1),
  );
  return [
    ...indexed.map((index) => locate(index.name, 'indexed', index)),
    ...unindexed.map((first) => locate(first.name, first.total === undefined ? 'single' : 'unindexed', first)),
  ];
}

/** The paths of the shards that a checkpoint's index names, if it has a readable one. */
export async function listedPaths(source: Source, { path, folder, form }: Located): Promise<string[]> {
  const json = form === 'indexed' ? (await readJsonFile(source, path, LIMITS.indexBytes)).json : undefined;
  if (json?.value === undefined) return [];
  return [...readShardIndex(json.value, json.text).shards.keys()].map((name) => joinPath(folder, name));
}

/**
 * Like `checkpointsIn`, but a listed shard that only looks like a model of its own is none: `model.mtp.safetensors`,
 * or a numbered one in a subfolder of one of the checkpoints `above`.
 */
export async function checkpointsAt(
  source: Source,
  folder: string,
  files: readonly string[],
  above: readonly Located[],
): Promise<Located[]> {
  let found = checkpointsIn(folder, files);
  const indexes = found.some(({ form }) => form === 'unindexed') ? [...found, ...above] : found;
  for (const index of indexes.filter(({ form, naming }) => form === 'indexed' && !naming?.variant)) {
    if (found.every(({ form }) => form === 'indexed')) break;
    const listed = await listedPaths(source, index);
    found = found.filter(({ form, path }) => form === 'indexed' || !listed.includes(path));
  }
  return found;
}

export async function searchFolder(
  source: Source,
  folder: string,
  isExcluded: (path: string) => boolean,
  above: readonly Located[] = [],
): Promise<Located[]> {
  const { files, folders } = await source.list(folder);
  const here = await checkpointsAt(source, folder, files, above);
  const found = here.filter(({ path }) => !isExcluded(path));
  for (const name of folders.toSorted()) {
    const path = joinPath(folder, name);
    if (isSearched(name) && !isExcluded(path))
      found.push(...(await searchFolder(source, path, isExcluded, [...above, ...here])));
  }
  return found;
}

/** A named file is an index whatever it is called, unless it is plainly safetensors weights or their pointer. */
export async function locateFile(source: Source, path: string): Promise<Located> {
  const folder = folderOf(path);
  const names = (await source.list(folder)).files.toSorted();
  const weights = readWeightName(nameOf(path));
  if (weights?.extension !== 'safetensors' || (await startsLikeJson(source, path))) {
    return { path, folder, form: 'indexed', naming: readIndexName(nameOf(path)), names };
  }
  // One shard is not a model, so it stands for the checkpoint that it is part of.
  const beside = checkpointsIn(folder, names);
  for (const located of beside) if ((await listedPaths(source, located)).includes(path)) return located;
  if (weights.total === undefined) return { path, folder, form: 'single', naming: weights, names };
  const owner = beside.find(({ form, naming }) => form !== 'single' && naming && sameNaming(naming, weights));
  return owner ?? { path, folder, form: 'unindexed', naming: weights, names };
}

async function startsLikeJson(source: Source, path: string): Promise<boolean> {
  const entry = await source.open(path);
  if (entry.kind !== 'file' || entry.size < 8) return false;
  const start = await entry.read(0, 8);
  return start[0] === '{'.charCodeAt(0) && !start.includes(0);
}
