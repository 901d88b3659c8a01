import { defineCheck } from '../../engine/check.js';
import { languageModel } from '../../expect/gguf/facts.js';
import { CONVERT, ggufCheck, unknownKind } from './shared.js';

export const architectureName = defineCheck({
  ...ggufCheck,
  what: 'the architecture',
  needs: { gguf: languageModel },
  *run({ gguf: { model, architecture } }) {
    if (!model.architecture)
      yield { subject: 'architecture', message: 'the header has no general.architecture', help: CONVERT };
    else if (!architecture) yield unknownKind('architecture', model.architecture);
  },
});
