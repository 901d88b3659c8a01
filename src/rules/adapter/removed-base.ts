import { defineCheck, oncePerFolder } from '../../engine/check.js';
import { fails, valueAt } from '../../engine/problem.js';
import { adapterConfig, removedBaseFact } from '../../facts/adapter.js';
import { quoted } from '../../util/words.js';
import { baseMismatch } from './rules.js';

export const removedBase = defineCheck({
  rule: baseMismatch,
  what: 'the adapter’s base model',
  impacts: [fails('peft')],
  appliesTo: oncePerFolder,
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
