import { breaksSomeUses, defineCheck } from '../../engine/check.js';
import { config, files, tensors } from '../../facts/basic.js';
import { DEPTH_FIELDS, fieldIn, fieldText, mtpCount, sectionsOf, textSection, typeOf } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { isMtpName, stackLength, tensorNames } from '../../tensors/parameters.js';
import { nameList } from '../../util/ranges.js';
import { list } from '../../util/words.js';
import { comparison, hasKnownLoader, isDraft } from './facts.js';
import { missingComponent } from './rules.js';

/** Published with `mtp.` tensors that its config does not count. */
const UNCOUNTED_MTP = 'qwen3_next';

/** Under names of their own, or as layers past the depth. */
export const storesMtp = ({ series, root }: Tensors, depth: number): boolean =>
  series.some(({ template }) => isMtpName(template)) ||
  root.stacks.some(
    (stack) => stackLength(stack) > depth && /layers\.$/.test(stack.prefix) && !/vis/.test(stack.prefix),
  );

export const mtpLayers = defineCheck({
  rule: missingComponent,
  what: 'multi-token-prediction layers',
  impacts: [breaksSomeUses('own')],
  appliesTo: hasKnownLoader,
  needs: { config, tensors, files, comparison },
  *run({ config, tensors, files, comparison }) {
    if (isDraft(comparison, config, tensors)) return;
    const field = mtpCount(config);
    const depth = fieldIn(textSection(config), DEPTH_FIELDS)?.value;
    const apart = tensors.series.filter(({ template }) => isMtpName(template));
    if (field && depth && !storesMtp(tensors, depth)) {
      const sidecars = files.names.filter((name) => /mtp.*\.safetensors$/.test(name));
      yield {
        subject: 'mtp',
        about: 'mtp',
        message: `${fieldText(field)}, but the checkpoint has no multi-token-prediction layer; transformers does not need one, but speculative decoding in vLLM and SGLang does`,
        help: sidecars.length
          ? `list the tensors of ${list(sidecars)} in the index`
          : `copy the layers from the source model, or set ${field.key.at(-1)} to 0`,
        at: { file: config.path, key: field.key },
      };
    }
    const isMentioned = sectionsOf(config.value).some(({ value }) =>
      Object.keys(value).some((name) => /mtp|nextn/.test(name)),
    );
    if (apart.length && !isMentioned && comparison.catalogueDiff && typeOf(config) !== UNCOUNTED_MTP) {
      const names = tensorNames(apart.flatMap(({ parameters }) => parameters));
      yield {
        subject: 'uncounted mtp',
        about: 'mtp',
        message: `the config counts no multi-token-prediction layer, so no loader uses ${nameList(names, 1)}`,
        help: 'restore the count from the source model’s config, or remove the tensors',
        tensors: names,
      };
    }
  },
});
