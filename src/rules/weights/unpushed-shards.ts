import { defineCheck, fails } from '../../engine/check.js';
import { unpushedShards } from '../../facts/lfs-objects.js';
import { hasWeights } from '../../facts/weight-files.js';
import { PUSH_OBJECTS } from '../advice.js';
import { missingObjectText } from '../git/missing-lfs-object.js';
import { missingShard } from './rules.js';

export const unpushedShardsCheck = defineCheck({
  rule: missingShard,
  what: 'the LFS objects of the shards',
  impacts: [fails('any')],
  appliesTo: hasWeights,
  needs: { shards: unpushedShards },
  *run({ shards }) {
    if (!shards[0]) return;
    yield {
      subject: 'LFS objects',
      message: missingObjectText(shards),
      help: PUSH_OBJECTS,
      at: { shard: shards[0].name },
      tensors: shards.flatMap(({ listed }) => listed),
    };
  },
});
