import { defineCheck, fails } from '../../engine/check.js';
import { asCount, asObject, readJson } from '../../formats/json/json.js';
import { ranksOf, tensorsIn } from '../../formats/lora-names.js';
import { groupBy } from '../../util/collections.js';
import { invalidAdapter } from '../adapter/rules.js';
import { header, isLora, loraModules, modulesText } from './facts.js';

const KEY = 'lora_adapter_metadata';
const HELP = `correct ${KEY} in the file's metadata; without it, diffusers takes the rank from the tensors, and lora_alpha to be the same`;

/** diffusers keeps the LoraConfig of each part in the file's header, and builds the adapter from that. */
export const loraMetadata = defineCheck({
  rule: invalidAdapter,
  what: 'the config in the header of the LoRA',
  impacts: [fails('diffusers', { since: '0.34', does: 'refuses the file' })],
  appliesTo: isLora,
  needs: { header, modules: loraModules },
  *run({ header, modules }) {
    const text = header.metadata?.[KEY];
    if (!text) return;
    const config = asObject(readJson(Buffer.from(text)).value);
    if (!config) return yield { subject: KEY, message: `${KEY} in the header is no JSON object`, help: HELP };
    for (const [part, ofPart] of groupBy(modules, ({ name }) => name.split('.', 1)[0])) {
      const rank = asCount(config[`${part}.r`]);
      if (!rank || Object.keys(asObject(config[`${part}.rank_pattern`]) ?? {}).length) continue;
      const wrong = ofPart.filter((module) => (ranksOf(module).down ?? rank) !== rank);
      const [first] = wrong.map(ranksOf);
      if (first)
        yield {
          subject: `${part}.r`,
          message: `${KEY} says that ${part}.r is ${rank}, but the rank is ${first.down} in ${modulesText(wrong)}`,
          help: HELP,
          tensors: tensorsIn(wrong),
        };
    }
  },
});
