import type { Outcome } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import {
  countsByShard,
  type ExpectedSize,
  sizeOfListed,
  sizeOfWhole,
  type Values,
  valuesByShard,
} from '../../expect/bytes.js';
import { type Comparison, comparisonOf } from '../../expect/compare.js';
import { allFaults } from '../../expect/comparison.js';
import { expectationOf } from '../../expect/expectation.js';
import type { Match } from '../../expect/match.js';
import { type Model, modelOf, type UnknownModel } from '../../expect/model-class.js';
import { type Adapter, adapterFact, baseModelFact } from '../../facts/adapter.js';
import type { Config, Facts, Shard, SomeFacts } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { previousAdapterConfig } from '../../facts/previous-adapter.js';
import { shardList, weightFiles } from '../../facts/weight-files.js';
import { declaredInConfig } from '../../tensors/quant/declaration.js';
import { namesOf, sumOf } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { byteSize, count, digits } from '../../util/words.js';
import { shrunkWeights } from '../history/shrunk-weights.js';
import { legacyCheck } from '../legacy.js';
import { unknownSkips } from '../tensors/wording.js';
import { implausibleSize } from './rules.js';
import { forValues, minimumsOf, tinySplits, tooSmallFiles, tooSmallTogether } from './too-small.js';
import {
  againstBounds,
  againstShards,
  headerAllowance,
  isAbout,
  type Known,
  measuredAmong,
  usualSizes,
} from './total-size.js';

/** The weights as far as their sizes go. A fault of one file takes that file out, and no other. */
interface Sizes extends SomeFacts {
  readonly files: Facts['files'];
  readonly model: Model | UnknownModel;
  readonly adapter?: Adapter;
  readonly baseModel?: SomeFacts;
  readonly measured: readonly Shard[];
  /** Those of them with no header to go by. */
  readonly unread: readonly Shard[];
  readonly isAllMeasured: boolean;
  /** The index's tensors in the catalogue, unless every header was read. */
  readonly match?: Match;
  /** The same by shard, where none is quantized. */
  readonly byShard?: ReadonlyMap<string, Values>;
}

/** More than a single file takes for each tensor's name, and for the masks of a tiny model. */
const ENTRY_BYTES = 1000;
const SPARE_BYTES = 1e6;

const isDoubtful = (model: Sizes['model']): boolean => 'trust' in model && model.trust === 'doubtful';

