import { defineCheck, fails } from '../../../engine/check.js';
import { files } from '../../../facts/basic.js';
import { nameOf } from '../../../util/paths.js';
import { SAVE_AGAIN } from '../../adapter/wording.js';
import { loraCheck } from './facts.js';

const READ = /^adapter_model\.(safetensors|bin|pt)$/;

export const loraFiles = defineCheck({
  ...loraCheck,
  what: 'the adapter’s file against vLLM',
  needs: { files },
  *run({ checkpoint: { path, format }, files: { names } }) {
    if (format === 'none' || names.some((name) => READ.test(name))) return;
    yield {
      subject: 'vllm file',
      impacts: [fails('vllm', { does: 'finds no tensors' })],
      message: `the adapter is stored as ${nameOf(path)}, and not as the one file adapter_model.safetensors`,
      help: SAVE_AGAIN,
    };
  },
});
