import { defineCheck, type Fix, loadsWrong } from '../../engine/check.js';
import type { Comparison } from '../../expect/compare.js';
import { hasForeignCode } from '../../expect/model-class.js';
import { type Wrapped, withoutWrapper } from '../../expect/wrappers.js';
import { config, files, index } from '../../facts/basic.js';
import type { Checkpoint, Files } from '../../facts/checkpoint.js';
import { tensorNames } from '../../tensors/parameters.js';
import { count } from '../../util/words.js';
import { ADVISORY_BEFORE_5 } from '../older.js';
import { renameTensors } from '../renames.js';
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

function fixOf({ text, leaves }: Wrapped, { catalogueDiff }: Comparison, mayBeMember?: boolean): Omit<Fix, 'edits'> {
  // Only the catalogue can tell that a repeat is not meant, and nothing tells that a base_layer's adapter was merged.
  const isSure = !mayBeMember && text !== 'base_layer' && (!leaves || catalogueDiff);
  const title = leaves ? `shorten "${text}" to "${leaves}" in tensor names` : `take "${text}" out of tensor names`;
  return { title, safety: isSure ? 'safe' : 'unsafe', isForAnyTarget: true };
}

/** `found` are the tensors that show the wrapper. Others can be in it without showing that. */
function unwrapping(wrapper: Wrapped, found: readonly string[], { shards }: Files): (name: string) => string {
  const shows = new Set(found);
  const isAroundAll =
    wrapper.text === 'model.model.' &&
    shards.every(({ header }) => header?.names.every((name) => name.startsWith('model.')));
  return (name) => {
    if (shows.has(name) || (wrapper.text === 'module.' && !wrapper.pattern.test(name)))
      return withoutWrapper(name, wrapper);
    return isAroundAll && !wrapper.pattern.test(name) ? name.replace(/^model\./, '') : name;
  };
}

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
      yield {
        ...(!needsMoreThanNames(comparison.wrappers, files) &&
          renameTensors(facts, fixOf(wrapper, comparison, mayBeMember), unwrapping(wrapper, tensors, files))),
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
