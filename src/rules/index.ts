import type { Check } from '../engine/check.js';
import { checks as adapter } from './adapter/index.js';
import { checks as card } from './card/index.js';
import { checks as chat } from './chat/index.js';
import { checks as code } from './code/index.js';
import { checks as config } from './config/index.js';
import { checks as gguf } from './gguf/index.js';
import { checks as git } from './git/index.js';
import { checks as history } from './history/index.js';
import { checks as lock } from './lock/index.js';
import { checks as onnx } from './onnx/index.js';
import { BUILT_IN_RULES } from './pages.js';
import { checks as pipeline } from './pipeline/index.js';
import { checks as processor } from './processor/index.js';
import { checks as quant } from './quant/index.js';
import { sharedWith } from './sharing.js';
import { checks as standalone } from './standalone/index.js';
import { checks as tensors } from './tensors/index.js';
import { checks as tokenizer } from './tokenizer/index.js';
import { checks as training } from './training/index.js';
import { checks as values } from './values/index.js';
import { checks as vllm } from './vllm/index.js';
import { vllmSharing } from './vllm/shared.js';
import { checks as weights } from './weights/index.js';

/** In the order of their rules. */
export const BUILT_IN_CHECKS: readonly Check[] = [
  adapter,
  card,
  chat,
  code,
  config,
  gguf,
  git,
  history,
  lock,
  onnx,
  pipeline,
  processor,
  quant,
  standalone,
  tensors,
  tokenizer,
  training,
  values,
  vllm,
  weights,
]
  .flat()
  .map(sharedWith(vllmSharing))
  .sort((a, b) => BUILT_IN_RULES.indexOf(a.rule) - BUILT_IN_RULES.indexOf(b.rule));
