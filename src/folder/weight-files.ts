import { groupBy, unique } from '../base/collections.js';
import { nameOf } from '../base/paths.js';
import { nameList } from '../base/ranges.js';
import { salvagedEntries } from '../formats/shard-index.js';
import type { Source } from '../sources/source.js';
import { type Located, likeliestWeights } from './discover.js';
import type { Facts, Files, Shard } from './facts.js';
import {
  absentMembers,
  familyKey,
  looseName,
  type Naming,
  readWeightName,
  sameNaming,
  usesConfig,
  type WeightName,
  weightsAmong,
} from './file-names.js';
import { type OnProgress, readShards } from './stored-files.js';

/** What ExLlamaV2 and AutoGPTQ call a model of one file. They copy the source's index along with its other files. */
const CONVERTED = /^(output$|gptq_model)/;

/** The weight files of a checkpoint whose index is absent or unreadable, with those that their numbers imply. */
function weightsByName({ path, form, naming, names }: Located, indexText = ''): string[] {
  if (form === 'single') return [nameOf(path)];
  const weights = weightsAmong(names);
  const first = form === 'unindexed' ? readWeightName(nameOf(path)) : undefined;
  const family = first
    ? weights.filter((own) => familyKey(own) === familyKey(first))
    : likeliestWeights(weights.filter((own) => naming && sameNaming(own, naming)));
  const mentioned = new Set(salvagedEntries(indexText).values());
  const extras = weights.filter(({ name, total }) => total === undefined && mentioned.has(name));
  return unique([...[...family, ...extras].map(({ name }) => name), ...absentMembers(family)]);
}

/** Loaders take safetensors before pickles, and transformers never takes Mistral's own layout. */
const hasPreferredWeights = (names: readonly string[], naming?: Naming): boolean =>
  (naming?.extension === 'bin' || naming?.stem === 'consolidated') &&
  weightsAmong(names).some(
    ({ stem, extension }) => stem.endsWith('model') && usesConfig(stem) && extension === 'safetensors',
  );

/** The files that took the place of an index's shards, with those that their numbers imply. */
function substitutesAmong(weights: readonly WeightName[], naming?: Naming): string[] {
  const rivals = weights.filter(
    (own) =>
      own.extension === naming?.extension &&
      own.variant === naming.variant &&
      usesConfig(own.stem) === usesConfig(naming.stem),
  );
  const likeliest = likeliestWeights(rivals);
  const found = likeliest.length
    ? likeliest
    : rivals.filter(({ stem, total }) => total === undefined && CONVERTED.test(stem)).slice(0, 1);
  return [...found.map(({ name }) => name), ...absentMembers(found)];
}

export async function readFiles(
  source: Source,
  located: Located,
  { index, indexFile }: Partial<Pick<Facts, 'index' | 'indexFile'>>,
  onProgress?: OnProgress,
): Promise<Files> {
  const { folder, names, naming } = located;
  const readUnlisted = (own: readonly string[]): Promise<Shard[]> =>
    readShards(source, folder, new Map(own.map((name) => [name, []])), onProgress);
  if (!index?.shards.size)
    return {
      names,
      shards: await readUnlisted(weightsByName(located, indexFile?.json?.text)),
      unlisted: [],
      substitutes: [],
      isSuperseded: false,
    };
  const shards = await readShards(source, folder, index.shards, onProgress);
  const listedNames = new Set(shards.map(({ name }) => looseName(name)));
  const others = weightsAmong(names).filter(({ name }) => !listedNames.has(looseName(name)));
  const families = new Set(
    weightsAmong([...index.shards.keys()])
      .filter(({ total }) => total)
      .map(familyKey),
  );
  const unlisted = await readUnlisted(others.filter((own) => families.has(familyKey(own))).map(({ name }) => name));
  const present = new Set(names.map(looseName));
  const isStale = shards.every(({ name, state }) => state === 'absent' && !present.has(looseName(name)));
  const substitutes = isStale && !unlisted.length ? substitutesAmong(others, naming) : [];
  const isSuperseded = isStale && hasPreferredWeights(names, naming);
  return { names, shards, unlisted, substitutes: await readUnlisted(substitutes), isSuperseded };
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
  return [...groupBy(shards, identityOf)].flatMap(([identity, own]) => (identity && own.length > 1 ? [own] : []));
}

/** Nothing is at its path, or at the end of its link. */
export const isAbsent = ({ state }: Shard): boolean => state === 'absent' || state === 'broken-link';

export const shardList = (shards: readonly { name: string }[]): string => nameList(shards.map(({ name }) => name));
