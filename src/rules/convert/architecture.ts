import { converterClass, converterData } from '../../data/converter.js';
import { supports } from '../../data/releases.js';
import { defineCheck, type Fix, type Problem, safeFix, setKey, valueAt } from '../../engine/check.js';
import { type Comparison, comparisonOf } from '../../expect/compare.js';
import { allDifferences } from '../../expect/comparison.js';
import { converted, namedClass, untried } from '../../expect/convert/converted.js';
import { isNewerThanData } from '../../expect/model-class.js';
import { modelConfig } from '../../facts/model-config.js';
import type { Config } from '../../formats/config.js';
import { quoted } from '../../util/words.js';
import { CONVERTER, convertCheck, onlyInNewer } from './facts.js';

const SUBJECT = 'converter class';

/** The class that the tensors fit exactly, if the converter has it. */
function naming(config: Config, comparison?: Comparison): Fix | undefined {
  const name = comparison?.catalogueDiff?.match.expectation.className;
  if (!name || !converterClass(name) || allDifferences(comparison).length) return undefined;
  return safeFix(`set architectures to ["${name}"]`, setKey(config, ['architectures'], [name]));
}

function unnamed(config: Config, comparison?: Comparison): Problem {
  const fix = naming(config, comparison);
  return {
    subject: SUBJECT,
    message: `the config has no architectures, which ${CONVERTER} goes by`,
    help: fix?.title ?? 'set architectures to a list that holds the class of the model',
    at: { file: config.path },
    fix,
  };
}

export const classInConverter = defineCheck({
  ...convertCheck,
  what: 'converting for llama.cpp',
  needs: { config: modelConfig },
  optional: { converted, comparison: comparisonOf },
  *run({ config, converted, comparison }) {
    const named = namedClass(config);
    if (!named) return yield unnamed(config, comparison);
    const problem = { subject: SUBJECT, at: valueAt(config, ...named.key) };
    const isNewer = converted
      ? !supports('llama.cpp', `architecture/${converted.facts.architecture}`)
      : converterData().newer.classes.includes(named.name);
    if (isNewer) yield { ...problem, ...onlyInNewer(`support for ${named.name}`) };
    else if (converted) {
      const tried = converted.isOfType && converted.facts.tried;
      if (tried && tried !== 'differs') return;
      const doubt = tried
        ? 'a tiny model of it gave other logits than in transformers'
        : 'was not tried on such a model';
      yield untried(`${CONVERTER} has the class ${named.name}, but ${doubt}`);
    } else {
      const fix = naming(config, comparison);
      yield {
        ...problem,
        unproven: isNewerThanData(config),
        message: `${CONVERTER} has no class for ${quoted(named.name)}`,
        help: fix?.title ?? 'run it with another engine, or see whether the newest llama.cpp has added it',
        fix,
      };
    }
  },
});
