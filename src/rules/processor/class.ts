import { isKnownClass } from '../../data/libraries.js';
import { defineFolderCheck, fails, valueAt } from '../../engine/check.js';
import { builtInConfig } from '../../facts/model-config.js';
import { processor } from '../../facts/processor.js';
import { asString } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { invalidProcessor } from './rules.js';

export const processorClass = defineFolderCheck({
  rule: invalidProcessor,
  what: 'the class of the processor',
  impacts: [fails('own')],
  needs: { processor, config: builtInConfig },
  *run({ processor: { main, image, audio } }) {
    if (main?.value.auto_map) return;
    for (const field of ['image_processor_type', 'feature_extractor_type']) {
      const part = [main, image, audio].find((part) => {
        const name = asString(part?.value[field]);
        return name && !part?.value.auto_map && !isKnownClass(name);
      });
      if (!part) continue;
      yield {
        subject: field,
        unproven: true,
        message: `there is no class ${quoted(part.value[field])} and no auto_map for it, so the processor fails to load, unless a newer transformers has it`,
        help: 'correct the name, or add auto_map and its code',
        at: valueAt(part.file, ...part.key, field),
      };
    }
  },
});
