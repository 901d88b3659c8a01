import { words } from '../util/words.js';
import { asCount, asObject, asString, asStrings, type JsonObject } from './json/json.js';

/** A list of dotted suffixes, or one Python pattern for the whole name. */
export type ModuleChoice = readonly string[] | string;

/** `adapter_config.json`, as peft reads it. A field of the wrong type is undefined. */
export interface AdapterConfig {
  readonly path: string;
  readonly value: JsonObject;
  /** `peft_type`, such as LORA. */
  readonly method?: string;
  readonly task?: string;
  readonly base?: string;
  readonly rank?: number;
  readonly rankPattern: readonly (readonly [pattern: string, rank: unknown])[];
  /** Undefined where peft picks them by the base model. */
  readonly targets?: ModuleChoice;
  readonly excluded?: ModuleChoice;
  /** Bare parameters that are adapted, such as fused experts. */
  readonly targetParameters: readonly string[];
  readonly layers?: readonly number[];
  readonly layersPatterns: readonly string[];
  readonly savedModules: readonly string[];
}

/** What the name of one of a method's tensors says. */
interface AdapterKey {
  /** The base model's module, with whatever prefix the name has. */
  readonly module: string;
  /** Such as `lora_A.weight`. */
  readonly member: string;
  /** The adapter's name in memory, which saving should have removed. */
  readonly adapterName?: string;
}

export const PEFT_PREFIX = 'base_model.model.';
export const ALL_LINEAR = 'all-linear';

/** The methods that adapt chosen modules, and how the names of their tensors start within a module. */
const MARKS = new Map([
  ['ADALORA', 'lora_'],
  ['LOHA', 'hada_'],
  ['VERA', 'vera_lambda_'],
  ['PVERA', 'pvera_lambda_'],
  ...words('LORA BEFT BOFT BONE C3A DEFT DELORA FOURIERFT GRALORA HIRA HRA IA3 LOKR MISS OFT POLY ROAD WAVEFT').map(
    (method) => [method, `${method.toLowerCase()}_`] as const,
  ),
]);
export const PROMPT_METHODS = ['PROMPT_TUNING', 'MULTITASK_PROMPT_TUNING', 'P_TUNING', 'PREFIX_TUNING', 'CPT'];

/** The class that AutoPeftModel loads the base with, by task. */
export const TASK_CLASSES = new Map([
  ['CAUSAL_LM', 'AutoModelForCausalLM'],
  ['SEQ_2_SEQ_LM', 'AutoModelForSeq2SeqLM'],
  ['SEQ_CLS', 'AutoModelForSequenceClassification'],
  ['TOKEN_CLS', 'AutoModelForTokenClassification'],
  ['QUESTION_ANS', 'AutoModelForQuestionAnswering'],
  ['FEATURE_EXTRACTION', 'AutoModel'],
]);

/** peft adds these names to modules_to_save for a task, whether or not the model has them. */
export const TASK_HEADS = new Map([
  ['SEQ_CLS', ['classifier', 'score', 'pre_classifier']],
  ['TOKEN_CLS', ['classifier', 'score']],
  ['QUESTION_ANS', ['qa_outputs']],
]);

/** It was trained on a class that is not of transformers. peft records the class only for an adapter with no task. */
export function hasOwnClass({ value }: AdapterConfig): boolean {
  const library = asString(asObject(value.auto_mapping)?.parent_library);
  return library !== undefined && !library.startsWith('transformers.');
}

/** The class of transformers that it was trained on, where that is recorded. */
export const trainedClass = (config: AdapterConfig): string | undefined =>
  hasOwnClass(config) ? undefined : asString(asObject(config.value.auto_mapping)?.base_model_class);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

const choiceOf = (value: unknown): ModuleChoice | undefined =>
  Array.isArray(value) ? asStrings(value) : asString(value);

export function readAdapterConfig(path: string, value: JsonObject): AdapterConfig {
  const layers = listOf(value.layers_to_transform).filter((layer) => typeof layer === 'number');
  return {
    path,
    value,
    method: asString(value.peft_type),
    task: asString(value.task_type),
    base: asString(value.base_model_name_or_path) || undefined,
    rank: value.r === undefined && value.peft_type === 'LORA' ? 8 : asCount(value.r),
    rankPattern: Object.entries(asObject(value.rank_pattern) ?? {}),
    targets: choiceOf(value.target_modules),
    excluded: choiceOf(value.exclude_modules) || undefined,
    targetParameters: asStrings(value.target_parameters),
    layers: layers.length ? layers : undefined,
    layersPatterns: asStrings(listOf(value.layers_pattern)).filter(Boolean),
    savedModules: asStrings(value.modules_to_save),
  };
}

export const adaptsModules = (method = ''): boolean => MARKS.has(method);

/** Undefined for a tensor that is not the method's, such as one of a module that is saved whole. */
export function readAdapterKey(name: string, method = ''): AdapterKey | undefined {
  const mark = MARKS.get(method);
  const start = mark ? name.lastIndexOf(`.${mark}`) : -1;
  if (start < 0) return undefined;
  const module = name.slice(0, start);
  const [first = '', second, ...rest] = name.slice(start + 1).split('.');
  // MonteCLoRA's sampler has parameters under names of its own.
  const isNamed =
    first === 'lora_monteclora_sampler' ? rest.length > 0 : ![undefined, 'weight', 'bias'].includes(second);
  const member = [first, ...(isNamed || second === undefined ? [] : [second]), ...rest].join('.');
  return { module, member, adapterName: isNamed ? second : undefined };
}
