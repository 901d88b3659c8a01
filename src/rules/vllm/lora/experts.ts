import type { VllmClass } from '../../../data/vllm.js';
import type { Config } from '../../../facts/checkpoint.js';
import { expertCount, textSection } from '../../../formats/config.js';
import { groupBy } from '../../../util/collections.js';
import type { LoraModule } from './keys.js';
import { FUSED_EXPERTS } from './placement.js';

/** vLLM packs a layer's experts into one LoRA, and needs every projection of each. These are in layers with a gap. */
export function partialExperts(modules: readonly LoraModule[], { loraNames = [] }: VllmClass, base?: Config) {
  const experts = (base && expertCount(textSection(base))?.value) ?? 0;
  const projections = loraNames.filter((name) => name.startsWith('experts.')).length;
  const byLayer = groupBy(
    modules.filter(({ name }) => name.includes('.experts')),
    ({ name }) => name.slice(0, name.indexOf('.experts')),
  );
  return [...byLayer.values()].flatMap((layer) =>
    layer.length < (FUSED_EXPERTS.test(layer[0].name) ? 2 : experts * projections) ? layer : [],
  );
}
