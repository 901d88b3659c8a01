import { breaksSomeUses, defineCheck, fails, type Impact, loadsWrong } from '../../engine/check.js';
import { files, headers, index, tensors } from '../../facts/basic.js';
import { copiesAmong, shardList } from '../../facts/weight-files.js';
import type { Tensor } from '../../tensors/model.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { agree, count } from '../../util/words.js';
import { REBUILD } from '../advice.js';
import { indexRepair } from './repair/fix.js';
import { indexMismatch } from './rules.js';

const NO_CONVERSION = fails('llama.cpp', { does: 'cannot convert the model' });

/** transformers 5 goes by the shards and loads it. It is an error even so, since the index is plainly wrong. */
const UNLISTED: readonly Impact[] = [
  { loader: 'transformers', effect: 'policy' },
  loadsWrong('transformers', { before: '5.0', does: 'leaves that out' }),
  NO_CONVERSION,
];

const MISMATCHES = {
  unstored: {
    is: 'listed in the index but stored in no shard',
    impacts: [loadsWrong('own', { does: 'fills in random values' }), NO_CONVERSION],
    help: 'restore the shard that held them, or remove the entries if the model does not need them',
    about: 'missing',
  },
  unlisted: { is: 'stored in a shard but not listed in the index', help: REBUILD },
  misplaced: {
    is: 'in another shard than the index says: transformers copes, but disk offload and per-tensor readers fail',
    impacts: [breaksSomeUses('any')],
    help: REBUILD,
  },
  shadowed: {
    is: 'stored in two shards: loaders take the last shard by name, which is not the one that the index names',
    help: 'remove the stale copies from their shard',
  },
  repeated: {
    is: 'stored in two shards: transformers takes the listed copy, but TGI fails and mlx-lm may take the other',
    impacts: [breaksSomeUses('any')],
    help: 'remove the stale copies from their shard',
  },
} as const;

/** The shards that both lack what the index places in them and hold what it places elsewhere. */
function fromAnotherSave(mismatched: readonly Tensor[]): Set<string | undefined> {
  const lacking = new Set(mismatched.filter(({ storedIn }) => !storedIn).map(({ listedIn }) => listedIn));
  const misplaced = mismatched.flatMap(({ listedIn, storedIn, copies = [] }) =>
    listedIn && storedIn ? [storedIn, ...copies].filter((shard) => shard !== listedIn) : [],
  );
  return new Set(misplaced.filter((shard) => lacking.has(shard)));
}

export const tensorLocationsCheck = defineCheck({
  rule: indexMismatch,
  what: 'where the tensors are stored',
  impacts: [loadsWrong('own')],
  needs: { index, files, tensors, headers, indexRepair },
  *run({ checkpoint, index, files, tensors, indexRepair }) {
    if (!index.shards.size || copiesAmong(files.shards).length) return;
    const read = new Set(files.shards.filter(({ header }) => header).map(({ name }) => name));
    const allRead = read.size === files.shards.length;
    const unmapped = new Set(index.defects.unmapped);
    const mismatchOf = ({ name, listedIn, storedIn, copies }: Tensor): keyof typeof MISMATCHES | undefined => {
      if (listedIn === undefined) return read.has(storedIn ?? '') && !unmapped.has(name) ? 'unlisted' : undefined;
      // While a shard is unread, it may hold the tensor.
      if (storedIn === undefined) return allRead ? 'unstored' : undefined;
      if (storedIn !== listedIn && !read.has(storedIn)) return undefined;
      if (copies?.some((shard) => read.has(shard))) return storedIn === listedIn ? 'repeated' : 'shadowed';
      return storedIn !== listedIn && read.has(listedIn) ? 'misplaced' : undefined;
    };
    const mismatched: Tensor[] = [];
    if (read.size) for (const tensor of tensors.byName.values()) if (mismatchOf(tensor)) mismatched.push(tensor);
    const foreign = fromAnotherSave(mismatched);
    const isForeign = ({ listedIn, storedIn, copies = [] }: Tensor): boolean =>
      [listedIn, storedIn, ...copies].some((shard) => foreign.has(shard));
    const missing = mismatched
      .filter((tensor) => isForeign(tensor) && mismatchOf(tensor) === 'unstored')
      .map(({ name }) => name);
    if (missing.length) {
      const shards = files.shards.filter(({ name }) => foreign.has(name));
      yield {
        subject: 'another save',
        impacts: [loadsWrong('any')],
        about: 'missing',
        message: `${shardList(shards)} ${agree(shards.length, 'is', 'are')} from another save, with tensors that the index places in other shards; ${count(missing.length, 'tensor is', 'tensors are')} then in no shard, and left random`,
        help: 'take the index and every shard from the same save',
        at: { shard: shards[0]?.name ?? '' },
        tensors: missing,
        explains: [{ about: 'size' }],
        ...indexRepair(),
      };
    }
    for (const [kind, alike] of groupBy(
      mismatched.filter((tensor) => !missing.length || !isForeign(tensor)),
      mismatchOf,
    )) {
      const { is, ...rest } = MISMATCHES[kind ?? 'unstored'];
      const names = namesOf(alike);
      yield {
        ...rest,
        ...(kind === 'unlisted' && checkpoint.loader === 'transformers' && { impacts: UNLISTED }),
        subject: kind ?? 'unstored',
        message: `${names.length > 1 ? `${count(names.length, 'tensor')} are` : `${names[0]} is`} ${is}`,
        tensors: names,
        explains: [{ about: 'size' }],
        ...indexRepair(),
      };
    }
  },
});
