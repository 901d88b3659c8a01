import { defineFolderCheck, fails, loadsWrong } from '../../engine/check.js';
import { adapterFact, adapterTensors } from '../../facts/adapter.js';
import { nameList } from '../../util/ranges.js';
import { agree } from '../../util/words.js';
import { GATHER } from '../advice.js';
import { invalidAdapter } from './rules.js';

export const emptyTensors = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the adapter’s tensors',
  impacts: [fails('peft')],
  needs: { adapter: adapterFact, tensors: adapterTensors },
  *run({ adapter: { file, config, weights, fullModel }, tensors: { byName } }) {
    const empty = [...byName.values()].filter(({ layout }) => layout?.bytes === 0).map(({ name }) => name);
    const isAll = empty.length === byName.size;
    // AdaLoRA prunes some ranks to zero.
    if (!isAll && (!empty.length || config?.method !== 'LORA')) return;
    yield {
      subject: 'empty',
      impacts: [(empty.length ? fails : loadsWrong)(isAll && !fullModel ? 'any' : 'peft')],
      message: empty.length
        ? `${nameList(empty, 2)} ${agree(empty.length, 'is', 'are')} empty, so loading fails`
        : 'the adapter has no tensor, so it does nothing',
      help: GATHER,
      tensors: empty,
      at: { file: weights?.checkpoint.path ?? file.path },
      about: 'shape',
      // Weights that were not saved at all are not peculiar to adapters, so the general finding leads.
      stage: isAll ? 'values' : undefined,
    };
  },
});
