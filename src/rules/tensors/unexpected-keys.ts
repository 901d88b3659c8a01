import { defineCheck, loadsWrong } from '../../engine/check.js';
import { config, tensors } from '../../facts/basic.js';
import { wholeParts } from '../../tensors/compare-names.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree } from '../../util/words.js';
import { causeFix } from './cause-fix.js';
import { comparison } from './facts.js';
import { unusedTensors } from './rules.js';
import { causeAdvice, causeLine, causeSubject, causeText } from './wording.js';

export const unexpectedKeys = defineCheck({
  rule: unusedTensors,
  what: 'unexpected keys',
  impacts: [loadsWrong('own')],
  needs: { config, tensors, comparison },
  *run({ comparison, config, tensors: { byName } }) {
    for (const [cause, unexpected] of groupBy(comparison.unexpected, (difference) => difference.cause)) {
      const tensors = unexpected.flatMap((difference) => difference.tensors);
      const spare = new Set(tensors);
      const parts = wholeParts(
        tensors,
        [...byName.keys()].filter((name) => !spare.has(name)),
      );
      const it = agree(tensors.length, 'it', 'them');
      const message = `${comparison.catalogueDiff?.match.expectation.className} has no place for ${nameList(parts, 2)}, so the loader leaves ${it} out`;
      yield cause
        ? {
            subject: causeSubject(cause),
            unproven: true,
            message: `${causeText(config, cause)}: ${message}`,
            help: `${causeAdvice(config, cause)}; if the model does without ${it}, remove ${it}`,
            at: causeLine(config, cause),
            fix: causeFix(config, cause),
            tensors,
          }
        : {
            subject: 'unused',
            unproven: true,
            message,
            help: `if the model was trained with ${it}, restore its config or publish its code; otherwise remove ${it}`,
            tensors,
          };
    }
  },
});
