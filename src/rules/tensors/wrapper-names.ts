import { defineCheck, loadsWrong } from '../../engine/check.js';
import { hasForeignCode } from '../../expect/model-class.js';
import type { Wrapped } from '../../expect/wrappers.js';
import { config } from '../../facts/basic.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { tensorNames } from '../../tensors/parameters.js';
import { count } from '../../util/words.js';
import { ADVISORY_BEFORE_5 } from '../config/older.js';
import { comparison } from './facts.js';
import { misnamedTensors } from './rules.js';

function unwrapAdvice({ isPeft }: Wrapped, { loader }: Checkpoint): string {
  if (!isPeft) return 'unwrap the model before saving, or rename the tensors';
  return loader === 'diffusers'
    ? 'call fuse_lora() and then unload_lora_weights() on the pipeline before saving'
    : 'call merge_and_unload() before saving';
}

export const wrapperNames = defineCheck({
  rule: misnamedTensors,
  what: 'wrappers in tensor names',
  impacts: [loadsWrong('own')],
  optional: { config },
  needs: { comparison },
  *run({ checkpoint, config, comparison }) {
    for (const wrapper of comparison.wrappers) {
      const { text, source, isDoubtful, isFlat, series } = wrapper;
      const tensors = tensorNames(series.flatMap(({ parameters }) => parameters));
      // A model's own code may well have such a member, unless it is one of PyTorch's private names.
      const mayBeMember = checkpoint.loader === 'other' || (config && hasForeignCode(config) && !text.startsWith('_'));
      const modules = isFlat
        ? tensors.map((name) => name.replace(/\.?(_fsdp_wrapped_module\.)?_flat_param.*/, ''))
        : [];
      const does = 'does not find the weights and leaves them random';
      yield {
        subject: text,
        impacts: isDoubtful ? [loadsWrong('transformers', { ...ADVISORY_BEFORE_5, does })] : undefined,
        unproven: mayBeMember,
        message: `${count(tensors.length, 'tensor name has', 'tensor names have')} "${text}" from ${source}${isDoubtful ? '' : `, so the loader ${does}`}`,
        help: unwrapAdvice(wrapper, checkpoint),
        tensors,
        explains: [
          isFlat ? { about: 'missing', tensors: modules.includes('') ? undefined : modules } : { about: 'wrapper' },
          { about: 'unexpected', tensors },
        ],
      };
    }
  },
});
