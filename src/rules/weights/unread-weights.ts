import { defineCheck, fails } from '../../engine/check.js';
import { unreadWeights } from '../../facts/unread-weights.js';
import { agree, list } from '../../util/words.js';
import { invalidShard } from './rules.js';

export const unreadWeightsCheck = defineCheck({
  rule: invalidShard,
  what: 'other weights in the folder',
  impacts: [fails('any')],
  appliesTo: () => true,
  needs: { names: unreadWeights },
  *run({ names }) {
    if (names.length)
      yield { unread: `${list(names)} ${agree(names.length, 'is', 'are')} no part of a checkpoint that was read` };
  },
});
