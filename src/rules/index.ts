import { implausibleSize } from './files/implausible-size.js';
import { indexMismatch } from './files/index-mismatch.js';
import { invalidConfig } from './files/invalid-config.js';
import { invalidIndex } from './files/invalid-index.js';
import { invalidShard } from './files/invalid-shard.js';
import { leftoverWeights } from './files/leftover-weights.js';
import { missingIndex } from './files/missing-index.js';
import { missingLfsObject } from './files/missing-lfs-object.js';
import { missingShard } from './files/missing-shard.js';
import { unstagedFile } from './files/unstaged-file.js';
import { baseMismatch } from './folder/base-mismatch.js';
import { invalidAdapter } from './folder/invalid-adapter.js';
import { invalidChatTemplate } from './folder/invalid-chat-template.js';
import { invalidGenerationConfig } from './folder/invalid-generation-config.js';
import { invalidPipeline } from './folder/invalid-pipeline.js';
import { invalidProcessor } from './folder/invalid-processor.js';
import { invalidTokenizer } from './folder/invalid-tokenizer.js';
import { missingCode } from './folder/missing-code.js';
import { missingPreprocessor } from './folder/missing-preprocessor.js';
import { unsupportedByTarget } from './folder/unsupported-by-target.js';
import { ggufTensorMismatch } from './gguf/gguf-tensor-mismatch.js';
import { invalidGguf } from './gguf/invalid-gguf.js';
import { lfsMismatch } from './git/lfs-mismatch.js';
import { incompleteQuantGroup } from './quant/incomplete-quant-group.js';
import { quantConfigMismatch } from './quant/quant-config-mismatch.js';
import type { Rule } from './rule.js';
import { inconsistentLayers } from './tensors/inconsistent-layers.js';
import { misnamedTensors } from './tensors/misnamed-tensors.js';
import { missingComponent } from './tensors/missing-component.js';
import { shapeMismatch } from './tensors/shape-mismatch.js';
import { unusedTensors } from './tensors/unused-tensors.js';
import { vanishedTensors } from './tensors/vanished-tensors.js';
import { unusedIgnore } from './unused-ignore.js';
import { hashMismatch } from './values/hash-mismatch.js';
import { nonFiniteValues } from './values/non-finite-values.js';
import { zeroedValues } from './values/zeroed-values.js';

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
