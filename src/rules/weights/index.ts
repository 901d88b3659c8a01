import { implausibleSizeCheck } from './implausible-size.js';
import { indexMismatchCheck } from './index-mismatch.js';
import { invalidIndexCheck } from './invalid-index.js';
import { invalidShardCheck } from './invalid-shard.js';
import { leftoverWeightsCheck } from './leftover-weights.js';
import { missingIndexCheck } from './missing-index.js';
import { missingShardCheck } from './missing-shard.js';

export const checks = [
  invalidIndexCheck,
  missingIndexCheck,
  missingShardCheck,
  invalidShardCheck,
  leftoverWeightsCheck,
  indexMismatchCheck,
  implausibleSizeCheck,
];
