import { defineCheck, fails } from '../../engine/check.js';
import { hasWeights } from '../../facts/weight-files.js';
import { fileProblem } from './against-config.js';
import { indexRepair } from './repair/fix.js';
import { implausibleSize } from './rules.js';
import { sizesOf } from './sizes.js';
import { totalProblems } from './total-size.js';

export const indexTotalsCheck = defineCheck({
  rule: implausibleSize,
  what: 'total_size against the shards',
  impacts: [fails('any')],
  appliesTo: hasWeights,
  needs: { sizes: sizesOf, indexRepair },
  *run({ sizes, indexRepair }) {
    if (sizes.index?.totalSize && sizes.headerless.some(({ listed }) => listed.length) && !sizes.isAllMeasured)
      yield { unread: 'the size of some is unknown' };
    const { ofIndex } = totalProblems(sizes);
    // Empty tensors make both the shards and their total too small.
    if (ofIndex && !(ofIndex.subject === 'total_size' && fileProblem(sizes)))
      yield { ...ofIndex, ...(ofIndex.subject === 'total_size' && indexRepair()) };
  },
});
