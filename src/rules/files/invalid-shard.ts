import { groupBy, unique } from '../../base/collections.js';

import { count, list, shorten } from '../../base/words.js';
import { shardList } from '../../folder/weight-files.js';
import { defineRule } from '../rule.js';

const KNOWN_FORMATS = ['pt', 'tf', 'flax', 'mlx'];

export const invalidShard = defineRule({
  id: 'invalid-shard',
  severity: 'error',
  needs: ['files'],
  docs: {
    summary: 'A shard is not a valid safetensors file.',
    why: 'The reader refuses a file whose header does not account for every byte, with a message that seldom names the cause.',
    reports: [
      'A file cut short or with trailing bytes, and by how many; an HTML page or other text; a header of zeros.',
      'A header that fails any check of the reference reader: offsets, shapes against bytes, `__metadata__` values.',
      'As warnings: an unknown dtype, since new ones keep coming; a `format` that transformers 4.57 refuses.',
    ],
    allows: ['No `__metadata__`, which only transformers 4.40 and older need.', 'Whitespace around the header.'],
  },
  *check({ checkpoint, files, headers = [] }) {
    const damaged = [...files.shards, ...files.substitutes].filter(({ damage }) => damage);
    // The same fault in many shards is one cause, whatever the numbers in it.
    for (const [first, ...others] of groupBy(damaged, ({ cause }) => cause?.code).values()) {
      yield {
        subject: first.name,
        message: `${first.name} ${first.damage}${others.length ? `; likewise ${shardList(others)}` : ''}`,
        help: 'the reader refuses this file: copy or download it again, or export it anew',
        at: { shard: first.name },
      };
    }
    const [strange, ...more] = headers.filter(({ header }) => header.unknownDtypes.length);
    if (strange) {
      const dtypes = unique([strange, ...more].flatMap(({ header }) => header.unknownDtypes));
      yield {
        subject: 'dtype',
        severity: 'warning',
        message: `${shardList([strange, ...more])}: unknown dtype ${list(dtypes.map((dtype) => shorten(dtype, 40)))}, which safetensors 0.8 refuses`,
        help: 'check that your users have a safetensors release that knows it',
        at: { shard: strange.name },
      };
    }
    // Python takes an empty object for no metadata at all.
    const [refused, ...alike] = headers.filter(
      ({ header: { metadata = {} } }) => Object.keys(metadata).length && !KNOWN_FORMATS.includes(metadata.format ?? ''),
    );
    if (refused && checkpoint.loader === 'transformers') {
      const format = refused.header.metadata?.format;
      yield {
        subject: 'format',
        severity: 'warning',
        message: `__metadata__ has ${format ? `format "${shorten(format, 40)}"` : 'no format'} in ${count(alike.length + 1, 'shard')}; transformers 4.57 refuses that, and 5 loads it`,
        help: 'save with metadata={"format": "pt"}',
        at: { shard: refused.name },
      };
    }
  },
});
