import type { Problem } from '../../engine/problem.js';
import type { Files, Shard } from '../../facts/checkpoint.js';
import { copiesAmong, forgottenShards, shardList } from '../../facts/weight-files.js';
import type { Tensor } from '../../tensors/model.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { agree, count, list } from '../../util/words.js';
import { REBUILD } from '../advice.js';
import { legacyCheck } from '../legacy.js';
import { indexMismatch } from './rules.js';

const FAULTS = {
  unstored: {
    is: 'listed in the index but stored in no shard',
    effect: 'transformers 5 fills in random values, 4.57 does so silently, and conversion to GGUF fails',
    help: 'restore the shard that held them, or remove the entries if the model does not need them',
    about: 'missing',
  },
  unlisted: {
    is: 'stored in a shard but not listed in the index',
    effect: 'transformers 4.57 leaves that out, and conversion to GGUF fails',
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
    explains: [{ about: 'size' }],
    at: { shard: first[1]?.name ?? first[0].name },
  };
}

function* forgotten(files: Files): Iterable<Problem> {
  const common = { subject: 'forgotten', help: REBUILD, fixable: true };
  const shards = forgottenShards(files);
  const tensors = shards.flatMap(({ header }) => header?.names ?? []);
  if (shards[0]) {
    return yield {
      ...common,
      message: `the index never names ${shardList(shards)}, so ${count(tensors.length, 'tensor')} there ${agree(tensors.length, 'is', 'are')} not loaded`,
      at: { shard: shards[0].name },
      tensors,
      explains: [{ about: 'size' }],
    };
  }
  // With no header to show what it holds, a shard of the same numbering may be a spare.
  const unread = files.unlisted.filter(({ header, cause }) => !header && !cause);
  if (unread[0]) {
    yield {
      ...common,
      message: `the index never names ${shardList(unread)}, and lacks tensors that the model needs, so they are not loaded`,
      at: { shard: unread[0].name },
      isTentative: true,
      explains: [{ about: 'missing' }, { about: 'size' }, { about: 'spare-file' }],
    };
  }
}

/** The shards that both lack what the index places in them and hold what it places elsewhere. */
function fromAnotherSave(faulty: readonly Tensor[]): Set<string | undefined> {
  const lacking = new Set(faulty.filter(({ storedIn }) => !storedIn).map(({ listedIn }) => listedIn));
  const intruders = faulty.flatMap(({ listedIn, storedIn, copies = [] }) =>
    listedIn && storedIn ? [storedIn, ...copies].filter((shard) => shard !== listedIn) : [],
  );
  return new Set(intruders.filter((shard) => lacking.has(shard)));
}

export const indexMismatchCheck = legacyCheck({
  rule: indexMismatch,
  needs: ['index', 'files', 'tensors'],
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
    const foreign = fromAnotherSave(faulty);
    const isForeign = ({ listedIn, storedIn, copies = [] }: Tensor): boolean =>
      [listedIn, storedIn, ...copies].some((shard) => foreign.has(shard));
    const lost = faulty.filter((tensor) => isForeign(tensor) && faultOf(tensor) === 'unstored').map(({ name }) => name);
    if (lost.length) {
      const shards = files.shards.filter(({ name }) => foreign.has(name));
      yield {
        subject: 'unstored',
        about: 'missing',
        message: `${shardList(shards)} ${agree(shards.length, 'is', 'are')} from another save, with tensors that the index places in other shards; ${count(lost.length, 'tensor is', 'tensors are')} then in no shard, and left random`,
        help: 'take the index and every shard from the same save',
        at: { shard: shards[0]?.name ?? '' },
        tensors: lost,
        explains: [{ about: 'size' }],
      };
    }
    for (const [fault, alike] of groupBy(
      faulty.filter((tensor) => !lost.length || !isForeign(tensor)),
      faultOf,
    )) {
      const { is, effect, ...rest } = FAULTS[fault ?? 'unstored'];
      const names = namesOf(alike);
      yield {
        ...rest,
        subject: fault,
        message: `${names.length > 1 ? `${count(names.length, 'tensor')} are` : `${names[0]} is`} ${is}: ${effect}`,
        tensors: names,
        explains: [{ about: 'size' }],
      };
    }
  },
});
