import { typeFeature } from '../../data/libraries.js';
import { supports } from '../../data/releases.js';
import { defineCheck } from '../../engine/check.js';
import * as basic from '../../facts/basic.js';
import type { Checkpoint, Config } from '../../facts/checkpoint.js';
import { hasRemoteCode, sectionsOf } from '../../formats/config.js';
import { asString } from '../../formats/json/json.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree } from '../../util/words.js';
import { placeOf, zerosCheck } from './facts.js';
import { kindOf, OFFSET_NORMS } from './kinds.js';
import { hasCancelledBlocks, isAllZero } from './zero-scales.js';

type Norms = 'factors' | 'offsets' | 'unknown';

/** Whether the model's norms are stored as factors, or as offsets from one. */
function normsOf(checkpoint: Checkpoint, config?: Config): Norms {
  // llama.cpp's converter adds the one.
  if (checkpoint.format === 'gguf') return 'factors';
  if (!config) return 'unknown';
  const types = sectionsOf(config.value).flatMap(({ value }) => asString(value.model_type) ?? []);
  if (types.some((type) => OFFSET_NORMS.test(type))) return 'offsets';
  if (checkpoint.loader === 'diffusers') return 'factors';
  const isKnown = supports('transformers', typeFeature(config.value.model_type));
  return isKnown && !hasRemoteCode(config) ? 'factors' : 'unknown';
}

export const zeroTensors = defineCheck({
  ...zerosCheck,
  what: 'tensors of zeros',
  optional: { tensors: basic.tensors, config: basic.config },
  *run({ zeros, tensors, config, checkpoint }) {
    yield* zeros.skips;
    const norms = normsOf(checkpoint, config);
    for (const [kind, ofKind] of groupBy(zeros.intact, kindOf)) {
      const zeroed = ofKind.filter((tensor) => isAllZero(tensor) && !hasCancelledBlocks(tensor));
      const [first] = zeroed;
      if (!first) continue;
      const areAll = zeroed.length === ofKind.length;
      const statement = `${nameList(namesOf(zeroed), 2)} ${agree(zeroed.length, 'is', 'are')} all zeros`;
      const common = { subject: `zero ${kind}`, at: placeOf(first, tensors), tensors: namesOf(zeroed) };
      const help = 'restore the values from the source model, or save again';
      if (kind === 'tokens')
        yield { ...common, message: `${statement}, so the model cannot tell one token from another`, help };
      if (kind === 'matrix') {
        const message = `${statement}; unless that is meant, as in a layer added for further training, the model computes without ${agree(zeroed.length, 'it', 'them')}`;
        yield { ...common, unproven: true, message, help };
      }
      if (kind === 'fresh' && areAll) {
        const message = `${statement}, as before training, so the adapter changes nothing`;
        yield {
          ...common,
          unproven: true,
          message,
          help: 'save the adapter after training; under DeepSpeed or FSDP, gather its weights first',
        };
      }
      if (kind === 'norm' && norms === 'factors')
        yield { ...common, message: `${statement}, and nothing passes through such a norm`, help };
      if (kind === 'norm' && norms === 'unknown' && !areAll) {
        const message = `${statement}; unless this model stores norms as offsets from one, nothing passes through such a norm`;
        yield { ...common, unproven: true, message, help };
      }
    }
  },
});
