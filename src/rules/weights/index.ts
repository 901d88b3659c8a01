import { copiedShardsCheck } from './copied-shards.js';
import { damagedShardsCheck } from './damaged-shards.js';
import { foreignNameCheck } from './foreign-name.js';
import { formatMetadataCheck } from './format-metadata.js';
import { indexContentCheck } from './index-content.js';
import { indexFileCheck } from './index-file.js';
import { indexTotalsCheck } from './index-totals.js';
import { interruptedFixCheck } from './interrupted-fix.js';
import { leftoverWeightsCheck } from './leftover-weights.js';
import { missingIndexCheck } from './missing-index.js';
import { missingShardsCheck } from './missing-shards.js';
import { noWeightsCheck } from './no-weights.js';
import { shardSizesCheck } from './shard-sizes.js';
import { tensorLocationsCheck } from './tensor-locations.js';
import { unknownDtypesCheck } from './unknown-dtypes.js';
import { unlistedShardsCheck } from './unlisted-shards.js';
import { unpushedShardsCheck } from './unpushed-shards.js';
import { unreadWeightsCheck } from './unread-weights.js';

export const checks = [
  interruptedFixCheck,
  indexFileCheck,
  indexContentCheck,
  missingIndexCheck,
  noWeightsCheck,
  foreignNameCheck,
  unpushedShardsCheck,
  missingShardsCheck,
  damagedShardsCheck,
  unreadWeightsCheck,
  unknownDtypesCheck,
  formatMetadataCheck,
  leftoverWeightsCheck,
  copiedShardsCheck,
  unlistedShardsCheck,
  tensorLocationsCheck,
  shardSizesCheck,
  indexTotalsCheck,
];
