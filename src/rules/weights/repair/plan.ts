import type { Shard } from '../../../facts/checkpoint.js';
import { indexNameFor, readIndexName, readWeightName, usesConfig, weightsAmong } from '../../../facts/file-names.js';
import type { GatheredFacts } from '../../../facts/gather.js';
import { roleOf } from '../../../facts/roles.js';
import { forgottenShards, shardList, validTotals, weightFiles } from '../../../facts/weight-files.js';
import { salvagedEntries } from '../../../formats/shard-index.js';
import { namesOf, sumOf } from '../../../util/collections.js';
import { joinPath, nameOf } from '../../../util/paths.js';
import { layerList } from '../../../util/ranges.js';
import { count, digits } from '../../../util/words.js';
import {
  absentShards,
  droppedTensors,
  numberingHole,
  repeatedTensors,
  rivalWeights,
  unreadableIndex,
  unreadableShard,
} from './refusals.js';

/** The index that the headers give. With no `changes`, the one that is there already says the same. */
export interface Rebuild {
  readonly path: string;
  readonly weightMap: ReadonlyMap<string, string>;
  /** Undefined where the stated one stays. */
  readonly totalSize?: number;
  readonly changes: readonly string[];
}

type Plan = Rebuild | { readonly path: string; readonly refusal: string };

function listedBefore({ index, indexFile }: GatheredFacts): Map<string, string | undefined> {
  const listed = new Map<string, string | undefined>();
  for (const [file, names] of index?.shards ?? []) for (const name of names) listed.set(name, file);
  for (const name of index?.defects.unmapped ?? []) listed.set(name, undefined);
  for (const name of index?.defects.overlong ?? []) listed.set(name, undefined);
  return listed.size ? listed : salvagedEntries(indexFile?.json?.text ?? '');
}

function* changesTo(
  { index, indexFile, checkpoint }: GatheredFacts,
  before: ReadonlyMap<string, string | undefined>,
  after: ReadonlyMap<string, string>,
): Iterable<string> {
  if (!indexFile) return yield `write a new index of ${count(after.size, 'tensor')}`;
  for (const { cause } of indexFile.json?.problems ?? []) yield `rewrite the file: it ${cause}`;
  if (index && !index.shards.size && before.size) yield 'write a new weight_map';
  const added = [...after.keys()].filter((name) => !before.has(name));
  const moved = [...after.keys()].filter((name) => before.has(name) && before.get(name) !== after.get(name));
  if (added.length) yield `list ${count(added.length, 'more tensor')} (${layerList(added)})`;
  if (moved.length) yield `point ${count(moved.length, 'tensor')} at the right shard (${layerList(moved)})`;
  if (index?.defects.duplicates.length) yield `remove ${count(index.defects.duplicates.length, 'duplicate key')}`;
  if (index && !index.metadata && checkpoint.loader !== 'other')
    yield index.mapKey.length ? 'add metadata' : 'add metadata and weight_map around the flat map';
}

/** A total of 0, or none, means unknown. */
function sizeChange(stated: unknown, shards: readonly Shard[], tensorBytes: number): string | undefined {
  if ([0, ...validTotals(shards)].includes((stated ?? 0) as number)) return undefined;
  if (typeof stated !== 'number') return `set total_size to ${digits(tensorBytes)}`;
  const doubt = stated > tensorBytes ? '; the old total is larger, so check that no tensor was dropped' : '';
  return `change total_size from ${digits(stated)} to ${digits(tensorBytes)}${doubt}`;
}

/** Only a whole index can tell whether a file such as `model_mtp.safetensors` belongs to the model. */
function leftOut(shards: readonly Shard[], present: readonly string[]): string[] {
  const used = new Set(namesOf(shards));
  const format = readWeightName(shards[0]?.name ?? '')?.extension;
  const others = weightsAmong(present).filter(
    ({ name, stem, extension }) =>
      extension === format && usesConfig(stem) && !used.has(name) && roleOf(name) === 'weights',
  );
  return others.length ? [`leave out ${shardList(others)}; if the model needs those tensors, list them by hand`] : [];
}

/** Works out a new index from the headers, or why writing one would hide damage. */
export function planRepair(facts: GatheredFacts): Plan {
  const { checkpoint, files, index, indexFile } = facts;
  const naming = indexFile ? readIndexName(indexFile.name) : readWeightName(nameOf(checkpoint.path));
  const path = indexFile || !naming ? checkpoint.path : joinPath(checkpoint.folder, indexNameFor(naming));
  const candidates = [...weightFiles(files), ...forgottenShards(files)];
  const weightMap = new Map<string, string>();
  for (const { name: file, header } of candidates) for (const name of header?.names ?? []) weightMap.set(name, file);
  const isMistyped = ({ state, listed }: Shard): boolean =>
    state === 'absent' && listed.length > 0 && listed.every((name) => weightMap.has(name));
  const shards = candidates.filter((shard) => !isMistyped(shard));
  const before = listedBefore(facts);
  const tensorBytes = sumOf(shards, ({ header }) => header?.tensorBytes ?? 0);
  const resized = sizeChange(index?.metadata?.total_size, shards, tensorBytes);
  const changes = [...changesTo(facts, before, weightMap), ...(resized ? [resized] : [])];
  const refusal =
    (indexFile && unreadableIndex(indexFile, before.size)) ??
    absentShards(shards, files.names) ??
    unreadableShard(shards) ??
    numberingHole(shards, !changes.length) ??
    rivalWeights(shards, files.names, naming) ??
    repeatedTensors(shards, weightMap) ??
    droppedTensors(before.keys(), weightMap);
  if (refusal) return { path, refusal };
  const keepsSize = !resized && index && (index.metadata || checkpoint.loader === 'other');
  if (!index?.shards.size) changes.push(...leftOut(shards, files.names));
  return { path, weightMap, totalSize: keepsSize ? undefined : tensorBytes, changes };
}
