import { breaksSomeUses, defineFolderCheck, unsafeFix, valueAt } from '../../engine/check.js';
import { isTransformer } from '../../facts/embedder.js';
import { asCount, asString, objectIn } from '../../formats/json/json.js';
import { setTo } from '../edits.js';
import { embedderCheck } from './embedder.js';

/** The model types with learned positions, and how many of them are reserved. */
const RESERVED_POSITIONS = new Map([
  ...['bert', 'distilbert', 'albert', 'electra'].map((type) => [type, 0] as const),
  ...['roberta', 'xlm-roberta', 'camembert', 'mpnet'].map((type) => [type, 2] as const),
]);

export const maxSeqLength = defineFolderCheck({
  ...embedderCheck,
  what: 'the length of the embedder’s input',
  impacts: [breaksSomeUses('sentence-transformers')],
  *run({ embedder }) {
    for (const module of [...embedder.modules, ...embedder.routed]) {
      const { path, config, settings } = module;
      if (!isTransformer(module) || !config || !settings || config.auto_map) continue;
      const reserved = RESERVED_POSITIONS.get(asString(config.model_type) ?? '');
      const positions = asCount(config.max_position_embeddings);
      const length = asCount(objectIn(settings)?.max_seq_length);
      const isLearned = (config.position_embedding_type ?? 'absolute') === 'absolute';
      if (reserved === undefined || !positions || !length || !isLearned || length <= positions - reserved) continue;
      yield {
        subject: path ? `${path} max_seq_length` : 'max_seq_length',
        message: `max_seq_length is ${length}, but the model has positions for ${positions - reserved} tokens, so a longer text fails`,
        help: `set it to ${positions - reserved}`,
        fix: setTo(unsafeFix, settings, ['max_seq_length'], positions - reserved),
        at: valueAt(settings, 'max_seq_length'),
      };
    }
  },
});
