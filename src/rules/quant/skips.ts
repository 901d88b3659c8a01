import type { Skip } from '../../engine/check.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { shorten } from '../../util/words.js';

/** For a check that the config's patterns put a stop to. */
export const undecidedSkip = (reason: string): Skip => ({
  skipped: `which modules the quantization config covers: ${reason}`,
});

export const unknownFormSkip = ({ method }: Quantization): Skip => ({
  skipped: `quantized modules: shard-lint does not know how this form of "${shorten(method, 40)}" is stored`,
});
