import { defineCheck, loadsWrong } from '../../engine/check.js';
import { files, index } from '../../facts/basic.js';
import { copiesAmong, shardList } from '../../facts/weight-files.js';
import { namesOf } from '../../util/collections.js';
import { list } from '../../util/words.js';
import { indexRepair } from './repair/fix.js';
import { indexMismatch } from './rules.js';

export const copiedShardsCheck = defineCheck({
  rule: indexMismatch,
  what: 'copies among the shards',
  impacts: [loadsWrong('any')],
  needs: { index, files, indexRepair },
  *run({ index, files, indexRepair }) {
    const copies = index.shards.size ? copiesAmong(files.shards) : [];
    const [first] = copies;
    if (!first) return;
    yield {
      subject: 'copies',
      items: namesOf(copies.flat()),
      message: `${list(copies.map(shardList))} have the same ${first[0].header ? 'header' : 'object id'}, so one is a copy of another and its own tensors are missing`,
      help: 'upload the right file in place of the copy',
      refusal: indexRepair().refusal,
      explains: [{ about: 'size' }],
      at: { shard: first[1]?.name ?? first[0].name },
    };
  },
});
