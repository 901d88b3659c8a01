import { breaksSomeUses, defineCheck, fails, loadsWrong, type Problem } from '../../engine/check.js';
import { index } from '../../facts/basic.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { NAME_LIMIT } from '../../formats/limits.js';
import { type ShardIndex, unsafeShardName } from '../../formats/shard-index.js';
import { groupBy, maxBy, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, list, shorten } from '../../util/words.js';
import { REBUILD } from '../advice.js';
import { indexRepair } from './repair/fix.js';
import { invalidIndex } from './rules.js';

const TOOLS_ONLY = [breaksSomeUses('any')];

function* shapeProblems(index: ShardIndex, { path: file, loader }: Checkpoint): Iterable<Problem> {
  const isStrict = loader === 'transformers' || loader === 'diffusers';
  const rebuild = { help: REBUILD };
  const { shape, unmapped, overlong } = index.defects;
  const noMap = shape.find(({ path }) => path[0] !== 'metadata');
  if (noMap) {
    const message = 'the index has no weight_map object, so nothing can be loaded';
    yield { ...rebuild, subject: 'weight_map', message, at: { file, key: noMap.path } };
    return;
  }
  if (!index.shards.size && !unmapped.length && !overlong.length) {
    const message = 'weight_map is empty, so no weight is loaded';
    yield { ...rebuild, subject: 'weight_map', message, at: { file, key: index.mapKey } };
  }
  if (isStrict && !index.mapKey.length) {
    const message = `the index is a flat map with no weight_map, which ${loader} cannot read`;
    yield { ...rebuild, subject: 'flat map', message };
  } else if (isStrict && !index.metadata) {
    const message = `the index has no metadata object, and ${loader} fails without one`;
    yield { ...rebuild, subject: 'metadata', message, help: 'add "metadata": {}', at: { file, key: ['metadata'] } };
  }
  const size = shape.find(({ path }) => path[1] === 'total_size');
  if (size) {
    const message = 'total_size is not a number of bytes; loaders ignore it, but other tools read it';
    yield {
      ...rebuild,
      subject: 'total_size',
      impacts: TOOLS_ONLY,
      message,
      at: { file, key: size.path, on: 'value' },
    };
  }
}

function* entryProblems({ defects, mapKey }: ShardIndex, { path: file }: Checkpoint): Iterable<Problem> {
  const { unmapped, overlong, duplicates } = defects;
  if (unmapped[0] !== undefined) {
    yield {
      subject: 'unmapped',
      items: unmapped,
      message: `${nameList(unmapped)} ${agree(unmapped.length, 'is', 'are')} not mapped to a file name, so loading fails`,
      help: REBUILD,
      at: { file, key: [...mapKey, unmapped[0]], on: 'value' },
      tensors: unmapped,
    };
  }
  if (overlong[0] !== undefined) {
    yield {
      subject: 'overlong',
      message: `${count(overlong.length, 'entry has', 'entries have')} a name past ${NAME_LIMIT}`,
      help: 'restore the file; no library writes such names',
      at: { file, key: [...mapKey, overlong[0]] },
    };
  }
  if (duplicates[0]) {
    const keys = unique(duplicates.map(({ key }) => key));
    yield {
      subject: 'duplicates',
      items: keys,
      impacts: [loadsWrong('own')],
      unproven: true,
      message: `duplicate ${agree(keys.length, 'key', 'keys')} ${nameList(keys)}: the last one silently wins`,
      help: 'keep one entry for each; duplicates are often left by a merge',
      at: { file, offset: duplicates[0].offset, length: duplicates[0].length },
      tensors: keys,
    };
  }
}

function* pathProblems({ shards }: ShardIndex, { loader }: Checkpoint): Iterable<Problem> {
  const names = [...shards.keys()].sort();
  const nested = (name: string): string | undefined =>
    loader === 'diffusers' && name.includes('/') ? 'is in a subfolder, which diffusers refuses' : undefined;
  for (const [reason, shardNames] of groupBy(names, (name) => unsafeShardName(name) ?? nested(name))) {
    if (!reason) continue;
    yield {
      subject: `path ${/absolute|backslash|NUL|subfolder/.exec(reason)?.[0] ?? 'outside'}`,
      items: shardNames,
      message: `shard path ${shorten(shardNames[0], 120)} ${reason}${shardNames.length > 1 ? ` (and ${shardNames.length - 1} more)` : ''}`,
      help: 'put the shards beside the index and name them by file name alone',
      at: { shard: shardNames[0] },
      tensors: shardNames.flatMap((name) => shards.get(name) ?? []),
    };
  }
  const byExtension = [...groupBy(names, (name) => /\.(safetensors|bin)$/.exec(name)?.[1])].filter(
    ([extension]) => extension,
  );
  const odd = byExtension.length > 1 ? maxBy(byExtension, ([, alike]) => -alike.length)?.[1] : undefined;
  if (odd) {
    yield {
      subject: 'extensions',
      items: odd,
      impacts: TOOLS_ONLY,
      message: `the index mixes .safetensors and .bin shards (${list(odd)}), which huggingface_hub refuses`,
      help: 'convert the odd shard, or correct its entries',
      at: { shard: odd[0] },
    };
  }
}

export const indexContentCheck = defineCheck({
  rule: invalidIndex,
  what: 'the index',
  impacts: [fails('own')],
  needs: { index, indexRepair },
  *run({ checkpoint, index, indexRepair }) {
    for (const problemsOf of [shapeProblems, entryProblems, pathProblems])
      for (const problem of problemsOf(index, checkpoint)) yield { ...problem, ...indexRepair() };
  },
});
