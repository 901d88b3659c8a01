import type { Check, Rule } from '../engine/check.js';
import { incompatiblePin } from '../engine/pins.js';
import { CannotRun } from '../util/errors.js';
import * as adapter from './adapter/rules.js';
import * as card from './card/rules.js';
import * as chat from './chat/rules.js';
import * as code from './code/rules.js';
import * as config from './config/rules.js';
import * as gguf from './gguf/rules.js';
import * as git from './git/rules.js';
import * as history from './history/rules.js';
import * as lock from './lock/rules.js';
import * as onnx from './onnx/rules.js';
import * as pipeline from './pipeline/rules.js';
import * as processor from './processor/rules.js';
import * as quant from './quant/rules.js';
import * as tensors from './tensors/rules.js';
import * as tokenizer from './tokenizer/rules.js';
import * as training from './training/rules.js';
import * as values from './values/rules.js';
import * as weights from './weights/rules.js';

/** About the settings and not a checkpoint, so it has no check: `settings-file.ts` reports it. */
export const unusedIgnore: Rule = { id: 'unused-ignore', severity: 'warning' };

/** In the order in which a loader would meet their problems. */
export const BUILT_IN_RULES: readonly Rule[] = [
  weights.interruptedFix,
  git.lfsMismatch,
  pipeline.invalidPipeline,
  config.invalidConfig,
  code.missingCode,
  weights.invalidIndex,
  weights.missingIndex,
  weights.missingShard,
  git.missingLfsObject,
  weights.invalidShard,
  gguf.invalidGguf,
  gguf.ggufTensorMismatch,
  onnx.invalidOnnx,
  weights.leftoverWeights,
  weights.indexMismatch,
  tensors.misnamedTensors,
  adapter.invalidAdapter,
  adapter.baseMismatch,
  quant.quantConfigMismatch,
  quant.incompleteQuantGroup,
  tensors.inconsistentLayers,
  tensors.missingComponent,
  tensors.shapeMismatch,
  tensors.unusedTensors,
  weights.implausibleSize,
  tokenizer.invalidTokenizer,
  chat.invalidChatTemplate,
  chat.invalidGenerationConfig,
  processor.invalidProcessor,
  processor.missingPreprocessor,
  training.invalidTrainingState,
  card.invalidModelCard,
  git.unstagedFile,
  lock.invalidLock,
  config.unsupportedByTarget,
  incompatiblePin,
  values.hashMismatch,
  values.nonFiniteValues,
  values.zeroedValues,
  history.vanishedTensors,
];

/** All that can appear in a report. */
export const knownRules = (plugins: readonly Check[] = []): Rule[] => [
  ...BUILT_IN_RULES,
  unusedIgnore,
  ...plugins.map(({ rule }) => rule),
];

export function ruleNamed(id: string, rules: readonly Rule[]): Rule {
  const rule = rules.find((known) => known.id === id);
  if (!rule) throw new CannotRun(`there is no rule ${id}; the rules are ${rules.map((known) => known.id).join(', ')}`);
  return rule;
}
