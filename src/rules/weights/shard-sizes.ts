import { defineCheck, fails } from '../../engine/check.js';
import { allDifferences } from '../../expect/comparison.js';
import { baseRevision } from '../../facts/basic.js';
import { previousAdapterConfig } from '../../facts/previous-adapter.js';
import { hasWeights } from '../../facts/weight-files.js';
import { shrunkWeights } from '../history/shrunk-weights.js';
import { unknownSkips } from '../tensors/wording.js';
import { fileProblem, listedProblem } from './against-config.js';
import { indexRepair } from './repair/fix.js';
import { implausibleSize } from './rules.js';
import { sizesOf } from './sizes.js';
import { totalProblems } from './total-size.js';

/** One problem at most: each kind of evidence would report the same cut shard. */
export const shardSizesCheck = defineCheck({
  rule: implausibleSize,
  what: 'the sizes of the weights',
  impacts: [fails('any')],
  appliesTo: hasWeights,
  needs: { sizes: sizesOf, indexRepair },
  optional: { base: baseRevision, previousAdapter: previousAdapterConfig },
  *run({ checkpoint, sizes, base, previousAdapter, indexRepair }) {
    const { config, model, comparison, adapter, headerless, isAllMeasured } = sizes;
    if (checkpoint.form === 'single' && headerless.length) yield* unknownSkips({ model }, config);
    const ofFiles = fileProblem(sizes);
    const { ofShards } = totalProblems(sizes);
    const problem =
      ofFiles ??
      (ofShards && { ...ofShards, ...indexRepair() }) ??
      listedProblem(sizes) ??
      shrunkWeights({ ...sizes, base }, { before: previousAdapter, now: adapter?.config });
    if (!problem) return;
    // A missing or copied shard explains a wrong sum, and never the size of another file. A wrong config may.
    const hasConfigCause = comparison && allDifferences(comparison).some(({ cause }) => cause);
    yield (ofFiles || !isAllMeasured) && !hasConfigCause ? { ...problem, about: 'shape' } : problem;
  },
});
