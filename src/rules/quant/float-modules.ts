import { breaksSomeUses, defineCheck } from '../../engine/check.js';
import { comparisonOf, languageParameters } from '../../expect/compare.js';
import type { Parameter, Tensors } from '../../tensors/model.js';
import { isMtpName, moduleName, tensorNames } from '../../tensors/parameters.js';
import { draftTest, floatModules, notExcluded, plainOf } from '../../tensors/quant/floats.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, count } from '../../util/words.js';
import { LINEAR, loaderOf, schemeCheck, undecidedSkip } from './facts.js';
import { excluding } from './fixes.js';

const EXPERT = /\.experts\.\*\./;

const stackOf = (template: string): string => template.slice(0, template.indexOf('*'));
const withinLayer = (template: string): string => template.slice(template.indexOf('*'));

/** Whole series in float that the loader would convert: in the draft layers, or anywhere under a method that takes all. */
function floatSeries(
  { series }: Tensors,
  { convertsAll, convertsLayers, convertsExperts, key }: Quantization,
): Parameter[] {
  const packed = series.filter(({ forms }) => forms.length).map(({ template }) => template);
  const [packedStacks, packedModules] = [new Set(packed.map(stackOf)), new Set(packed.map(withinLayer))];
  const isConverted = (template: string): boolean => {
    if (isMtpName(template) && packedModules.has(withinLayer(template))) return true;
    // Settings nested in the language model's config say nothing of a tower.
    if ((key.length > 1 || convertsLayers) && !packedStacks.has(stackOf(template))) return false;
    return (
      Boolean(convertsAll || convertsLayers) &&
      LINEAR.test(template) &&
      !(convertsExperts === false && EXPERT.test(template))
    );
  };
  return series
    .filter(({ forms, template }) => !forms.length && template.includes('*') && isConverted(template))
    .flatMap(plainOf);
}

/** Whether the catalogue confirms that the loader converts a module. */
function isSurelyConverted(
  parameter: Parameter,
  { convertsAll, convertsExperts }: Quantization,
  language: ReadonlySet<Parameter>,
): boolean {
  if (!convertsAll || !language.has(parameter)) return false;
  if (EXPERT.test(parameter.series.template)) return convertsExperts === true;
  return /^(self_attn|mlp)\.\w+\.weight$/.test(parameter.series.key);
}

/** Modules left in float that the config does not exclude. */
export const unexcludedModules = defineCheck({
  ...schemeCheck,
  what: 'modules in float',
  optional: { comparison: comparisonOf },
  *run({ checkpoint, tensors, config, comparison, declared: { quantization } }) {
    const { exclusions, file, key, settings } = quantization;
    if (!exclusions) return;
    const language = languageParameters(comparison);
    const floats = [
      ...floatModules(tensors)
        .filter(({ missingCompanion }) => !missingCompanion)
        .map(({ parameter }) => ({ parameter, isCertain: true })),
      ...floatSeries(tensors, quantization).map((parameter) => ({
        parameter,
        isCertain: isSurelyConverted(parameter, quantization, language),
      })),
    ];
    const { remaining, undecided } = notExcluded(floats, exclusions);
    if (undecided) yield undecidedSkip(undecided);
    const isDraft = draftTest(config);
    // bitsandbytes saves the modules that it kept on the CPU in float.
    const mayOffload = settings.llm_int8_enable_fp32_cpu_offload === true;
    const groups = groupBy(remaining, ({ parameter, isCertain }) => isCertain && !isDraft(parameter) && !mayOffload);
    for (const [isCertain, group] of groups) {
      const parameters = group.map(({ parameter }) => parameter);
      const modules = parameters.map(moduleName);
      const entries = modules.map((module) => exclusions.entryFor?.(module) ?? module);
      const areDrafts = parameters.every(isDraft);
      const who = areDrafts ? 'speculative decoding in vLLM' : loaderOf(checkpoint, quantization);
      yield {
        subject: isCertain ? 'float modules' : 'float modules that may be converted',
        impacts: areDrafts ? [breaksSomeUses('own')] : undefined,
        unproven: !isCertain,
        // A check that knows what the loader does with these modules comes first.
        ...(!isCertain && { stage: 'structure' }),
        message: `${count(modules.length, 'module is', 'modules are')} not quantized, and no entry of ${exclusions.field} covers ${agree(modules.length, 'it', 'them')}: ${nameList(modules, 2)}; ${who} ${isCertain ? 'expects' : 'may expect'} packed weights there`,
        help: `add ${nameList(entries, 6)} to ${exclusions.field}, or export again if the packed tensors are missing`,
        fix: exclusions.isObject ? undefined : excluding(quantization, exclusions.field, parameters, entries),
        at: { file, key: [...key, exclusions.field] },
        tensors: tensorNames(parameters),
      };
    }
  },
});
