import type { Outcome } from '../../engine/check.js';
import type { Severity } from '../../engine/report.js';
import { type Comparison, languageParameters } from '../../expect/compare.js';
import type { Config, SomeFacts } from '../../facts/checkpoint.js';
import { architectureOf, hasRemoteCode, textSection } from '../../formats/config.js';
import { decideEach } from '../../formats/patterns.js';
import type { Form, Parameter, Tensors } from '../../tensors/model.js';
import { isMtpName, moduleName, tensorNames, withoutWeight } from '../../tensors/parameters.js';
import { draftTest, floatModules, notExcluded, plainOf } from '../../tensors/quant/floats.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { LANGUAGE_HEAD } from '../../tensors/roles.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, count } from '../../util/words.js';
import { undecidedSkip } from './skips.js';

// Files do not record a module's class, but modules of these names are linear in every known model.
const LINEAR = /\.([qkvo]_proj|qkv|qkv_proj|out_proj|(gate|up|down|gate_up)_proj|(linear_)?fc[12])\.weight$/;
const EXPERT = /\.experts\.\*\./;
const VERBS = new Map([
  ['dynamic', 'skips'],
  ['modules_in_block_to_quantize', 'omits'],
]);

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

/** Whether the catalogue vouches that the loader converts a module. */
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
export function* unexcludedFloats(
  facts: SomeFacts,
  tensors: Tensors,
  quantization: Quantization,
  comparison?: Comparison,
): Iterable<Outcome> {
  const { exclusions, file, key, settings } = quantization;
  if (!exclusions) return;
  const language = languageParameters(comparison);
  const floats = [
    ...floatModules(tensors)
      .filter(({ lostCompanion }) => !lostCompanion)
      .map(({ parameter }) => ({ parameter, isCertain: true })),
    ...floatSeries(tensors, quantization).map((parameter) => ({
      parameter,
      isCertain: isSurelyConverted(parameter, quantization, language),
    })),
  ];
  const { remaining, undecided } = notExcluded(floats, exclusions);
  if (undecided) yield undecidedSkip(undecided);
  const isDraft = draftTest(facts.config);
  // bitsandbytes saves the modules that it kept on the CPU in float.
  const mayOffload = settings.llm_int8_enable_fp32_cpu_offload === true;
  const severityOf = ({ parameter, isCertain }: (typeof floats)[number]): Severity =>
    isCertain && !isDraft(parameter) && !mayOffload ? 'error' : 'warning';
  for (const [severity, group] of groupBy(remaining, severityOf)) {
    const parameters = group.map(({ parameter }) => parameter);
    const modules = parameters.map(moduleName);
    const entries = modules.map((module) => exclusions.entryFor?.(module) ?? module);
    const who = parameters.every(isDraft) ? 'speculative decoding in vLLM' : 'the loader';
    yield {
      subject: `float ${severity}`,
      severity,
      message: `${count(modules.length, 'module is', 'modules are')} not quantized, and no entry of ${exclusions.field} covers ${agree(modules.length, 'it', 'them')}: ${nameList(modules, 2)}; ${who} ${severity === 'error' ? 'expects' : 'may expect'} packed weights there`,
      help: `add ${nameList(entries, 6)} to ${exclusions.field}, or export again if the packed tensors were lost`,
      at: { file, key: [...key, exclusions.field] },
      tensors: tensorNames(parameters),
    };
  }
}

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
export function* unexcludedHead(
  tensors: Tensors,
  quantization: Quantization,
  config: Config,
  comparison?: Comparison,
): Iterable<Outcome> {
  const { convertsHead, exclusions, file, key, settings } = quantization;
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
    severity: isCertain ? undefined : 'warning',
    message: `${names} is not quantized, and no entry of ${exclusions.field} covers it; that list is all that the loader leaves in float, so it ${isCertain ? 'expects' : 'may expect'} packed weights there`,
    help: `add ${names} to ${exclusions.field}`,
    at: { file, key: [...key, exclusions.field] },
    tensors: tensorNames(heads),
  };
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
  const { answers, undecided } = decideEach(packed, (parameter) => demands(moduleName(parameter)));
  if (undecided) yield undecidedSkip(undecided);
  const isDraft = draftTest(config);
  // Multimodal models are renamed on loading, so an entry that matches on disk may not match in memory.
  const isDoubtful = (parameter: Parameter): boolean =>
    isDraft(parameter) || /language_model|vis|audio/.test(parameter.series.template);
  for (const [field, parameters] of groupBy(packed, (parameter) => answers.get(parameter))) {
    if (!field) continue;
    yield {
      subject: `excluded by ${field}`,
      severity: parameters.every(isDoubtful) ? 'warning' : undefined,
      message: `${field} ${VERBS.get(field) ?? 'excludes'} ${count(parameters.length, 'module that is', 'modules that are')} packed: ${nameList(parameters.map(moduleName), 2)}; the loader expects plain weights there`,
      help: `make ${field} agree with the tensors`,
      at: { file, key: [...key, field] },
      tensors: tensorNames(parameters),
    };
  }
}
