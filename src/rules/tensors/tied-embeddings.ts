import { defineCheck, fails, loadsWrong } from '../../engine/check.js';
import { config } from '../../facts/basic.js';
import { isSavedBy5 } from '../../formats/config.js';
import { EMBEDDING } from '../../tensors/roles.js';
import { ADVISORY_BEFORE_5 } from '../older.js';
import { catalogueDiff } from './facts.js';
import { missingComponent } from './rules.js';

export const tiedEmbeddings = defineCheck({
  rule: missingComponent,
  what: 'tied embeddings',
  impacts: [fails('transformers', { ...ADVISORY_BEFORE_5, does: 'fails' })],
  needs: { config, catalogueDiff },
  *run({
    config,
    catalogueDiff: {
      match: { expectation, placements },
    },
  }) {
    const { ties, fields } = expectation;
    const [embedding = '', ...others] = ties.get('lm_head.weight') ?? [];
    const stored = placements.flatMap(({ expectedTensor }) =>
      expectedTensor && [embedding, ...others].includes(expectedTensor.name) ? expectedTensor.name : [],
    );
    if (stored.length !== 1 || !EMBEDDING.test(embedding)) return;
    if (stored[0] === 'lm_head.weight') {
      const message = 'the tied embedding is stored only as lm_head';
      return yield {
        subject: 'embedding',
        message,
        help: `store it as ${embedding}`,
        tensors: [embedding],
      };
    }
    const inner = fields.section('text_config')?.setting('tie_word_embeddings');
    const isUnstated = inner?.stated === undefined && config.value.tie_word_embeddings === undefined;
    if (inner?.value !== false || !isUnstated || isSavedBy5(config)) return;
    yield {
      subject: 'head',
      impacts: [loadsWrong('transformers', { ...ADVISORY_BEFORE_5, does: 'gives the model a random head' })],
      message: 'lm_head.weight is missing and the language model does not tie its embeddings by default',
      help: 'restore the head or, if the model was trained with tied embeddings, set tie_word_embeddings to true',
      at: { file: config.path, key: ['text_config'] },
      tensors: ['lm_head.weight'],
    };
  },
});
