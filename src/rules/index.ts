import type { Rule } from '../engine/check.js';
import { baseMismatch } from './adapter/base-mismatch.js';
import { invalidAdapter } from './adapter/invalid-adapter.js';
import { invalidChatTemplate } from './chat/invalid-chat-template.js';
import { invalidGenerationConfig } from './chat/invalid-generation-config.js';
import { missingCode } from './code/missing-code.js';
import { invalidConfig } from './config/invalid-config.js';
import { unsupportedByTarget } from './config/unsupported-by-target.js';
import { ggufTensorMismatch } from './gguf/gguf-tensor-mismatch.js';
import { invalidGguf } from './gguf/invalid-gguf.js';
import { lfsMismatch } from './git/lfs-mismatch.js';
import { missingLfsObject } from './git/missing-lfs-object.js';
import { unstagedFile } from './git/unstaged-file.js';
import { vanishedTensors } from './history/vanished-tensors.js';
import { invalidPipeline } from './pipeline/invalid-pipeline.js';
import { invalidProcessor } from './processor/invalid-processor.js';
import { missingPreprocessor } from './processor/missing-preprocessor.js';
import { incompleteQuantGroup } from './quant/incomplete-quant-group.js';
import { quantConfigMismatch } from './quant/quant-config-mismatch.js';
import { inconsistentLayers } from './tensors/inconsistent-layers.js';
import { misnamedTensors } from './tensors/misnamed-tensors.js';
import { missingComponent } from './tensors/missing-component.js';
import { shapeMismatch } from './tensors/shape-mismatch.js';
import { unusedTensors } from './tensors/unused-tensors.js';
import { invalidTokenizer } from './tokenizer/invalid-tokenizer.js';
import { unusedIgnore } from './unused-ignore.js';
import { hashMismatch } from './values/hash-mismatch.js';
import { nonFiniteValues } from './values/non-finite-values.js';
import { zeroedValues } from './values/zeroed-values.js';
import { implausibleSize } from './weights/implausible-size.js';
import { indexMismatch } from './weights/index-mismatch.js';
import { invalidIndex } from './weights/invalid-index.js';
import { invalidShard } from './weights/invalid-shard.js';
import { leftoverWeights } from './weights/leftover-weights.js';
import { missingIndex } from './weights/missing-index.js';
import { missingShard } from './weights/missing-shard.js';

/** In the order in which a loader would meet the faults. */
export const BUILT_IN_RULES: readonly Rule[] = [
  lfsMismatch,
  invalidPipeline,
  invalidConfig,
  missingCode,
  invalidIndex,
  missingIndex,
  missingShard,
  missingLfsObject,
  invalidShard,
  invalidGguf,
  ggufTensorMismatch,
  leftoverWeights,
  indexMismatch,
  misnamedTensors,
  invalidAdapter,
  baseMismatch,
  quantConfigMismatch,
  incompleteQuantGroup,
  inconsistentLayers,
  missingComponent,
  shapeMismatch,
  unusedTensors,
  implausibleSize,
  invalidTokenizer,
  invalidChatTemplate,
  invalidGenerationConfig,
  invalidProcessor,
  missingPreprocessor,
  unstagedFile,
  unsupportedByTarget,
  hashMismatch,
  nonFiniteValues,
  zeroedValues,
  vanishedTensors,
];

/** A rule as settings and documentation see it. */
export type RuleInfo = Pick<Rule, 'id' | 'severity' | 'docs'> & Partial<Pick<Rule, 'needs'>>;

/** All that can appear in a report, with `unused-ignore`, which comes from the settings. */
export const knownRules = (plugins: readonly Rule[] = []): RuleInfo[] => [...BUILT_IN_RULES, unusedIgnore, ...plugins];
