import { salvagedEntries } from '../formats/shard-index.js';
import { groupBy, namesOf, sumOf, unique } from '../util/collections.js';
import { nameOf } from '../util/paths.js';
import { nameList } from '../util/ranges.js';
import type { Checkpoint, Facts, Files, Shard } from './checkpoint.js';
import { type CheckpointRef, likeliestWeights } from './discover.js';
import {
  absentMembers,
  indexNameFor,
  looseName,
  type Naming,
  parsedNames,
  readWeightName,
  shardFamilies,
  usesConfig,
  type WeightName,
  weightsAmong,
} from './file-names.js';
import { type FolderView, type OnProgress, readShards, readUnlisted } from './stored-files.js';

/** What ExLlamaV2 and AutoGPTQ call a model of one file. They copy the source's index along with its other files. */
const CONVERTED = /^(output$|gptq_model)/;

/** The weight files of a checkpoint whose index is absent or unreadable, with those that their numbers imply. */
function weightsByName({ path, form, naming, names, isWeightless }: CheckpointRef, indexText = ''): string[] {
  if (form === 'single') return isWeightless ? [] : [nameOf(path)];
  const { weights, namedLike } = parsedNames(names);
  const first = form === 'unindexed' ? readWeightName(nameOf(path)) : undefined;
  const family = first
    ? namedLike(first).filter(({ total }) => total === first.total)
    : likeliestWeights(namedLike(naming));
  const mentioned = new Set(salvagedEntries(indexText).values());
  const extras = weights.filter(({ name, total }) => total === undefined && mentioned.has(name));
  return unique([...[...family, ...extras].map(({ name }) => name), ...absentMembers(family)]);
}

/** Loaders take safetensors before pickles, and transformers never takes Mistral's own layout. */
const hasPreferredWeights = (names: readonly string[], naming?: Naming): boolean =>
  (naming?.extension === 'bin' || naming?.stem === 'consolidated') &&
  parsedNames(names).weights.some(
    (weights) =>
      weights.stem.endsWith('model') &&
      usesConfig(weights.stem) &&
      weights.extension === 'safetensors' &&
      (weights.total === undefined || names.includes(indexNameFor(weights))),
  );

/** The files that took the place of an index's shards, with those that their numbers imply. */
function substitutesAmong(weights: readonly WeightName[], naming?: Naming): string[] {
  const rivals = weights.filter(
    ({ extension, variant, stem }) =>
      extension === naming?.extension && variant === naming.variant && usesConfig(stem) === usesConfig(naming.stem),
  );
  const likeliest = likeliestWeights(rivals);
  const found = likeliest.length
    ? likeliest
    : rivals.filter(({ stem, total }) => total === undefined && CONVERTED.test(stem)).slice(0, 1);
  return [...found.map(({ name }) => name), ...absentMembers(found)];
}

export async function readFiles(
  folder: FolderView,
  ref: CheckpointRef,
  { index, indexFile }: Partial<Pick<Facts, 'index' | 'indexFile'>>,
  onProgress?: OnProgress,
): Promise<Files> {
  const { names, naming } = ref;
  const read = (files: readonly string[]): Promise<Shard[]> => readUnlisted(folder, files, onProgress);
  if (!index?.shards.size)
    return {
      names,
      shards: await read(weightsByName(ref, indexFile?.json?.text)),
      unlisted: [],
      substitutes: [],
      isSuperseded: false,
    };
  const shards = await readShards(folder, index.shards, onProgress);
  const listedNames = new Set(shards.map(({ name }) => looseName(name)));
  const isUnlisted = ({ name }: WeightName): boolean => !listedNames.has(looseName(name));
  const { weights, namedLike, byLooseName } = parsedNames(names);
  const kin = shardFamilies(weightsAmong([...index.shards.keys()])).flatMap(([first]) =>
    namedLike(first).filter(({ total }) => total === first.total),
  );
  const unlisted = await read(kin.filter(isUnlisted).map(({ name }) => name));
  const isStale = shards.every(({ name, state }) => state === 'absent' && !byLooseName.has(looseName(name)));
  const substitutes = isStale && !unlisted.length ? substitutesAmong(weights.filter(isUnlisted), naming) : [];
  const isSuperseded = isStale && hasPreferredWeights(names, naming);
  return { names, shards, unlisted, substitutes: await read(substitutes), isSuperseded };
}

/** The unlisted shards that hold tensors the index lacks, as against spare copies. */
export function forgottenShards({ shards, unlisted }: Files): Shard[] {
  const listed = new Set(unlisted.length ? shards.flatMap((shard) => shard.listed) : []);
  return unlisted.filter(({ header }) => header?.names.some((name) => !listed.has(name)));
}

/** The files that hold the weights: the shards, unless the index is left from another build. */
export const weightFiles = ({ shards, substitutes }: Files): readonly Shard[] =>
  substitutes.length ? substitutes : shards;

/** Each set of shards that are one file under several names, going by object ids or by headers. */
export function copiesAmong(shards: readonly Shard[]): [Shard, ...Shard[]][] {
  const identityOf = ({ oid, size, header }: Shard): string | undefined =>
    header?.names.length
      ? `${size} ${header.names.length} ${header.names[0]} ${header.names.at(-1)}`
      : size
        ? oid
        : undefined;
  return [...groupBy(shards, identityOf)].flatMap(([identity, alike]) => (identity && alike.length > 1 ? [alike] : []));
}

/** The shards whose size says something of their tensors. A pointer gives it even where its object was never pushed. */
export function measuredAmong(shards: readonly Shard[]): Shard[] {
  const copies = new Set(copiesAmong(shards).flat());
  return shards.filter(
    (shard) => shard.size && !shard.cause && (!shard.fault || shard.fault.code === 'lost') && !copies.has(shard),
  );
}

/**
 * What `total_size` may be for shards whose headers were read: their files' bytes or their tensors'. The versions of
 * transformers that wrote `.bin` shards also counted tied tensors twice, and a boolean as one bit.
 */
export function validTotals(shards: readonly Shard[]): number[] {
  const stored = sumOf(shards, ({ header }) => header?.tensorBytes ?? 0);
  const totals = [sumOf(shards, ({ size = 0 }) => size), stored];
  if (!shards[0]?.name.endsWith('.bin')) return totals;
  const layouts = shards.flatMap(({ header }) => header?.layouts ?? []);
  const named = sumOf(layouts, ({ bytes }) => bytes);
  const unusedBits = sumOf(layouts, ({ dtype, bytes }) => (dtype === 'BOOL' ? (7 * bytes) / 8 : 0));
  return [...totals, named, stored - unusedBits, named - unusedBits];
}

export const hasWeights = ({ format }: Checkpoint): boolean => format !== 'none';

export const needsHeaders = ({ require }: Checkpoint): boolean => require === 'headers' || require === 'weights';

/** It does not exist, or is a broken link. */
export const isAbsent = ({ state }: Shard): boolean => state === 'absent' || state === 'broken-link';

export const shardList = (shards: readonly { name: string }[]): string => nameList(namesOf(shards));
