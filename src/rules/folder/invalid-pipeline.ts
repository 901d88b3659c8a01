import { embedderFact } from '../../folder/embedder.js';
import { lostIndexFact, pipelineFact } from '../../folder/pipeline.js';
import { defineRule, oncePerFolder } from '../rule.js';
import { embedderOutcomes } from './pipeline/embedder.js';
import { partOutcomes, slotOutcomes, variantProblems } from './pipeline/parts.js';
import { promptLengthProblems, seamOutcomes } from './pipeline/widths.js';
import { jsonOutcomes } from './small-files.js';

export const invalidPipeline = defineRule({
  id: 'invalid-pipeline',
  severity: 'error',
  needs: [],
  asks: { pipeline: pipelineFact, lostIndex: lostIndexFact, embedder: embedderFact },
  appliesTo: oncePerFolder,
  docs: {
    summary: 'A diffusers or sentence-transformers pipeline lacks a part, or its parts do not fit each other.',
    why: 'Each part can be sound alone. The loader follows `model_index.json` or `modules.json` and fails on what is absent, and widths are compared only by the first call.',
    reports: [
      'A part or module with no folder, config, vocabulary or weights; a small file of one that is not JSON.',
      'A part that the pipeline’s class needs and `model_index.json` does not name, or names as another class of model.',
      'Widths that do not meet: text encoder and denoiser, denoiser and VAE, pooling and Dense, a Dense and its weights.',
      'A CLIP tokenizer with no `model_max_length` or too large a one; a `default_prompt_name` that is no prompt.',
      'Module folders with no `modules.json`, unless they only say mean pooling, which is a warning.',
      'As warnings: parts with no `model_index.json`; a needed part that is null; only the weights of a variant; a wrong `word_embedding_dimension`; `max_seq_length` past the learned positions.',
    ],
    allows: [
      'Optional parts that are null, folders that nothing names, and a scheduler saved as another class.',
      'No folder for a module that has no files, such as Normalize.',
    ],
  },
  *check({ checkpoint, pipeline, lostIndex, embedder }) {
    if (embedder) yield* embedderOutcomes(embedder, checkpoint);
    if (lostIndex) {
      yield {
        subject: 'model_index.json',
        severity: 'warning',
        message: `this is a part of a pipeline, but there is no ${lostIndex}, so the pipeline does not load as a whole`,
        help: 'restore model_index.json from the source model',
        lacks: ['../model_index.json'],
      };
    }
    if (pipeline) yield* jsonOutcomes(pipeline.file, checkpoint, 'the pipeline’s parts');
    if (!pipeline?.index) return;
    yield* slotOutcomes(pipeline);
    for (const part of pipeline.parts) yield* partOutcomes(part, pipeline, checkpoint);
    yield* variantProblems(pipeline);
    yield* seamOutcomes(pipeline);
    yield* promptLengthProblems(pipeline);
  },
});
