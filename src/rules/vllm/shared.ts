// The checks of transformers and peft whose problems vLLM meets too.
import { featureNames, supports } from '../../data/releases.js';
import type { Check } from '../../engine/check.js';
import { comparisonOf } from '../../expect/compare.js';
import { type Keys, vllmKeys } from '../../expect/vllm/keys.js';
import { served } from '../../expect/vllm/served.js';
import { asString, valueIn } from '../../formats/json/json.js';
import { tensorNames } from '../../tensors/parameters.js';
import { isWithin } from '../../util/dotted.js';
import { generationValues, isCheckedOnLoading } from '../chat/generation-values.js';
import { templateRendering } from '../chat/template-rendering.js';
import { templateSyntax } from '../chat/template-syntax.js';
import { turnEndToken } from '../chat/turn-end-token.js';
import { mappedClasses } from '../code/mapped-classes.js';
import { configExists } from '../config/absent.js';
import { configFields } from '../config/fields.js';
import { fileCase } from '../config/file-case.js';
import { modelType } from '../config/model-type.js';
import { droppedType, olderType } from '../config/older-type.js';
import { mistypedKeys } from '../config/typos.js';
import { processorSettings } from '../processor/absent-settings.js';
import { processorClass } from '../processor/class.js';
import { processorFiles } from '../processor/files.js';
import { olderProcessor } from '../processor/older-class.js';
import { invalidPatterns } from '../quant/invalid-patterns.js';
import { type Engine, each, type Meets } from '../sharing.js';
import { declaredTowers } from '../tensors/declared-towers.js';
import { layerCounts } from '../tensors/layer-counts.js';
import { layerKeys } from '../tensors/layer-keys.js';
import { missingParts } from '../tensors/missing-parts.js';
import { otherArchitecture } from '../tensors/other-architecture.js';
import { shapes } from '../tensors/shapes.js';
import { usualParts } from '../tensors/usual-parts.js';
import { wrapperNames } from '../tensors/wrapper-names.js';
import { wrongPrefix } from '../tensors/wrong-prefix.js';
import { addedIds } from '../tokenizer/added-ids.js';
import { tokenizerClass } from '../tokenizer/class.js';
import { tokenizerFiles } from '../tokenizer/files.js';
import { olderTokenizer } from '../tokenizer/older-settings.js';
import { rebuiltTokenizer } from '../tokenizer/rebuilt.js';
import { damagedShardsCheck } from '../weights/damaged-shards.js';
import { indexContentCheck } from '../weights/index-content.js';
import { indexFileCheck } from '../weights/index-file.js';
import { tensorLocationsCheck } from '../weights/tensor-locations.js';
import { unlistedShardsCheck } from '../weights/unlisted-shards.js';
import { followsIndex, readsCheckpoint } from './facts.js';
import { SHARED_FOR_ADAPTERS } from './lora/shared.js';
import { isRopeTypeOfVllm } from './rope.js';

/** With Mistral's files it reads neither the config nor the tokenizer nor the weights that the checks saw. */
const always: Meets = (context) => () => Boolean(readsCheckpoint(context));

/** For some types it has a config class of its own. */
const readsConfigByTransformers: Meets = (context) => {
  const type = asString(context.facts.config?.value.model_type);
  return (_, release) => Boolean(readsCheckpoint(context)) && !supports('vllm', `config/${type}`, release);
};

/** It has more rope types than transformers. */
const refusesField: Meets = async ({ ask, facts: { config } }) => {
  const [isRead, modelIn] = [await ask(readsConfigByTransformers), await ask(served)];
  return (problem, release) => {
    const key = /(^|\.)rope_\w+\..*type$/.test(problem.subject) ? problem.subject.split('.') : [];
    const value = valueIn(config?.value, key);
    const { route, vllmClass } = modelIn?.(release) ?? {};
    return isRead(problem, release) && !isRopeTypeOfVllm(value, route === 'native' && !vllmClass?.backend);
  };
};

