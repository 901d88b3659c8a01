import { defineCheck } from '../../engine/check.js';
import { mlxModel } from '../../expect/mlx/model.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { ifNamed, inMlx, mlxCheck } from './facts.js';

export const tokenizerInMlx = defineCheck({
  ...mlxCheck,
  what: 'the tokenizer that mlx-lm needs',
  needs: { model: mlxModel },
  optional: { tokenizer },
  run({ checkpoint, model, tokenizer }) {
    const outcomes = inMlx(model, function* ({ hasType }) {
      if (tokenizer || !hasType) return;
      if (checkpoint.require === 'index') return yield { unread: 'there are no such files' };
      yield {
        subject: 'mlx tokenizer',
        message: 'there are no tokenizer files',
        does: 'cannot load or convert the folder',
        help: 'call tokenizer.save_pretrained() on this folder, or copy the files from the source model',
        at: { file: model.config.path },
        lacks: ['tokenizer_config.json'],
        explains: [{ about: 'preprocessor' }],
      };
    });
    // With no target this stays the warning that every folder gets, since a part of a pipeline has none either.
    return ifNamed(true, outcomes);
  },
});
