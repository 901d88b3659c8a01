import { shorten } from '../base/words.js';
import type { Config, SomeFacts } from '../folder/facts.js';
import { architectureOf, hasRemoteCode, remoteClasses, type Section, textSection } from '../formats/config.js';
import { asString } from '../formats/json/json.js';
import type { Block, Stack, Tensors } from '../tensors/model.js';
import { isMtpName, stackName } from '../tensors/parameters.js';
import { FAMILIES, type FamilyRow, MULTIMODAL, modulesOf } from './families.js';

interface DeclaredFamily {
  readonly row: FamilyRow;
  readonly type: string;
  /** The part of the config that describes the language model. */
  readonly text: Section;
  readonly isMultimodal: boolean;
  /** What follows the family's name in `architectures`, such as "ForCausalLM". */
  readonly task?: string;
}

export interface Family extends DeclaredFamily {
  readonly stack: Stack;
  /** What precedes the table's names in this checkpoint, such as "model.". */
  readonly prefix: string;
}

const withoutText = (type: string): string => type.replace(/_text$/, '');
const ROWS = new Map(FAMILIES.flatMap((row) => row.types.split(' ').map((type) => [type, row])));
const rowFor = (type = ''): FamilyRow | undefined => ROWS.get(type);
const squeezed = (name: string): string => name.replaceAll('_', '').toLowerCase();

export const LANGUAGE_PREFIX = /^((model|language_model|text_model)\.)+$/;

const TASK =
  /^(.*?)(?:Text)?(For(?:CausalLM|ConditionalGeneration|MaskedLM|PreTraining|QuestionAnswering|\w+Classification)|(?:LMHead|Encoder)?Model)$/;

/** The family that a config names, unless it brings its own code or class, which may reuse the family's names. */
export function declaredFamily(config: Config): DeclaredFamily | undefined {
  const type = asString(config.value.model_type) ?? '';
  const architecture = architectureOf(config);
  const isOfType = (name: string): boolean => squeezed(TASK.exec(name)?.[1] ?? '') === squeezed(withoutText(type));
  const isStockCode = rowFor(type)?.shipsCode && remoteClasses(config).every(isOfType);
  if ((hasRemoteCode(config) && !isStockCode) || (architecture && !isOfType(architecture))) return undefined;
  const task = TASK.exec(architecture ?? '')?.[2];
  const isMultimodal = MULTIMODAL.has(type);
  const text = isMultimodal ? textSection(config) : { key: [], value: config.value };
  const textType = withoutText(asString(text.value.model_type) ?? type);
  const row = rowFor(textType) ?? (textType === type ? rowFor(MULTIMODAL.get(type)) : undefined);
  return row && { row, type, text, isMultimodal, task };
}

/** It brings code that is not just a known family's own. */
export const hasForeignCode = (config: Config): boolean => hasRemoteCode(config) && !declaredFamily(config);

/** Its class predicts tokens, and so builds the whole language model and a head. */
export const isGenerator = ({ task = '' }: DeclaredFamily): boolean =>
  /CausalLM|LMHead|ConditionalGeneration/.test(task);

/** The stacks that have the family's name, whatever their prefix, and most of its modules or none but those. */
export function likeStacks({ row }: DeclaredFamily, { root }: Tensors): { stack: Stack; prefix: string }[] {
  const keys = Object.keys(row.layer).map(parameterKey);
  const known = new Set(Object.keys(modulesOf(row)).map(parameterKey));
  const hasMost = ({ parameters }: Block): boolean =>
    2 * keys.filter((key) => parameters.has(key)).length >= keys.length;
  const hasNoOthers = ({ parameters, stacks }: Block): boolean =>
    !stacks.length && [...parameters.keys()].every((key) => known.has(key));
  return root.stacks
    .filter((stack) => `.${stackName(stack)}`.endsWith(`.${row.stack}`) && !isMtpName(stack.prefix))
    .filter(({ blocks }) => blocks.some(hasMost) || blocks.every(hasNoOthers))
    .map((stack) => ({ stack, prefix: stackName(stack).slice(0, -row.stack.length) }));
}

export const parameterKey = (module: string): string => (/\.(bias|sinks)$/.test(module) ? module : `${module}.weight`);

/** A draft model for speculative decoding keeps its parent's config, but has a layer or two and an input projection. */
export const isDraftModel = (config: Config, { root }: Tensors): boolean =>
  'draft_vocab_size' in config.value ||
  (['fc.weight', 'model.fc.weight'].some((name) => root.parameters.has(name)) &&
    root.stacks.every(({ blocks }) => blocks.length < 4));

const familyByTensors = new WeakMap<Tensors, Family | undefined>();

/** The family, if both the config and the names clearly are of it. Most rules ask, so it is worked out once. */
export function familyOf(facts: SomeFacts): Family | undefined {
  const { tensors } = facts;
  if (tensors && !familyByTensors.has(tensors)) familyByTensors.set(tensors, findFamily(facts));
  return tensors && familyByTensors.get(tensors);
}

function findFamily({ checkpoint, config, tensors }: SomeFacts): Family | undefined {
  const declared = config && checkpoint.loader === 'transformers' ? declaredFamily(config) : undefined;
  if (!config || !declared || !tensors || isDraftModel(config, tensors)) return undefined;
  // transformers renames the language model of a multimodal one on loading, also when it is saved alone.
  const isRenamed = declared.isMultimodal || declared.type.endsWith('_text');
  // Many classes for question answering call their backbone "transformer".
  const usual = ['', `${declared.row.base}.`, ...(declared.task === 'ForQuestionAnswering' ? ['transformer.'] : [])];
  const found = likeStacks(declared, tensors).find(
    ({ prefix }) => usual.includes(prefix) || (isRenamed && LANGUAGE_PREFIX.test(prefix)),
  );
  return found && { ...declared, ...found };
}

/** MLX drops what it does not run, such as towers and draft layers, and renames or merges some modules. */
export const isMlx = ({ config, headers, tensors }: SomeFacts): boolean =>
  config?.value.quantization !== undefined ||
  headers?.[0]?.header.metadata?.format === 'mlx' ||
  Boolean(tensors?.series.some(({ key }) => key.includes('.switch_mlp.')));

/** The line that says what an unknown family goes without. */
export function unknownFamily(config: Config): string {
  const type = shorten(asString(config.value.model_type ?? config.value._class_name) ?? 'this model', 60);
  const why = hasRemoteCode(config) ? 'brings its own code' : 'is not a family that shard-lint knows in this form';
  return `exact modules and shapes: ${type} ${why}, so only general checks ran`;
}
