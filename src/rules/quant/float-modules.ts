import { groupBy } from '../../base/collections.js';
import { nameList } from '../../base/ranges.js';
import { agree, count } from '../../base/words.js';
import { type Family, familyOf } from '../../expect/family.js';
import type { Config, SomeFacts } from '../../folder/facts.js';
import { draftTest, floatModules, notExcluded, plainOf, unmatchedSkip } from '../../quant/floats.js';
import { matchInTime } from '../../quant/patterns.js';
import type { Quantization } from '../../quant/types.js';
import type { Form, Parameter, Series, Tensors } from '../../tensors/model.js';
import { isMtpName, moduleName, outermost, tensorNames, withoutWeight } from '../../tensors/parameters.js';
import type { Outcome, Severity } from '../rule.js';

// Files do not record a module's class, but modules of these names are linear in every known model.
const LINEAR = /\.([qkvo]_proj|qkv|qkv_proj|out_proj|(gate|up|down|gate_up)_proj|(linear_)?fc[12])\.weight$/;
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
  const isConverted = ({ template }: Series): boolean => {
    if (isMtpName(template) && packedModules.has(withinLayer(template))) return true;
    // Settings nested in the language model's config say nothing of a tower.
    if ((key.length > 1 || convertsLayers) && !packedStacks.has(stackOf(template))) return false;
    return (
      Boolean(convertsAll || convertsLayers) &&
      LINEAR.test(template) &&
      !(convertsExperts === false && EXPERT.test(template))
    );
  };
  return series.filter((own) => !own.forms.length && own.template.includes('*') && isConverted(own)).flatMap(plainOf);
}

/** Whether the family's table vouches that the loader converts a module. */
function isSurelyConverted(
  { block, series }: Parameter,
  { convertsAll, convertsExperts }: Quantization,
  family?: Family,
): boolean {
  if (!convertsAll || !family || outermost(block).stack !== family.stack) return false;
  if (EXPERT.test(series.template)) return convertsExperts === true;
  return [family.row.layer, ...(family.row.oneOf ?? [])].some((modules) => withoutWeight(series.key) in modules);
}

/** Modules left in float that the config does not exclude. */
export function* unexcludedFloats(facts: SomeFacts, tensors: Tensors, quantization: Quantization): Iterable<Outcome> {
  const { exclusions, file, key, settings } = quantization;
  if (!exclusions) return;
  const family = familyOf(facts);
  const floats = [
    ...floatModules(tensors)
      .filter(({ lostCompanion }) => !lostCompanion)
      .map(({ parameter }) => ({ parameter, isCertain: true })),
    ...floatSeries(tensors, quantization).map((parameter) => ({
      parameter,
      isCertain: isSurelyConverted(parameter, quantization, family),
    })),
  ];
  const { result = [], unmatched } = notExcluded(floats, quantization);
  if (unmatched) yield unmatchedSkip(unmatched);
  const isDraft = draftTest(facts.config);
  // bitsandbytes saves the modules that it kept on the CPU in float.
  const mayOffload = settings.llm_int8_enable_fp32_cpu_offload === true;
  const severityOf = ({ parameter, isCertain }: (typeof floats)[number]): Severity =>
    isCertain && !isDraft(parameter) && !mayOffload ? 'error' : 'warning';
  for (const [severity, own] of groupBy(result, severityOf)) {
    const parameters = own.map(({ parameter }) => parameter);
    const modules = parameters.map(moduleName);
    const entries = modules.map((module) => exclusions.entryFor?.(module) ?? module);
    const who = parameters.every(isDraft) ? 'speculative decoding in vLLM' : 'the loader';
    yield {
      subject: `float ${severity}`,
      severity,
      message: `${count(modules.length, 'module is', 'modules are')} not quantised, and no entry of ${exclusions.field} covers ${agree(modules.length, 'it', 'them')}: ${nameList(modules, 2)}; ${who} ${severity === 'error' ? 'expects' : 'may expect'} packed weights there`,
      help: `add ${nameList(entries, 6)} to ${exclusions.field}, or export again if the packed tensors were lost`,
      at: { file, key: [...key, exclusions.field] },
      tensors: tensorNames(parameters),
    };
  }
}

/** Packed modules that the config tells the loader to leave in float. */
export function* excludedButPacked(
  forms: readonly Form[],
  { exclusions, file, key }: Quantization,
  config: Config,
): Iterable<Outcome> {
  const demands = exclusions?.demands;
  if (!demands) return;
  const packed = forms.flat();
  const { result, unmatched } = matchInTime(packed.length, () => groupBy(packed, (own) => demands(moduleName(own))));
  if (unmatched) yield unmatchedSkip(unmatched);
  const isDraft = draftTest(config);
  // Multimodal models are renamed on loading, so an entry that matches on disk may not match in memory.
  const isDoubtful = (own: Parameter): boolean => isDraft(own) || /language_model|vis|audio/.test(own.series.template);
  for (const [demand, parameters] of result ?? []) {
    if (!demand) continue;
    const [field = ''] = demand.split(' ');
    yield {
      subject: `excluded by ${field}`,
      severity: parameters.every(isDoubtful) ? 'warning' : undefined,
      message: `${demand} ${count(parameters.length, 'module that is', 'modules that are')} packed: ${nameList(parameters.map(moduleName), 2)}; the loader expects plain weights there`,
      help: `make ${field} agree with the tensors`,
      at: { file, key: [...key, field] },
      tensors: tensorNames(parameters),
    };
  }
}
