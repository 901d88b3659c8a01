import { defineCheck, loadsWrong } from '../../engine/check.js';
import { converted, untried } from '../../expect/convert/converted.js';
import { headers } from '../../facts/basic.js';
import { CONVERTER, convertCheck } from './facts.js';

/** mlx-lm adds 1 to their norms as it saves them, and the converter adds it again. */
const SHIFTED_NORMS = ['qwen35', 'qwen35moe', 'qwen3next'];

export const mlxInConverter = defineCheck({
  ...convertCheck,
  what: 'converting MLX’s weights for llama.cpp',
  // Only the headers show that MLX wrote unquantized weights.
  needs: { converted, headers },
  *run({ checkpoint, converted: { facts } }) {
    if (!checkpoint.isMlx) return;
    if (!SHIFTED_NORMS.includes(facts.architecture)) return yield untried('that was not tried');
    yield {
      subject: 'converter mlx',
      impacts: [loadsWrong('llama.cpp', { does: 'computes wrong logits' })],
      message: `MLX stores the norms of this model with 1 added, and ${CONVERTER} adds it again`,
      help: 'convert the model that the MLX folder was made from',
    };
  },
});
