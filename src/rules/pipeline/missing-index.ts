import { breaksSomeUses, defineFolderCheck, fails } from '../../engine/check.js';
import { missingIndexFact } from '../../facts/pipeline.js';
import { invalidPipeline } from './rules.js';

export const missingIndex = defineFolderCheck({
  rule: invalidPipeline,
  what: 'the pipeline’s index',
  impacts: [breaksSomeUses('own')],
  needs: { index: missingIndexFact },
  *run({ index }) {
    yield {
      subject: 'model_index.json',
      // The part alone still loads, and may be all that was meant to be published.
      impacts: index.isDeleted ? [fails('own')] : undefined,
      message: `this is a part of a pipeline, but there is no ${index.path}, so the pipeline does not load as a whole`,
      help: 'restore model_index.json from the source model',
      lacks: ['../model_index.json'],
    };
  },
});
