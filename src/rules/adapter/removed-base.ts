import { defineFolderCheck, fails, valueAt } from '../../engine/check.js';
import { adapterConfig, removedBaseFact } from '../../facts/adapter.js';
import { quoted } from '../../util/words.js';
import { baseMismatch } from './rules.js';

export const removedBase = defineFolderCheck({
  rule: baseMismatch,
  what: 'the adapter’s base model',
  impacts: [fails('peft')],
  needs: { folder: removedBaseFact, config: adapterConfig },
  *run({ folder, config }) {
    yield {
      subject: 'base',
      message: `this change takes the base model out of ${folder}, so peft no longer finds ${quoted(config.base)} here`,
      help: 'restore the base model, or set base_model_name_or_path to where it is now',
      at: valueAt(config, 'base_model_name_or_path'),
    };
  },
});
