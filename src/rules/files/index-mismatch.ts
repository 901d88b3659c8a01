import { groupBy } from '../../base/collections.js';

import { agree, count, list } from '../../base/words.js';
import type { Files, Shard } from '../../folder/facts.js';
import { copiesAmong, forgottenShards, shardList } from '../../folder/weight-files.js';
import type { Tensor } from '../../tensors/model.js';
import { REBUILD } from '../advice.js';
import { defineRule, type Problem } from '../rule.js';

const FAULTS = {
  unstored: {
    is: 'listed in the index but stored in no shard',
    effect: 'transformers 5 fills in random values, 4.57 does so silently, and llama.cpp fails',
    help: 'restore the shard that held them, or remove the entries if the model does not need them',
  },
  unlisted: {
    is: 'stored in a shard but not listed in the index',
    effect: 'transformers 4.57 leaves that out, and llama.cpp fails',
    help: REBUILD,
    fixable: true,
  },
  misplaced: {
    is: 'in another shard than the index says',
    effect: 'transformers copes, but disk offload and per-tensor readers fail',
    help: REBUILD,
    fixable: true,
    severity: 'warning',
  },
  shadowed: {
    is: 'stored in two shards',
    effect: 'loaders take the last shard by name, which is not the one that the index names',
    help: 'remove the stale copies from their shard',
  },
  repeated: {
    is: 'stored in two shards',
    effect: 'transformers takes the listed copy, but TGI fails and mlx-lm may take the other',
    help: 'remove the stale copies from their shard',
    severity: 'warning',
  },
} as const;

function* copiedShards(shards: readonly Shard[]): Iterable<Problem> {
  const copies = copiesAmong(shards);
  const [first] = copies;
  if (!first) return;
  yield {
    subject: 'copies',
    message: `${list(copies.map(shardList))} have the same ${first[0].header ? 'header' : 'object id'}, so one is a copy of another and its own tensors are lost`,
    help: 'upload the right file in place of the copy',
    at: { shard: first[1]?.name ?? first[0].name },
  };
}

function* forgotten(files: Files): Iterable<Problem> {
  const shards = forgottenShards(files);
  const [first] = shards;
  if (!first) return;
  const tensors = shards.flatMap(({ header }) => header?.names ?? []);
  yield {
    subject: 'forgotten',
    message: `the index never names ${shardList(shards)}, so ${count(tensors.length, 'tensor')} there ${agree(tensors.length, 'is', 'are')} not loaded`,
    help: REBUILD,
    at: { shard: first.name },
    tensors,
    fixable: true,
  };
}

export const indexMismatch = defineRule({
  id: 'index-mismatch',
  severity: 'error',
  needs: ['index', 'files', 'tensors'],
  docs: {
    summary: 'The index and the shards disagree about where the tensors are.',
    why: 'transformers 4 trusts the index and 5 trusts the shards, so one of them loads random or stale weights, often in silence.',
    reports: [
      'A tensor that is listed but not stored, or stored but not listed; a whole shard that the index forgot.',
      'A tensor in two shards, when the copy that wins is not the listed one.',
      'From pointers alone: two shards with the same object id.',
      'As warnings: a tensor in the wrong shard, or a spare copy that loses.',
    ],
  },
  *check({ index, files, tensors }) {
    if (!index.shards.size) return;
    const [copied] = copiedShards(files.shards);
    if (copied) return yield copied;
    yield* forgotten(files);
    const read = new Set(files.shards.filter(({ header }) => header).map(({ name }) => name));
    const allRead = read.size === files.shards.length;
    const unmapped = new Set(index.defects.unmapped);
    const faultOf = ({ name, listedIn, storedIn, copies }: Tensor): keyof typeof FAULTS | undefined => {
      if (listedIn === undefined) return read.has(storedIn ?? '') && !unmapped.has(name) ? 'unlisted' : undefined;
      // While a shard is unread, it may hold the tensor.
      if (storedIn === undefined) return allRead ? 'unstored' : undefined;
      if (storedIn !== listedIn && !read.has(storedIn)) return undefined;
      if (copies?.some((shard) => read.has(shard))) return storedIn === listedIn ? 'repeated' : 'shadowed';
      return storedIn !== listedIn && read.has(listedIn) ? 'misplaced' : undefined;
    };
    const faulty: Tensor[] = [];
    if (read.size) for (const tensor of tensors.byName.values()) if (faultOf(tensor)) faulty.push(tensor);
    for (const [fault, own] of groupBy(faulty, faultOf)) {
      const { is, effect, ...rest } = FAULTS[fault ?? 'unstored'];
      const names = own.map(({ name }) => name);
      yield {
        ...rest,
        subject: fault,
        message: `${names.length > 1 ? `${count(names.length, 'tensor')} are` : `${names[0]} is`} ${is}: ${effect}`,
        tensors: names,
      };
    }
  },
});
