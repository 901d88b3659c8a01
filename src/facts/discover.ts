import { asString, objectIn } from '../formats/json/json.js';
import { LIMITS } from '../formats/limits.js';
import { readShardIndex } from '../formats/shard-index.js';
import { MODEL_INDEX } from '../loaders/diffusers.js';
import { ADAPTER_CONFIG } from '../loaders/peft.js';
import type { Source } from '../sources/source.js';
import { getOrInsert, groupBy, maxBy, unique } from '../util/collections.js';
import { joinPath, nameOf } from '../util/paths.js';
import type { Checkpoint } from './checkpoint.js';
import { stageOutputsIn } from './dvc.js';
import {
  familyKey,
  loaderOfStem,
  type Naming,
  readIndexName,
  readWeightName,
  shardFamilies,
  usesConfig,
  type WeightName,
  weightsAmong,
} from './file-names.js';
import { openFolder } from './model-folder.js';
import { isTokenizerOnly } from './other-libraries.js';
import { withoutDvc } from './roles.js';
import { MLX_ADAPTER } from './standalone.js';
import { readJsonFile } from './stored-files.js';
import { manifestOf, mayHaveManifest, otherWeightsIn, standsAlone, withoutManifest } from './weightless.js';

/** A checkpoint as its file names show it. */
export interface CheckpointRef extends Pick<Checkpoint, 'path' | 'folder' | 'form' | 'standalone'> {
  /** Undefined for an index that the user named and that has no usual name. */
  readonly naming?: Naming;
  /** Every file in the folder. */
  readonly names: readonly string[];
  /** The path is a config or a manifest, in a folder with no weights that are read. */
  readonly isWeightless?: boolean;
  /** Such a folder's weights for another runtime, if it has any. */
  readonly otherWeights?: string;
  /** In a folder of standalone files, the first has the weights that are none. */
  readonly leftUnread?: readonly string[];
  /** The path is a link to a folder, which was not searched in full for this reason. */
  readonly unsearched?: string;
}

/** Whether it has weights of any kind, or an index of them. */
export const hasWeights = ({ isWeightless, otherWeights }: CheckpointRef): boolean =>
  !isWeightless || otherWeights !== undefined;

export const isGguf = ({ naming }: CheckpointRef): boolean => naming?.extension === 'gguf';

/** It is a model of its own, whatever else its folder holds. */
export const isOwnModel = (ref: CheckpointRef): boolean => isGguf(ref) || ref.standalone !== undefined;

export const isSearched = (folderName: string): boolean => !folderName.startsWith('.') && folderName !== 'node_modules';

/** Of the files that a loader could take for one model, those that it takes or that come closest to a whole. */
export function likeliestWeights(weights: readonly WeightName[]): WeightName[] {
  const single = weights.find(({ total, stem }) => total === undefined && loaderOfStem(stem) !== 'other');
  if (single) return [single];
  const gaps = (family: readonly WeightName[]): number => Math.max((family[0]?.total ?? 0) - family.length, 0);
  return shardFamilies(weights).sort((a, b) => gaps(a) - gaps(b) || b.length - a.length)[0] ?? [];
}

/** The checkpoints in one folder: each index, then weights that no index can stand for, then each GGUF model. */
export function checkpointsIn(folder: string, files: readonly string[]): CheckpointRef[] {
  const names = files.toSorted();
  const locate = (name: string, form: CheckpointRef['form'], naming: Naming): CheckpointRef => ({
    path: joinPath(folder, name),
    folder,
    form,
    naming,
    names,
  });
  const present = unique(names.map(withoutDvc));
  const indexed = present.flatMap((name) => {
    const naming = readIndexName(name);
    return naming ? [{ name, ...naming }] : [];
  });
  // Shards may be called anything, so an index stands for every file of its kind.
  const kindOf = ({ variant, extension }: Naming): string => `${variant}.${extension}`;
  const indexedKinds = new Set(indexed.filter(({ stem }) => usesConfig(stem)).map(kindOf));
  const hasConfig = names.includes('config.json');
  // Beside a pipeline's manifest, a file of weights is an export of the whole for other programs.
  const isExport = !hasConfig && names.includes(MODEL_INDEX);
  const isModel = ({ stem, total, extension, variant }: WeightName): boolean => {
    const isStandard = loaderOfStem(stem) !== 'other';
    if (!usesConfig(stem) || extension === 'gguf') return false;
    if (total !== undefined) return isStandard || (hasConfig && extension === 'safetensors');
    // With no config to go by, `model.v2.safetensors` may be anything.
    const isLoaded = extension === 'safetensors' || (extension === 'bin' && stem !== 'model');
    return isStandard && isLoaded && !isExport && (hasConfig || !variant || stem !== 'model');
  };
  const weights = weightsAmong(present);
  let loose = weights.filter((file) => isModel(file) && !indexedKinds.has(kindOf(file)));
  // A loader never opens a single .bin beside safetensors.
  const rivals = new Set([...indexed, ...loose].filter(({ stem }) => usesConfig(stem)).map(kindOf));
  loose = loose.filter(
    ({ total, extension, variant }) => total || extension !== 'bin' || !rivals.has(`${variant}.safetensors`),
  );
  if (!indexed.length && !loose.length)
    loose = weights.filter(({ name }) => /^adapter_model\.(safetensors|bin)$/.test(name)).slice(-1);
  const unindexed = [...groupBy(loose, kindOf).values()].flatMap((alike) => likeliestWeights(alike).slice(0, 1));
  const ggufs = groupBy(
    weights.filter(({ extension }) => extension === 'gguf'),
    (file) => (file.total ? familyKey(file) : file.name),
  );
  const firsts = [...unindexed, ...[...ggufs.values()].map(([first]) => first)];
  return [
    ...indexed.map((index) => locate(index.name, 'indexed', index)),
    ...firsts.map((first) => locate(first.name, first.total === undefined ? 'single' : 'unindexed', first)),
  ];
}

