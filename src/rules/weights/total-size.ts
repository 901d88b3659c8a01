import { type Description, POLICY, type Problem } from '../../engine/problem.js';
import type { Values } from '../../expect/bytes.js';
import type { Facts, Shard, SomeFacts } from '../../facts/checkpoint.js';
import { validTotals } from '../../facts/weight-files.js';
import { sumOf } from '../../util/collections.js';
import { byteSize, count, digits } from '../../util/words.js';
import type { Sizes } from './sizes.js';

// An index's `total_size` against the shards, and against plain bounds.

type Known = SomeFacts & Pick<Facts, 'index' | 'files'>;

/** No loader reads the index's metadata. */
const METADATA_ONLY = [POLICY];

/** Twice the Hub's limit for one file. */
const MAX_SHARD_BYTES = 1e12;

/** More than any header takes; published ones use 103 to 138 bytes a tensor. */
export const headerAllowance = ({ listed }: Shard): number => 4096 + sumOf(listed, (name) => name.length + 400);

/** The sizes of some values in the usual dtypes: FP8 throughout, FP8 matrices only, 16 bits, 32 bits. */
export const usualSizes = ({ all, matrices }: Values): number[] => [all, 2 * all - matrices, 2 * all, 4 * all];

export const isAbout = (size: number, exact: number, allowance = 0): boolean =>
  size >= exact && size <= exact * 1.002 + allowance;

function againstShards({ index, files, tensors }: Known, stated: number): Description | undefined {
  const { shards } = files;
  const fileBytes = sumOf(shards, ({ size = 0 }) => size);
  if (shards.every(({ header }) => header)) {
    const tensorBytes = sumOf(shards, ({ header }) => header?.tensorBytes ?? 0);
    const agrees = [...(tensors?.byName.values() ?? [])].every(
      ({ listedIn, storedIn, copies }) => listedIn && storedIn && !copies,
    );
    if (validTotals(shards).includes(stated) || !agrees) return undefined;
    return {
      message: `total_size is ${digits(stated)}, but the shards are whole and hold ${count(tensorBytes, 'byte')}: the total is stale, or tensors were dropped since it was written`,
      help: 'if no tensor is missing, correct total_size; loaders ignore it',
      impacts: METADATA_ONLY,
    };
  }
  if (stated > fileBytes) {
    return {
      message: `total_size is ${digits(stated)}, but the shards are ${count(stated - fileBytes, 'byte')} smaller: either a shard is cut short, or the total is stale`,
      help: 'check the shards with their headers; if they are whole, correct total_size',
    };
  }
  const isSafetensors = [...index.shards.keys()].every((name) => name.endsWith('.safetensors'));
  if (!isSafetensors || fileBytes <= stated + sumOf(shards, headerAllowance)) return undefined;
  return {
    message: `total_size is ${digits(stated)}, but the shards are ${count(fileBytes - stated, 'byte')} larger, more than headers explain: the total is stale, or a shard holds more than the index lists`,
    help: 'check the shards with their headers; if they agree with the index, correct total_size',
    impacts: METADATA_ONLY,
  };
}

function againstBounds(
  { index }: Known,
  stated: number,
  byShard?: ReadonlyMap<string, Values>,
): Description | undefined {
  const tensors = sumOf(index.shards.values(), (names) => names.length);
  const help = 'total_size is a number of bytes: correct it, or export again if the weights really are that size';
  if (stated < tensors || stated > index.shards.size * MAX_SHARD_BYTES) {
    return {
      message: `total_size is ${digits(stated)}, which cannot be the bytes of ${count(tensors, 'tensor')} in ${count(index.shards.size, 'shard')}`,
      help,
      impacts: METADATA_ONLY,
    };
  }
  const parts = [...(byShard?.values() ?? [])];
  const values = { all: sumOf(parts, ({ all }) => all), matrices: sumOf(parts, ({ matrices }) => matrices) };
  if (stated >= 2 * values.all || usualSizes(values).some((usual) => isAbout(stated, usual))) return undefined;
  return {
    message: `total_size is ${byteSize(stated)}, but config.json gives the tensors at least ${byteSize(2 * values.all)}: they are empty, or the total is stale`,
    help,
  };
}

const atMetadata = ({ checkpoint }: SomeFacts, name: string): Pick<Problem, 'subject' | 'unproven' | 'at'> => ({
  subject: name,
  unproven: true,
  at: { file: checkpoint.path, key: ['metadata', name], on: 'value' },
});

function totalParameters(known: Known, stated: number): Problem | undefined {
  const parameters = known.index.metadata?.total_parameters;
  // From 1 bit to 8 bytes a parameter, with room for buffers.
  if (typeof parameters !== 'number' || parameters <= 0 || (stated <= parameters * 9 && stated >= parameters / 8))
    return undefined;
  return {
    ...atMetadata(known, 'total_parameters'),
    message: `total_parameters is ${digits(parameters)}, which cannot be the count for ${byteSize(stated)} of weights; tools that show a model's size read it`,
    help: 'correct total_parameters, or remove it',
    impacts: METADATA_ONLY,
  };
}

/** What the index states. `ofShards` may be a cut shard; `ofIndex` is wrong whatever the shards are. */
export function totalProblems(sizes: Sizes): { ofShards?: Problem; ofIndex?: Problem } {
  const { index, files, byShard, isAllMeasured } = sizes;
  const stated = index?.totalSize;
  if (!index?.shards.size || stated === undefined || files.substitutes.length) return {};
  const known = { ...sizes, index };
  const at = atMetadata(known, 'total_size');
  const bounds = againstBounds(known, stated, isAllMeasured ? undefined : byShard);
  if (bounds) return { ofIndex: { ...bounds, ...at } };
  const sum = isAllMeasured && againstShards(known, stated);
  return sum ? { ofShards: { ...sum, ...at } } : { ofIndex: totalParameters(known, stated) };
}
