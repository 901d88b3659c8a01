import { defineCheck, loadsWrong } from '../../engine/check.js';
import { hasForeignCode } from '../../expect/model-class.js';
import { type Wrapped, withoutWrapper } from '../../expect/wrappers.js';
import { config, files, index } from '../../facts/basic.js';
import type { Checkpoint, Files } from '../../facts/checkpoint.js';
import { tensorNames } from '../../tensors/parameters.js';
import { count } from '../../util/words.js';
import { ADVISORY_BEFORE_5 } from '../config/older.js';
import { renameTensors } from '../weights/renames.js';
import { comparison } from './facts.js';
import { misnamedTensors } from './rules.js';

const ADAPTER_TENSOR = /\.(lora|hada|lokr|oft|boft|ia3|vera)_|\.(modules_to_save|default)(\.|$)/;

function unwrapAdvice({ isPeft }: Wrapped, { loader }: Checkpoint): string {
  if (!isPeft) return 'unwrap the model before saving, or rename the tensors';
  return loader === 'diffusers'
    ? 'call fuse_lora() and then unload_lora_weights() on the pipeline before saving'
    : 'call merge_and_unload() before saving';
}

/** With its other names put right, a model would load without its adapter, or without what FSDP flattened. */
const needsMoreThanNames = (wrappers: readonly Wrapped[], { shards }: Files): boolean =>
  wrappers.some(({ isFlat }) => isFlat) ||
  (wrappers.some(({ isPeft }) => isPeft) &&
    shards.some(({ header }) => header?.names.some((name) => ADAPTER_TENSOR.test(name))));

export const wrapperNames = defineCheck({
  rule: misnamedTensors,
  what: 'wrappers in tensor names',
  impacts: [loadsWrong('own')],
  optional: { config, index },
  needs: { comparison, files },
  *run(facts) {
    const { checkpoint, config, comparison, files } = facts;
    for (const wrapper of comparison.wrappers) {
      const { text, source, isDoubtful, isFlat, series } = wrapper;
      const tensors = tensorNames(series.flatMap(({ parameters }) => parameters));
      // A model's own code may well have such a member, unless it is one of PyTorch's private names.
      const mayBeMember = checkpoint.loader === 'other' || (config && hasForeignCode(config) && !text.startsWith('_'));
      const modules = isFlat
        ? tensors.map((name) => name.replace(/\.?(_fsdp_wrapped_module\.)?_flat_param.*/, ''))
        : [];
      const does = 'does not find the weights and leaves them random';
      // A base_layer shows that an adapter was there, and nothing shows that it was merged.
      const safety = mayBeMember || text === 'base_layer' ? 'unsafe' : 'safe';
      const title = wrapper.leaves
        ? `shorten "${text}" to "${wrapper.leaves}" in tensor names`
        : `take "${text}" out of tensor names`;
      const found = new Set(tensors);
      const unwrap = (name: string): string => withoutWrapper(name, wrapper);
      // Only the attention and the MLP of a layer prove that its other members are wrapped too.
      const nameOf = (name: string): string =>
        found.has(name) || (text === 'module.' && !wrapper.pattern.test(name)) ? unwrap(name) : name;
      yield {
        ...(!needsMoreThanNames(comparison.wrappers, files) && renameTensors(facts, { title, safety }, nameOf)),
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
