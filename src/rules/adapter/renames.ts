import type { Fixing } from '../../engine/check.js';
import { type Misnaming, WRAPPER } from '../../expect/adapter-modules.js';
import type { Adapter } from '../../facts/adapter.js';
import { PEFT_PREFIX, readAdapterKey } from '../../formats/adapter.js';
import { shorten } from '../../util/words.js';
import { renameTensors } from '../renames.js';

/** As `get_peft_model_state_dict` has it. */
function withoutAdapterName(name: string, adapterName: string, method?: string): string {
  const key = readAdapterKey(name, method);
  if (!key) return name.replace(`.modules_to_save.${adapterName}.`, '.');
  if (key.adapterName !== adapterName) return name;
  return `${key.module}.${key.member.replace(/^(lora_magnitude_vector)\.weight$/, '$1')}`;
}

/** The modules that are saved whole get their new names too. */
export function misnamingFix(kind: Misnaming, { weights, config }: Adapter, adapterName = ''): Fixing {
  if (!weights) return {};
  const safe = (title: string, nameOf: (name: string) => string) =>
    renameTensors(weights, { title, safety: 'safe' }, nameOf);
  switch (kind) {
    case 'wrapper':
      return safe('take the wrapper out of tensor names', (name) => name.replace(WRAPPER, ''));
    case 'doubled prefix':
      return safe(`keep one "${PEFT_PREFIX}" in each name`, (name) =>
        name.replace(/(base_model\.model\.)+/, PEFT_PREFIX),
      );
    case 'no prefix':
      // Whoever loads it with set_peft_model_state_dict into a plain model needs the names as they are.
      return renameTensors(weights, { title: `put "${PEFT_PREFIX}" before each name`, safety: 'unsafe' }, (name) =>
        name.replace(WRAPPER, '').startsWith('base_model.') ? name : PEFT_PREFIX + name.replace(WRAPPER, ''),
      );
    case 'adapter name': {
      const names = [...(weights.tensors?.byName.keys() ?? [])];
      const other = names
        .map((name) => readAdapterKey(name, config?.method)?.adapterName)
        .find((one) => one && one !== adapterName);
      const title = `take ".${shorten(adapterName, 40)}" out of each name`;
      if (other) return { refusal: `cannot ${title}: the file holds the adapter "${shorten(other, 40)}" too` };
      return safe(title, (name) => withoutAdapterName(name, adapterName, config?.method));
    }
  }
}
