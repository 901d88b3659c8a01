import type { Check } from '../../engine/check.js';
import { architecture, remoteCode } from './architecture.js';
import { configValuesInVllm } from './config-values.js';
import { configFieldsInVllm } from './fields.js';
import { mistralFormat, shardsInSubfolder, strayFiles } from './files.js';
import { loraChecks } from './lora/index.js';
import { preprocessorInVllm } from './preprocessor.js';
import { checks as quant } from './quant/index.js';
import { tiedInVllm } from './tied-embeddings.js';
import { unexpectedInVllm } from './unexpected-keys.js';

export { vllmSharing as sharing } from './shared.js';

export const checks: readonly Check[] = [
  architecture,
  remoteCode,
  mistralFormat,
  strayFiles,
  shardsInSubfolder,
  configFieldsInVllm,
  configValuesInVllm,
  ...loraChecks,
  preprocessorInVllm,
  ...quant,
  unexpectedInVllm,
  tiedInVllm,
];
