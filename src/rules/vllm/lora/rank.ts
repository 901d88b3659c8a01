import { defineCheck, valueAt } from '../../../engine/check.js';
import { adapterConfig } from '../../../facts/adapter.js';
import { asCount } from '../../../formats/json/json.js';
import { maxBy } from '../../../util/collections.js';
import { shorten } from '../../../util/words.js';
import { inEachRelease } from '../../each-release.js';
import { habitsOf, loraCheck, MERGE } from './facts.js';
import { isOtherMethod } from './settings.js';

const DEFAULT_LIMIT = 16;
/** The values that `--max-lora-rank` takes, above its default. */
const LIMITS = [32, 64, 128, 256, 320, 512];

/** vLLM goes by the config, so a pattern counts even if it matches no module. */
export const loraRank = defineCheck({
  ...loraCheck,
  what: 'the adapter’s rank against vLLM',
  needs: { config: adapterConfig },
  run: ({ config }) =>
    inEachRelease('vllm', habitsOf, function* () {
      const ranks = [
        { key: ['r'], rank: asCount(config.value.r) ?? 0 },
        ...config.rankPattern.map(([pattern, rank]) => ({ key: ['rank_pattern', pattern], rank: asCount(rank) ?? 0 })),
      ];
      const { key = [], rank = 0 } = maxBy(ranks, (one) => one.rank) ?? {};
      if (rank <= DEFAULT_LIMIT || isOtherMethod(config)) return;
      const limit = LIMITS.find((value) => value >= rank);
      const field = key[1] === undefined ? 'r' : `rank_pattern["${shorten(key[1], 60)}"]`;
      yield {
        subject: 'vllm rank',
        effect: limit ? 'some-uses' : 'fails',
        message: `${field} is ${rank}, above ${limit ? `the default limit of ${DEFAULT_LIMIT}` : `the highest limit, ${LIMITS.at(-1)}`}`,
        does: limit ? 'refuses the adapter without a flag' : 'refuses the adapter',
        help: limit ? `start vLLM with --max-lora-rank ${limit}` : MERGE,
        at: valueAt(config, ...key),
      };
    }),
});
