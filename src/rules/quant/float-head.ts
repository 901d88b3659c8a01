import { defineCheck, fails, hasNamedTensors } from '../../engine/check.js';
import { type Comparison, comparisonOf } from '../../expect/compare.js';
import type { Config } from '../../facts/checkpoint.js';
import { architectureOf, hasRemoteCode, textSection } from '../../formats/config.js';
import type { Parameter, Tensors } from '../../tensors/model.js';
import { isMtpName, moduleName, tensorNames, withoutWeight } from '../../tensors/parameters.js';
import { notExcluded, plainOf } from '../../tensors/quant/floats.js';
import { LANGUAGE_HEAD } from '../../tensors/roles.js';
import { nameList } from '../../util/ranges.js';
import { loaderOf, schemeCheck, undecidedSkip } from './facts.js';
import { excluding } from './fixes.js';

/** The float heads that the config's class builds as linear modules with weights of their own. */
function untiedHeads({ root }: Tensors, config: Config, comparison?: Comparison): Parameter[] {
  const architecture = architectureOf(config) ?? '';
  const ties = comparison?.catalogueDiff?.match.expectation.ties;
  const isTied = ties
    ? [...ties.keys()].some((name) => LANGUAGE_HEAD.test(withoutWeight(name)))
    : (config.value.tie_word_embeddings ?? textSection(config).value.tie_word_embeddings) !== false;
  const predictsTokens = /CausalLM|LMHead|ConditionalGeneration/.test(architecture) && !isTied;
  const isHead = (name: string): boolean =>
    name === 'score.weight'
      ? architecture.endsWith('Classification')
      : predictsTokens && LANGUAGE_HEAD.test(withoutWeight(name));
  return [...root.parameters.values()]
    .filter(({ series }) => isHead(series.key) && !isMtpName(series.key))
    .flatMap(({ series }) => plainOf(series));
}

/** A list takes the place of the loader's default one, which would have kept the head in float. */
export const unexcludedHead = defineCheck({
  ...schemeCheck,
  what: 'a head in float',
  impacts: [fails('transformers')],
  appliesTo: (checkpoint) => hasNamedTensors(checkpoint) && checkpoint.loader === 'transformers',
  optional: { comparison: comparisonOf },
  *run({ checkpoint, tensors, config, comparison, declared }) {
    const { convertsHead, exclusions, file, key, settings } = declared.quantization;
    if (!convertsHead || !exclusions) return;
    const floats = untiedHeads(tensors, config, comparison).map((parameter) => ({ parameter }));
    const { remaining, undecided } = notExcluded(floats, exclusions);
    if (undecided) yield undecidedSkip(undecided);
    const heads = remaining.map(({ parameter }) => parameter);
    if (!heads.length) return;
    const names = nameList(heads.map(moduleName), 2);
    // A model's code may build a head that is not linear, and bitsandbytes leaves alone what it keeps on the CPU.
    const isCertain = !hasRemoteCode(config) && settings.llm_int8_enable_fp32_cpu_offload !== true;
    yield {
      subject: 'float head',
      unproven: !isCertain,
      message: `${names} is not quantized, and no entry of ${exclusions.field} covers it; that list is all that ${loaderOf(checkpoint, declared.quantization)} leaves in float, so it ${isCertain ? 'expects' : 'may expect'} packed weights there`,
      help: `add ${names} to ${exclusions.field}`,
      fix: exclusions.isObject
        ? undefined
        : excluding(declared.quantization, exclusions.field, heads, heads.map(moduleName)),
      at: { file, key: [...key, exclusions.field] },
      tensors: tensorNames(heads),
    };
  },
});
