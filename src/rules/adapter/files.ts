import { defineFolderCheck, fails, loadsWrong } from '../../engine/check.js';
import { adapterFact } from '../../facts/adapter.js';
import { refusalText } from '../../facts/faults.js';
import { count } from '../../util/words.js';
import { GATHER } from '../advice.js';
import { jsonOutcomes } from '../small-files.js';
import { invalidAdapter } from './rules.js';

/** A file with one pair of factors is larger, by its names alone. */
const MIN_BYTES = { safetensors: 128, bin: 1000 };

export const adapterFiles = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the adapter',
  impacts: [fails('peft')],
  needs: { adapter: adapterFact },
  *run({ checkpoint, adapter: { file, weights, fullModel } }) {
    yield* jsonOutcomes(file, checkpoint, 'the adapter');
    const shards = weights?.files.shards ?? [];
    for (const shard of shards) {
      const { name, path, size, header, cause } = shard;
      // Beside a full model the adapter's weights are no checkpoint, so the rules for shards never see them.
      const damage = fullModel && (refusalText(shard) ?? (size === 0 && 'is empty'));
      if (damage) {
        const help = 'restore the file, or delete the adapter’s files if the model is merged';
        yield { subject: name, message: `${name} ${damage}, so the adapter does not load`, help, at: { file: path } };
      }
      if (header || cause || !size || size >= MIN_BYTES[name.endsWith('.bin') ? 'bin' : 'safetensors']) continue;
      yield {
        subject: shards.length > 1 ? `${name} empty` : 'empty',
        impacts: [loadsWrong(fullModel ? 'peft' : 'any')],
        message: `${name} is ${count(size, 'byte')}, too few to hold a tensor, so the adapter does nothing`,
        help: GATHER,
        at: { file: path },
        explains: [{ about: 'size' }, { about: 'shape' }],
      };
    }
  },
});