/** It takes only the names of the files from the index. */
const readsIndex: Meets =
  (context) =>
  ({ subject }) =>
    Boolean(readsCheckpoint(context)) &&
    followsIndex(context) &&
    context.facts.checkpoint.format !== 'torch' &&
    !['metadata', 'unstored'].includes(subject);

const loadsProcessor: Meets = async ({ ask }) => {
  const [isRead, modelIn] = [await ask(readsCheckpoint), await ask(served)];
  return (_, release) => Boolean(isRead && modelIn?.(release).vllmClass?.multimodal);
};

/** A problem with tensors holds unless vLLM takes them otherwise than transformers. */
const loadsTensors: Meets = async ({ ask, facts }) => {
  const [isRead, modelIn, keysOf] = [await ask(readsCheckpoint), await ask(served), await ask(vllmKeys)];
  const hasOtherNames = Boolean((await ask(comparisonOf))?.unexpected.length);
  return ({ tensors = [], about }, release) => {
    if (!isRead || !facts.checkpoint.isMain) return false;
    const keys = modelIn && keysOf(modelIn(release));
    if (!keys) return !hasOtherNames;
    return about === 'unexpected' ? refusesAny(keys, tensors) : !tensors.length || !tensors.every(keys.doesWithout);
  };
};

/** Names that transformers does not find are wrong for vLLM only if it refuses them too. */
const refusesNames: Meets = async ({ ask }) => {
  const [isRead, modelIn, keysOf] = [await ask(readsCheckpoint), await ask(served), await ask(vllmKeys)];
  return ({ tensors = [] }, release) => {
    const keys = isRead && modelIn && keysOf(modelIn(release));
    return Boolean(keys && refusesAny(keys, tensors));
  };
};

function refusesAny({ refused }: Keys, names: readonly string[]): boolean {
  const named = new Set(names);
  return refused.some(({ stored }) => tensorNames(stored.parameters.slice(0, 1)).some((name) => isWithin(named, name)));
}

/** Of the methods whose lists hold patterns for transformers, these do for vLLM too. */
const compilesPatterns: Meets = (context) => () =>
  Boolean(readsCheckpoint(context)) &&
  ['compressed-tensors', 'gptq'].includes(context.facts.tensors?.quantization?.method ?? '');

/** It loads the file through transformers, and samples by code of its own. */
const readsGenerationValue: Meets =
  (context) =>
  ({ subject }) =>
    Boolean(readsCheckpoint(context)) && isCheckedOnLoading(subject);

const SHARED = new Map<Check, Meets>([
  ...each([configExists, fileCase], always),
  ...each([modelType, olderType, droppedType], readsConfigByTransformers),
  [configFields, refusesField],
  ...each([tokenizerFiles, tokenizerClass, addedIds, olderTokenizer, rebuiltTokenizer], always),
  ...each([templateSyntax, templateRendering, turnEndToken, mappedClasses], always),
  [generationValues, readsGenerationValue],
  ...each([processorSettings, processorClass, processorFiles, olderProcessor], loadsProcessor),
  ...each([damagedShardsCheck], always),
  ...each([indexFileCheck, indexContentCheck, tensorLocationsCheck, unlistedShardsCheck], readsIndex),
  ...each([wrongPrefix, otherArchitecture], refusesNames),
  [wrapperNames, (context) => (context.facts.checkpoint.loader === 'peft' ? () => true : refusesNames(context))],
  ...each([layerCounts, layerKeys, missingParts, usualParts, declaredTowers, shapes, mistypedKeys], loadsTensors),
  [invalidPatterns, compilesPatterns],
  ...SHARED_FOR_ADAPTERS,
]);

export const vllmSharing: Engine = {
  loader: 'vllm',
  shared: SHARED,
  transformersUnder: (release) => featureNames('vllm', 'transformers', release),
};
