import { defineCheck, fails } from '../../engine/check.js';
import { modelConfig } from '../../facts/model-config.js';
import { asObject } from '../../formats/json/json.js';
import { mlxCheck } from './facts.js';

const REFUSES = { does: 'cannot unpack the weights' };

export const packedByMlx = defineCheck({
  ...mlxCheck,
  what: 'whether MLX quantized the model',
  impacts: [fails('transformers', REFUSES), fails('vllm', REFUSES)],
  needs: { config: modelConfig },
  *run({ config: { path, value } }) {
    if (!asObject(value.quantization)?.bits || asObject(value.quantization_config)?.quant_method) return;
    yield {
      subject: 'mlx packed',
      stage: 'files',
      message: 'the model is quantized for MLX',
      help: 'load it with mlx-lm, or use the model that it was converted from',
      at: { file: path, key: ['quantization'] },
    };
  },
});
