import { defineCheck, setKey, unsafeFix } from '../../engine/check.js';
import { converted } from '../../expect/convert/converted.js';
import { tensors } from '../../facts/basic.js';
import { asCount } from '../../formats/json/json.js';
import { isMtpName, stackLength } from '../../tensors/parameters.js';
import { missingComponent } from '../tensors/rules.js';
import { CONVERTER, convertCheck, NO_LOAD } from './facts.js';

export const mtpInConverter = defineCheck({
  ...convertCheck,
  rule: missingComponent,
  what: 'multi-token-prediction layers for llama.cpp',
  needs: { converted, tensors },
  *run({ converted: { config, facts, text, stated, value }, tensors: { series, root } }) {
    const depth = asCount(value('num_hidden_layers'));
    if (!facts.mtp || !depth) return;
    const declared = asCount(stated(facts.mtp) ?? value(facts.mtp)) ?? 0;
    const isApart = series.some(({ template }) => isMtpName(template));
    const isStored =
      isApart ||
      root.stacks.some(
        (stack) => /layers\.$/.test(stack.prefix) && !/vis/.test(stack.prefix) && stackLength(stack) > depth,
      );
    const key = [...text.key, facts.mtp];
    const problem = { subject: 'converter mtp', at: { file: config.path, key } };
    if (declared && !isStored) {
      const title = `set ${facts.mtp} to 0`;
      yield {
        ...problem,
        impacts: NO_LOAD,
        message: `${facts.mtp} is ${declared} and ${CONVERTER} counts those layers as blocks, but none is stored`,
        help: `copy the layers from the source model, or ${title}`,
        fix: unsafeFix(title, setKey(config, key, 0)),
      };
    } else if (isApart && !declared) {
      yield {
        ...problem,
        message: `${facts.mtp} counts no layer, and ${CONVERTER} then cannot map the stored ones`,
        help: `restore ${facts.mtp} from the source model’s config, or remove the tensors`,
      };
    }
  },
});
