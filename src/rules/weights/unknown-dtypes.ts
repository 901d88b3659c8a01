import { newestName } from '../../data/releases.js';
import { defineCheck, fails } from '../../engine/check.js';
import { headers } from '../../facts/basic.js';
import { hasWeights, shardList } from '../../facts/weight-files.js';
import { unique } from '../../util/collections.js';
import { list, shorten } from '../../util/words.js';
import { invalidShard } from './rules.js';

export const unknownDtypesCheck = defineCheck({
  rule: invalidShard,
  what: 'the dtypes',
  impacts: [fails('any')],
  appliesTo: hasWeights,
  needs: { headers },
  *run({ headers }) {
    const strange = headers.filter(({ header }) => header.unknownDtypes.length);
    const [first] = strange;
    if (!first) return;
    const unknown = unique(strange.flatMap(({ header }) => header.unknownDtypes));
    const dtypes = list(unknown.map((dtype) => shorten(dtype, 40)));
    const [what, reader, release] = first.header.keys
      ? ['ggml', newestName('llama.cpp'), 'a release or a fork']
      : ['dtype', 'safetensors', 'a safetensors release'];
    yield {
      subject: 'dtype',
      items: unknown,
      unproven: true,
      message: `${shardList(strange)}: unknown ${what} ${dtypes}, which ${reader} refuses`,
      help: `check that your users have ${release} that knows it`,
      at: { shard: first.name },
    };
  },
});
