import { defineCheck, setKey, unsafeFix } from '../../engine/check.js';
import { converted, mtpLayersOf } from '../../expect/convert/converted.js';
import { tensors } from '../../facts/basic.js';
import { asCount } from '../../formats/json/json.js';
import { isMtpName } from '../../tensors/parameters.js';
import { storesMtp } from '../tensors/mtp-layers.js';
import { missingComponent } from '../tensors/rules.js';
import { CONVERTER, convertCheck, NO_LOAD } from './facts.js';

export const mtpInConverter = defineCheck({
  ...convertCheck,
  rule: missingComponent,
  what: 'multi-token-prediction layers for llama.cpp',
  needs: { converted, tensors },
  *run({ converted, tensors }) {
    const { config, facts, text, value } = converted;
    const depth = asCount(value('num_hidden_layers'));
    if (!facts.mtp || !depth) return;
    const declared = mtpLayersOf(converted);
    const isApart = tensors.series.some(({ template }) => isMtpName(template));
    const key = [...text.key, facts.mtp];
    const problem = {
      subject: 'converter mtp',
      stage: 'names',
      explains: [{ about: 'mtp' }],
      at: { file: config.path, key },
    } as const;
    if (declared && !storesMtp(tensors, depth)) {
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
