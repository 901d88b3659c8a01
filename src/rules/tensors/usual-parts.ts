import { defineCheck, loadsWrong } from '../../engine/check.js';
import { isDraftModel } from '../../expect/model-class.js';
import { absentEnds, absentStacks } from '../../expect/siblings/components.js';
import { config, files, tensors } from '../../facts/basic.js';
import { fieldText } from '../../formats/config.js';
import { restoreAdvice } from '../advice.js';
import { comparison, hasKnownLoader } from './facts.js';
import { missingComponent } from './rules.js';

/** For a model outside the catalogue: parts that it would have under one of a few names. */
export const usualParts = defineCheck({
  rule: missingComponent,
  what: 'the usual parts of a model',
  impacts: [loadsWrong('own')],
  appliesTo: hasKnownLoader,
  needs: { config, tensors, files, comparison },
  *run({ config, tensors, files, comparison }) {
    if (comparison.catalogueDiff || isDraftModel(config, tensors)) return;
    // sentence-transformers loads the backbone alone.
    for (const part of files.names.includes('modules.json') ? [] : absentEnds(tensors, config)) {
      yield {
        subject: part,
        unproven: true,
        message: `no tensor outside the layers looks like the ${part}; if it is missing, the loader fills it with random weights`,
        help: restoreAdvice('it'),
      };
    }
    for (const field of absentStacks(tensors, config)) {
      yield {
        subject: field.key.join('.'),
        unproven: true,
        message: `${fieldText(field)}, but the checkpoint has no such layers; unless its class does without them, the loader fills them with random weights`,
        help: restoreAdvice('them'),
        at: { file: config.path, key: field.key },
      };
    }
  },
});
