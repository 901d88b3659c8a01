import { comparisonOf } from '../../expect/compare.js';
import { wholeParts } from '../../tensors/compare-names.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { unusedTensors } from './rules.js';
import { causeAdvice, causeLine, causeText } from './wording.js';

export const unusedTensorsCheck = legacyCheck({
  rule: unusedTensors,
  needs: ['config', 'tensors'],
  asks: { comparison: comparisonOf },
  *check({ comparison, config, tensors: { byName } }) {
    for (const [cause, unused] of groupBy(comparison?.unused ?? [], (fault) => fault.cause)) {
      const tensors = unused.flatMap((fault) => fault.tensors);
      const spare = new Set(tensors);
      const parts = wholeParts(
        tensors,
        [...byName.keys()].filter((name) => !spare.has(name)),
      );
      const it = agree(tensors.length, 'it', 'them');
      const message = `${comparison?.catalogueDiff?.match.expectation.className} has no place for ${nameList(parts, 2)}, so the loader leaves ${it} out`;
      yield cause
        ? {
            subject: cause.code === 'field' ? cause.setting.key.join('.') : 'type',
            message: `${causeText(config, cause)}: ${message}`,
            help: `${causeAdvice(config, cause)}; if the model does without ${it}, remove ${it}`,
            at: causeLine(config, cause),
            tensors,
          }
        : {
            subject: 'unused',
            message,
            help: `if the model was trained with ${it}, restore its config or publish its code; otherwise remove ${it}`,
            tensors,
          };
    }
  },
});
