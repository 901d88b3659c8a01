import { defineCheck } from '../../engine/check.js';
import { languageModel } from '../../expect/gguf/facts.js';
import { invalidGguf } from './rules.js';
import { CONVERT, isGguf, REFUSED, unknownKind } from './shared.js';

export const architectureName = defineCheck({
  rule: invalidGguf,
  what: 'the architecture',
  impacts: REFUSED,
  appliesTo: isGguf,
  needs: { gguf: languageModel },
  *run({ gguf: { model, isKnown } }) {
    if (!model.architecture)
      yield { subject: 'architecture', message: 'the header has no general.architecture', help: CONVERT };
    else if (!isKnown) yield unknownKind('architecture', model.architecture);
  },
});
