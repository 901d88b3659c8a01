import { defineCheck, loadsWrong } from '../../engine/check.js';
import { files, index } from '../../facts/basic.js';
import { copiesAmong, forgottenShards, shardList } from '../../facts/weight-files.js';
import { agree, count } from '../../util/words.js';
import { REBUILD } from '../advice.js';
import { indexRepair } from './repair/fix.js';
import { indexMismatch } from './rules.js';

export const unlistedShardsCheck = defineCheck({
  rule: indexMismatch,
  what: 'shards that the index leaves out',
  impacts: [loadsWrong('own')],
  needs: { index, files, indexRepair },
  *run({ files, indexRepair }) {
    if (copiesAmong(files.shards).length) return;
    const common = { subject: 'forgotten', help: REBUILD };
    const shards = forgottenShards(files);
    const tensors = shards.flatMap(({ header }) => header?.names ?? []);
    if (shards[0]) {
      return yield {
        ...common,
        ...indexRepair(),
        message: `the index never names ${shardList(shards)}, so ${count(tensors.length, 'tensor')} there ${agree(tensors.length, 'is', 'are')} not loaded`,
        at: { shard: shards[0].name },
        tensors,
        explains: [{ about: 'size' }],
      };
    }
    // With no header to show what it holds, a shard of the same numbering may be a spare.
    const unread = files.unlisted.filter(({ header, cause }) => !header && !cause);
    if (unread[0]) {
      yield { unread: `no header was read of ${shardList(unread)}` };
      yield {
        ...common,
        ...indexRepair(),
        message: `the index never names ${shardList(unread)}, and lacks tensors that the model needs, so they are not loaded`,
        at: { shard: unread[0].name },
        isTentative: true,
        explains: [{ about: 'missing' }, { about: 'mtp' }, { about: 'size' }, { about: 'spare-file' }],
      };
    }
  },
});
