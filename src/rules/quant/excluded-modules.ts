import { breaksSomeUses, defineCheck } from '../../engine/check.js';
import { decideEach } from '../../formats/patterns.js';
import type { Parameter } from '../../tensors/model.js';
import { moduleName, tensorNames } from '../../tensors/parameters.js';
import { draftTest } from '../../tensors/quant/floats.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { count } from '../../util/words.js';
import { loaderOf, schemeCheck, undecidedSkip } from './facts.js';
import { including } from './fixes.js';

const VERBS = new Map([
  ['dynamic', 'skips'],
  ['modules_in_block_to_quantize', 'omits'],
]);

/** Packed modules that the config tells the loader to leave in float. */
export const excludedModules = defineCheck({
  ...schemeCheck,
  what: 'excluded modules',
  *run({ checkpoint, config, declared: { forms, quantization } }) {
    const { exclusions, file, key } = quantization;
    const demands = exclusions?.demands;
    if (!demands) return;
    const packed = forms.flat();
    const { answers, undecided } = decideEach(packed, (parameter) => demands(moduleName(parameter)));
    if (undecided) yield undecidedSkip(undecided);
    const isDraft = draftTest(config);
    // Multimodal models are renamed on loading, so an entry that matches on disk may not match in memory.
    const isDoubtful = (parameter: Parameter): boolean =>
      isDraft(parameter) || /language_model|vis|audio/.test(parameter.series.template);
    for (const [field, parameters] of groupBy(packed, (parameter) => answers.get(parameter))) {
      if (!field) continue;
      const fix = including(quantization, field, parameters);
      yield {
        subject: `excluded by ${field}`,
        impacts: parameters.every(isDraft) ? [breaksSomeUses('own')] : undefined,
        unproven: parameters.every(isDoubtful),
        message: `${field} ${VERBS.get(field) ?? 'excludes'} ${count(parameters.length, 'module that is', 'modules that are')} packed: ${nameList(parameters.map(moduleName), 2)}; ${loaderOf(checkpoint, quantization)} expects plain weights there`,
        help: fix?.title ?? `make ${field} agree with the tensors`,
        fix,
        at: { file, key: [...key, field] },
        tensors: tensorNames(parameters),
      };
    }
  },
});
