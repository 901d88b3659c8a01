import type { Fact } from '../../../facts/context.js';
import { asString } from '../../../formats/json/json.js';
import type { Tensors } from '../../../tensors/model.js';
import type { Quantization } from '../../../tensors/quant/types.js';
import { nameOf } from '../../../util/paths.js';

export interface Declared extends Quantization {
  /** `quant_method` as vLLM spells it. */
  readonly name: string;
  readonly isSidecar: boolean;
}

/** The quantization config that vLLM finds by itself. One with no `quant_method` is none to it. */
export function declaredToVllm({ quantization }: Tensors): Declared | undefined {
  if (!quantization) return undefined;
  const file = nameOf(quantization.file);
  if (file === 'hf_quant_config.json') return { ...quantization, name: 'modelopt', isSidecar: true };
  const name = asString(quantization.settings.quant_method)?.toLowerCase();
  if (!name || !quantization.key.length) return undefined;
  return { ...quantization, name: name.replace('compressed_tensors', 'compressed-tensors'), isSidecar: false };
}

export const declared: Fact<Declared | undefined> = ({ facts: { tensors } }) => tensors && declaredToVllm(tensors);
