import type { Unread } from '../../facts/unread.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { shorten } from '../../util/words.js';

/** For a check that the config's patterns put a stop to. */
export const undecidedSkip = (reason: string): Unread => ({
  unread: `which modules the quantization config covers: ${reason}`,
});

export const unknownFormSkip = ({ method }: Quantization): Unread => ({
  unread: `quantized modules: shard-lint does not know how this form of "${shorten(method, 40)}" is stored`,
});
