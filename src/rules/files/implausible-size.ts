import { sumOf } from '../../base/collections.js';
import { nameOf } from '../../base/paths.js';
import { byteSize, count, digits } from '../../base/words.js';
import { type ExpectedSize, sizeOfListed, sizeOfWhole, type Values, valuesByShard } from '../../expect/bytes.js';
import { comparisonOf } from '../../expect/compare.js';
import { expectationOf } from '../../expect/expectation.js';
import { type Model, modelOf } from '../../expect/model-class.js';
import type { Config, Shard } from '../../folder/facts.js';
import { copiesAmong, isAbsent, shardList } from '../../folder/weight-files.js';
import { declaredInConfig } from '../../quant/declaration.js';
import { defineRule, type Problem } from '../rule.js';
import { unknownSkips } from '../tensors/wording.js';
import { againstBounds, againstShards, headerAllowance, isAbout, type Known, usualSizes } from './total-size.js';

/** More than a single file takes for each tensor's name, and for the masks of a tiny model. */
const ENTRY_BYTES = 1000;
const SPARE_BYTES = 1e6;

/** A shard with fewer bytes than its tensors need, at the width that `total_size` or the other shards vouch for. */
function cutShard({ index, files }: Known, byShard: ReadonlyMap<string, Values>): Problem | undefined {
  const sized = files.shards.flatMap((shard) => {
    const values = byShard.get(shard.name);
    return values && shard.size && !shard.header && !shard.damage ? [{ shard, values, size: shard.size }] : [];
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
    severity: isStale || !first.shard.name.endsWith('.safetensors') ? 'warning' : 'error',
    message: `${shardList(short.map(({ shard }) => shard))}: ${count(
      sumOf(short, ({ size }) => size),
      'byte',
    )}, where config.json gives the tensors at least ${digits(needed)}; a shard is cut short, tensors are hollow, or the config is another model's`,
    help: 'upload or export again; lint the real files to learn which tensors differ',
    at: { shard: first.shard.name },
  };
}

/** The config's dtype is often not the stored one, so any usual dtype will do. */
function* oddSize(
  shards: readonly Shard[],
  expected: readonly ExpectedSize[],
  allowance: number,
  config: Config,
): Iterable<Problem> {
  const size = sumOf(shards, (shard) => shard.size ?? 0);
  const windows = expected.flatMap((each) => each.windows);
  const [{ values = 0 } = {}] = expected;
  if (!values || windows.some(([least, most]) => size >= least && size <= most + allowance)) return;
  const [least] = windows.length === expected.length ? (windows[0] ?? []) : [];
  const needs = least
    ? `at least ${byteSize(least)} when quantised so`
    : `${byteSize(2 * values)} in 16 bits and ${byteSize(4 * values)} in 32`;
  yield {
    subject: 'config',
    message: `${shardList(shards)}: ${byteSize(size)}, where config.json gives ${count(values, 'value')}, which take ${needs}; a file is cut short, or the config is another model's`,
    help: `upload or export again, or correct ${nameOf(config.path)}; lint the real files to learn which tensors differ`,
    at: { shard: shards[0]?.name ?? '' },
  };
}

/** A single file behind a pointer shows nothing but its size. */
function* singleFileProblems(file: Shard, { classes, fields }: Model, config: Config): Iterable<Problem> {
  const expectations = classes.map((className) => expectationOf(className, fields));
  const expected = expectations.map((expectation) => sizeOfWhole(expectation, declaredInConfig(config)));
  yield* oddSize([file], expected, SPARE_BYTES + ENTRY_BYTES * (expectations[0]?.slots.size ?? 0), config);
}

export const implausibleSize = defineRule({
  id: 'implausible-size',
  severity: 'warning',
  needs: ['files'],
  asks: { comparison: comparisonOf, model: modelOf },
  stage: 'shapes',
  about: 'size',
  docs: {
    summary: 'The sizes in the index, of the shards and in the config do not add up.',
    why: 'No loader reads `total_size`, but behind LFS pointers sizes are the only sign of a shard that was cut short.',
    reports: [
      '`total_size` against the headers; else against file or pointer sizes, with no tolerance for a shortfall; else against plain bounds.',
      'As an error: a safetensors shard that is smaller than the catalogue makes its tensors.',
      'Behind pointers, weights whose size fits the config in no usual dtype, or is too small for its quantisation. That is all that a single file shows.',
      'A `total_parameters` that cannot go with `total_size`.',
    ],
    allows: [
      'A total in tensor bytes or in file bytes; 0 or none, which mean unknown.',
      '`.bin` shards that are larger than the total.',
      'Another dtype than the config states; wider embeddings or towers; in a single file, copies of tied weights and spare heads.',
    ],
  },
  *check(facts) {
    const { index, files, checkpoint, config, configFiles, tensors, comparison, model } = facts;
    const { shards } = files;
    const hasNoTrueSize = (shard: Shard): boolean =>
      isAbsent(shard)
        ? checkpoint.require !== 'index'
        : Boolean(shard.damage || shard.fault || shard.size === 0 || shard.state === 'refused');
    if (files.substitutes.length || shards.some(hasNoTrueSize) || copiesAmong(shards).length) return;
    const [file] = shards;
    if (checkpoint.form === 'single' && file?.size && !file.header && config) {
      // A quantiser's own config file does not say enough.
      if ('entry' in model && configFiles?.length === 1) yield* singleFileProblems(file, model, config);
      yield* unknownSkips({ model }, config);
    }
    if (!index?.shards.size) return;
    const known = { ...facts, index };
    const { totalSize: stated, metadata } = index;
    const isMeasured = shards.every(({ size }) => size !== undefined);
    const match = shards.every(({ header }) => header) ? undefined : comparison?.verdict?.match;
    const isPickle = checkpoint.format !== 'safetensors';
    const isPacked = tensors?.series.some(({ forms }) => forms.length);
    const byShard = match && !isPacked && !tensors?.quantization ? valuesByShard(match, isPickle) : undefined;
    const cut = byShard && cutShard(known, byShard);
    if (cut) return yield 'trust' in model && model.trust === 'doubtful' ? { ...cut, severity: 'warning' } : cut;
    const at = (name: string) => ({ file: checkpoint.path, key: ['metadata', name], on: 'value' as const });
    const problem =
      stated !== undefined &&
      (againstBounds(known, stated, isMeasured ? undefined : byShard) ?? (isMeasured && againstShards(known, stated)));
    if (problem) return yield { ...problem, subject: 'total_size', at: at('total_size') };
    if (match && config && isMeasured && (byShard || tensors?.quantization)) {
      yield* oddSize(
        shards,
        [sizeOfListed(match, isPickle, tensors?.quantization)],
        sumOf(shards, headerAllowance),
        config,
      );
    }
    if (stated === undefined) return;
    const parameters = metadata?.total_parameters;
    // From 1 bit to 8 bytes a parameter, with room for buffers.
    if (typeof parameters === 'number' && parameters > 0 && (stated > parameters * 9 || stated < parameters / 8)) {
      yield {
        subject: 'total_parameters',
        message: `total_parameters is ${digits(parameters)}, which cannot be the count for ${byteSize(stated)} of weights; tools that show a model's size read it`,
        help: 'correct total_parameters, or remove it',
        at: at('total_parameters'),
      };
    }
  },
});