/** A shard with fewer bytes than its tensors need, at the width that `total_size` or the other shards vouch for. */
function cutShard({ index, unread, byShard, model }: Sizes): Problem | undefined {
  if (!index || !byShard) return undefined;
  const sized = unread.flatMap((shard) => {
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
    severity: isStale || isDoubtful(model) || !first.shard.name.endsWith('.safetensors') ? 'warning' : 'error',
    message: `${shardList(short.map(({ shard }) => shard))}: ${count(
      sumOf(short, ({ size }) => size),
      'byte',
    )}, where config.json gives the tensors at least ${digits(needed)}; a shard is cut short, tensors are hollow, or the config is another model's`,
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
function fileProblem(sizes: Sizes): Problem | undefined {
  const { checkpoint, measured, unread, isAllMeasured, match, model, adapter, baseModel } = sizes;
  const cut = cutShard(sizes);
  if (cut?.severity === 'error') return cut;
  // A real file with no header to show holds a kind of tensor that is not read, and so of unknown size.
  if (!unread.some(({ standIn }) => standIn)) return cut;
  const minimums = isAllMeasured ? minimumsOf(sizes, adapter?.config, baseModel?.config) : [];
  const isUnlisted = isAllMeasured && unread.every(({ listed }) => !listed.length);
  const problems = [
    tooSmallFiles(unread, sizes, match && !isDoubtful(model) ? countsByShard(match) : undefined),
    isUnlisted ? unlistedProblem(sizes) : undefined,
    tooSmallTogether(measured, minimums),
    checkpoint.format === 'gguf' ? tinySplits(unread) : cut,
  ];
  return problems.find((problem) => problem?.severity === 'error') ?? problems.find(Boolean);
}

/** All the shards against the config. Where some have no size, quantized ones still have a least size. */
function listedProblem(sizes: Sizes): Problem | undefined {
  const { checkpoint, config, tensors, match, byShard, measured, isAllMeasured } = sizes;
  const quantization = tensors?.quantization;
  if (!match || !config || !(quantization || (byShard && isAllMeasured))) return undefined;
  const only = isAllMeasured ? undefined : new Set(namesOf(measured));
  const expected = sizeOfListed(match, checkpoint.format !== 'safetensors', quantization, only);
  return oddSize(measured, [expected], sumOf(measured, headerAllowance), config);
}

const atMetadata = ({ checkpoint }: SomeFacts, name: string): Pick<Problem, 'subject' | 'at'> => ({
  subject: name,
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
  };
}

/** What the index states. `ofShards` may be a cut shard; `ofIndex` is wrong whatever the shards are. */
function totalProblems(sizes: Sizes): { ofShards?: Problem; ofIndex?: Problem } {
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

function sizesOf(facts: Omit<Sizes, 'measured' | 'unread' | 'isAllMeasured'>, comparison?: Comparison): Sizes {
  const { checkpoint, files, tensors } = facts;
  const shards = weightFiles(files);
  const measured = measuredAmong(shards);
  const isListed = shards.some(({ header, listed }) => !header && listed.length);
  const match = isListed ? comparison?.catalogueDiff?.match : undefined;
  const isPlain = !tensors?.quantization && !tensors?.series.some(({ forms }) => forms.length);
  return {
    ...facts,
    measured,
    unread: measured.filter(({ header }) => !header),
    isAllMeasured: measured.length === shards.length,
    match,
    byShard: match && isPlain ? valuesByShard(match, checkpoint.format !== 'safetensors') : undefined,
  };
}

function* skipsOf({ checkpoint, config, index, model, unread, isAllMeasured }: Sizes): Iterable<Outcome> {
  if (checkpoint.form === 'single' && unread.length && config) yield* unknownSkips({ model }, config);
  if (index?.totalSize && unread.some(({ listed }) => listed.length) && !isAllMeasured)
    yield { unread: 'total_size against the shards: the size of some is unknown' };
}

/** GGUF has names of its own, which the catalogue does not know. */
const namedComparison: Fact<Comparison | undefined> = ({ facts, ask }) =>
  facts.checkpoint.format === 'gguf' ? undefined : ask(comparisonOf);

export const implausibleSizeCheck = legacyCheck({
  rule: implausibleSize,
  needs: ['files'],
  asks: {
    comparison: namedComparison,
    model: modelOf,
    adapter: adapterFact,
    baseModel: baseModelFact,
    previousAdapter: previousAdapterConfig,
  },
  appliesTo: ({ format }) => format !== 'none',
  *check(facts) {
    const { comparison, adapter, previousAdapter } = facts;
    const sizes = sizesOf(facts, comparison);
    yield* skipsOf(sizes);
    const { ofShards, ofIndex } = totalProblems(sizes);
    const ofFiles = fileProblem(sizes);
    const problem =
      ofFiles ??
      ofShards ??
      listedProblem(sizes) ??
      shrunkWeights(facts, { before: previousAdapter, now: adapter?.config });
    if (problem) {
      // A missing or copied shard explains a wrong sum, and never the size of another file. A wrong config may.
      const isOwnFault = problem === ofFiles || !sizes.isAllMeasured;
      const hasConfigCause = comparison && allFaults(comparison).some(({ cause }) => cause);
      yield isOwnFault && !hasConfigCause ? { ...problem, about: 'shape' } : problem;
    }
    // Hollow tensors make both the shards and their total too small.
    if (ofIndex && !(ofFiles && ofIndex.subject === 'total_size')) yield ofIndex;
  },
});
