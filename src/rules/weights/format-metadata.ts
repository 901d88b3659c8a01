import { defineCheck, fails, hasNamedTensors } from '../../engine/check.js';
import { headers } from '../../facts/basic.js';
import { namesOf } from '../../util/collections.js';
import { count, shorten } from '../../util/words.js';
import { ADVISORY_BEFORE_5 } from '../older.js';
import { invalidShard } from './rules.js';

const KNOWN_FORMATS = ['pt', 'tf', 'flax', 'mlx'];

export const formatMetadataCheck = defineCheck({
  rule: invalidShard,
  what: 'the format in __metadata__',
  impacts: [fails('transformers', { ...ADVISORY_BEFORE_5, does: 'refuses to load the model' })],
  appliesTo: (checkpoint) => hasNamedTensors(checkpoint) && checkpoint.loader === 'transformers',
  needs: { headers },
  *run({ headers }) {
    // Python takes an empty object for no metadata at all.
    const [refused, ...alike] = headers.filter(
      ({ header: { metadata = {} } }) => Object.keys(metadata).length && !KNOWN_FORMATS.includes(metadata.format ?? ''),
    );
    if (!refused) return;
    const format = refused.header.metadata?.format;
    const edits = [refused, ...alike].map(
      ({ path }) => ({ op: 'set-metadata', file: path, name: 'format', value: 'pt' }) as const,
    );
    // Another program may go by the format that it wrote.
    const isUnset = [refused, ...alike].every(({ header }) => header.metadata?.format === undefined);
    yield {
      fix: { title: 'set the format in __metadata__ to "pt"', safety: isUnset ? 'safe' : 'unsafe', edits },
      subject: 'format',
      items: namesOf([refused, ...alike]),
      message: `__metadata__ has ${format ? `format "${shorten(format, 40)}"` : 'no format'} in ${count(alike.length + 1, 'shard')}`,
      help: 'save with metadata={"format": "pt"}',
      at: { shard: refused.name },
    };
  },
});