/** The paths of the shards that a checkpoint's index names, if it has a readable one. To compare, never to show. */
export async function listedPaths(source: Source, { path, folder, form }: CheckpointRef): Promise<string[]> {
  const json =
    form === 'indexed' ? (await readJsonFile(source.unrestricted ?? source, path, LIMITS.indexBytes)).json : undefined;
  if (json?.value === undefined) return [];
  return [...readShardIndex(json.value, json.text).shards.keys()].map((name) => joinPath(folder, name));
}

/** What stands for a folder in which no weights were found by their names, if it is a model's. */
async function withoutWeights(source: Source, path: string, names: readonly string[]): Promise<CheckpointRef[]> {
  if (!mayHaveManifest(names) && !standsAlone(names)) return [];
  // What is read here only chooses among the names in the folder.
  const folder = await openFolder(source.unrestricted ?? source, path);
  const ref = (name: string): CheckpointRef => ({ path: joinPath(path, name), folder: path, form: 'single', names });
  const manifest = await manifestOf(folder);
  if (!manifest) return withoutManifest(folder);
  const isOfMlx = manifest === ADAPTER_CONFIG && names.includes(MLX_ADAPTER);
  if (isOfMlx && !objectIn(await folder.json(manifest))?.peft_type) return [];
  const chosen = asString(objectIn(await folder.json(manifest))?.transformers_weights) ?? '';
  if (names.includes(chosen)) return [{ ...ref(chosen), naming: readWeightName(chosen) }];
  const staged = checkpointsIn(path, [...names, ...(await stageOutputsIn(source, path))]).filter((one) => !isGguf(one));
  if (staged.length) return staged;
  // DVC may hold the whole folder but its config.
  if ((await folder.file('model.safetensors')).standIn === 'DVC')
    return [{ ...ref('model.safetensors'), naming: readWeightName('model.safetensors') }];
  const otherWeights = await otherWeightsIn(folder);
  if (manifest === 'config.json' && !otherWeights && isTokenizerOnly(folder, objectIn(await folder.json(manifest))))
    return [];
  return [{ ...ref(manifest), isWeightless: true, otherWeights }];
}

const listings = new WeakMap<CheckpointRef, Promise<Set<string>>>();

/** Each folder below an index asks for these. */
const shardsOf = (source: Source, index: CheckpointRef): Promise<Set<string>> =>
  getOrInsert(listings, index, async () => new Set(await listedPaths(source, index)));

/**
 * Like `checkpointsIn`, with a model that has no weights. A listed shard that only looks like a model of its own is
 * none: `model.mtp.safetensors`, or a file in a subfolder of one of the checkpoints `above`.
 */
export async function checkpointsAt(
  source: Source,
  folder: string,
  files: readonly string[],
  above: readonly CheckpointRef[] = [],
): Promise<CheckpointRef[]> {
  let found = checkpointsIn(folder, files);
  if (found.every(isGguf)) {
    const others = await withoutWeights(source, folder, files.toSorted());
    // llama.cpp reads no config.json, so one that lies beside GGUF files alone describes nothing that loads.
    const isSpare = ({ isWeightless, path }: CheckpointRef) =>
      isWeightless && nameOf(path) === 'config.json' && found.length;
    return [...others.filter((other) => !isSpare(other)), ...found];
  }
  const isWhole = files.includes('config.json') && found.every((one) => one.form !== 'unindexed' || isGguf(one));
  const indexes = isWhole ? found : [...found, ...above];
  for (const index of indexes.filter(({ form, naming }) => form === 'indexed' && !naming?.variant)) {
    if (found.every((one) => one.form === 'indexed' || isGguf(one))) break;
    const listed = await shardsOf(source, index);
    found = found.filter(({ form, path }) => form === 'indexed' || !listed.has(path));
  }
  return found;
}

/** Of the checkpoints in one folder, the one that a loader takes first. */
export const mainOf = (found: readonly CheckpointRef[]): CheckpointRef | undefined =>
  maxBy(
    found.filter((ref) => !isOwnModel(ref)),
    ({ naming }) =>
      4 * Number(loaderOfStem(naming?.stem ?? '') !== 'other') +
      2 * Number(!naming?.variant) +
      Number(naming?.extension === 'safetensors'),
  );
