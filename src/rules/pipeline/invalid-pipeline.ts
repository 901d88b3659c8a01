import { oncePerFolder } from '../../engine/check.js';
import { isConverted } from '../../expect/conversion.js';
import { embedderFact } from '../../facts/embedder.js';
import { lostIndexFact, pipelineFact } from '../../facts/pipeline.js';
import { legacyCheck } from '../legacy.js';
import { jsonOutcomes } from '../small-files.js';
import { embedderOutcomes } from './embedder.js';
import { indexOutcomes } from './index-entries.js';
import { partOutcomes, variantProblems } from './parts.js';
import { invalidPipeline } from './rules.js';
import { connectionOutcomes, promptLengthProblems } from './widths.js';

export const invalidPipelineCheck = legacyCheck({
  rule: invalidPipeline,
  needs: [],
  asks: { pipeline: pipelineFact, lostIndex: lostIndexFact, embedder: embedderFact, isConverted },
  appliesTo: oncePerFolder,
  *check({ checkpoint, pipeline, lostIndex, embedder, isConverted }) {
    if (embedder && isConverted) yield { unread: 'the embedder’s modules: its weights are for another runtime' };
    else if (embedder?.whyUnread) yield { unread: `the embedder’s modules: ${embedder.whyUnread}` };
    else if (embedder) yield* embedderOutcomes(embedder, checkpoint);
    if (lostIndex) {
      yield {
        subject: 'model_index.json',
        severity: lostIndex.isDeleted ? undefined : 'warning',
        message: `this is a part of a pipeline, but there is no ${lostIndex.path}, so the pipeline does not load as a whole`,
        help: 'restore model_index.json from the source model',
        lacks: ['../model_index.json'],
      };
    }
    if (pipeline) yield* jsonOutcomes(pipeline.file, checkpoint, 'the pipeline’s parts');
    if (!pipeline?.index) return;
    yield* indexOutcomes(pipeline);
    for (const [name, reason] of pipeline.unread) yield { unread: `the pipeline’s ${name}: ${reason}` };
    for (const part of pipeline.parts) yield* partOutcomes(part, pipeline, checkpoint);
    yield* variantProblems(pipeline);
    yield* connectionOutcomes(pipeline);
    yield* promptLengthProblems(pipeline);
  },
});
