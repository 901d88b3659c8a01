import type { Problem } from '../../engine/problem.js';
import { countsByShard, type ExpectedSize, sizeOfListed, sizeOfWhole } from '../../expect/bytes.js';
import { expectationOf } from '../../expect/expectation.js';
import type { Config, Shard } from '../../facts/checkpoint.js';
import { shardList } from '../../facts/weight-files.js';
import { declaredInConfig } from '../../tensors/quant/declaration.js';
import { namesOf, sumOf } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { byteSize, count, digits } from '../../util/words.js';
import type { Sizes } from './sizes.js';
import { forValues, minimumsOf, tinySplits, tooSmallFiles, tooSmallTogether } from './too-small.js';
import { headerAllowance, isAbout, usualSizes } from './total-size.js';

/** More than a single file takes for each tensor's name, and for the masks of a tiny model. */
const ENTRY_BYTES = 1000;
const SPARE_BYTES = 1e6;

const isDoubtful = (model: Sizes['model']): boolean => 'trust' in model && model.trust === 'doubtful';

/** A shard with fewer bytes than its tensors need, at the width that `total_size` or the other shards show. */
function cutShard({ index, headerless, byShard, model }: Sizes): Problem | undefined {
  if (!index || !byShard) return undefined;
  const sized = headerless.flatMap((shard) => {
    const values = byShard.get(shard.name);
    return values && shard.size ? [{ shard, values, size: shard.size }] : [];
  });
  const width = isAbout(index.totalSize ?? 0, 4 * sumOf(byShard.values(), ({ all }) => all)) ? 4 : 2;
  const short = sized.filter(
    ({ shard, values, size }) =>
      size < values.all * width && !usualSizes(values).some((usual) => isAbout(size, usual, headerAllowance(shard))),
  );
  const [first] = short;
  if (!first) return undefined;
  const isAllNarrow = short.length === sized.length && short.every(({ values, size }) => size > values.all);
  const isStale = isAllNarrow && short.length > 1 && (index.totalSize ?? 0) > sumOf(sized, ({ size }) => size);
  const needed = sumOf(short, ({ values }) => values.all * width);
  return {
    subject: 'config',
    unproven: isStale || isDoubtful(model) || !first.shard.name.endsWith('.safetensors'),
    message: `${shardList(short.map(({ shard }) => shard))}: ${count(
      sumOf(short, ({ size }) => size),
      'byte',
    )}, where config.json gives the tensors at least ${digits(needed)}; a shard is cut short, tensors are empty, or the config is another model's`,
    help: 'upload or export again; lint the real files to learn which tensors differ',
    at: { shard: first.shard.name },
  };
}

/** The config's dtype is often not the stored one, so any usual dtype will do. */
function oddSize(
  shards: readonly Shard[],
  expected: readonly ExpectedSize[],
  allowance: number,
  config: Config,
): Problem | undefined {
  const size = sumOf(shards, (shard) => shard.size ?? 0);
  const windows = expected.flatMap((each) => each.windows);
  const [{ values = 0 } = {}] = expected;
  if (!values || windows.some(([least, most]) => size >= least && size <= most + allowance)) return undefined;
  const [least] = windows.length === expected.length ? (windows[0] ?? []) : [];
  const needs = least
    ? `at least ${byteSize(least)} when quantized so`
    : `${byteSize(2 * values)} in 16 bits and ${byteSize(4 * values)} in 32`;
  return {
    subject: 'config',
    unproven: true,
    message: `${shardList(shards)}: ${byteSize(size)}, where config.json gives ${count(values, 'value')}, which take ${needs}; a file is cut short, or the config is another model's`,
    help: `upload or export again, or correct ${nameOf(config.path)}; lint the real files to learn which tensors differ`,
    at: { shard: shards[0]?.name ?? '' },
  };
}

/** Without an index, pointers show nothing but their size. */
function unlistedProblem({ model, config, configFiles, measured }: Sizes): Problem | undefined {
  if (!config || !('entry' in model)) return undefined;
  const expectations = model.classes.map((className) => expectationOf(className, model.fields));
  const expected = expectations.map((expectation) => sizeOfWhole(expectation, declaredInConfig(config)));
  const fewest = isDoubtful(model) ? 0 : Math.min(...expected.map(({ values }) => values));
  const allowance = SPARE_BYTES + ENTRY_BYTES * (expectations[0]?.expectedTensors.size ?? 0);
  return (
    tooSmallTogether(measured, [forValues(fewest)]) ??
    // A quantizer's own config file does not say enough.
    (configFiles?.length === 1 ? oddSize(measured, expected, allowance, config) : undefined)
  );
}

/** Files whose own size is wrong, whatever the index's total says. The surest evidence comes first. */
export function fileProblem(sizes: Sizes): Problem | undefined {
  const { checkpoint, measured, headerless, isAllMeasured, match, model, adapter, baseModel } = sizes;
  const cut = cutShard(sizes);
  if (cut && !cut.unproven) return cut;
  // A real file with no header to show holds a kind of tensor that is not read, and so of unknown size.
  if (!headerless.some(({ standIn }) => standIn)) return cut;
  const minimums = isAllMeasured ? minimumsOf(sizes, adapter?.config, baseModel?.config) : [];
  const isUnlisted = isAllMeasured && headerless.every(({ listed }) => !listed.length);
  const problems = [
    tooSmallFiles(headerless, sizes, match && !isDoubtful(model) ? countsByShard(match) : undefined),
    isUnlisted ? unlistedProblem(sizes) : undefined,
    tooSmallTogether(measured, minimums),
    checkpoint.format === 'gguf' ? tinySplits(headerless) : cut,
  ];
  return problems.find((problem) => problem && !problem.unproven) ?? problems.find(Boolean);
}

/** All the shards against the config. Where some have no size, quantized ones still have a least size. */
export function listedProblem(sizes: Sizes): Problem | undefined {
  const { checkpoint, config, tensors, match, byShard, measured, isAllMeasured } = sizes;
  const quantization = tensors?.quantization;
  if (!match || !config || !(quantization || (byShard && isAllMeasured))) return undefined;
  const only = isAllMeasured ? undefined : new Set(namesOf(measured));
  const expected = sizeOfListed(match, checkpoint.format !== 'safetensors', quantization, only);
  return oddSize(measured, [expected], sumOf(measured, headerAllowance), config);
}
