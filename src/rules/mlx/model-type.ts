import { newestName } from '../../data/releases.js';
import { defineCheck, valueAt } from '../../engine/check.js';
import { mlxModel } from '../../expect/mlx/model.js';
import { tensors } from '../../facts/basic.js';
import { typeOf } from '../../formats/config.js';
import { quoted } from '../../util/words.js';
import { ifNamed, inMlx, mlxCheck } from './facts.js';

export const typeInMlx = defineCheck({
  ...mlxCheck,
  what: 'the model against mlx-lm',
  needs: { model: mlxModel },
  optional: { tensors },
  run({ checkpoint, model, tensors }) {
    const { config } = model;
    const type = quoted(typeOf(config));
    const outcomes = inMlx(model, function* ({ hasType, learnt, unlearnt }) {
      if (config.value.model_file) {
        yield {
          subject: 'mlx model_file',
          effect: 'some-uses',
          message: 'model_file names code in the folder, which mlx-lm runs to build the model',
          help: 'load it with --trust-remote-code',
          at: valueAt(config, 'model_file'),
        };
      } else if (!hasType) {
        yield {
          subject: 'mlx model_type',
          stage: 'files',
          message: config.value.model_type
            ? `mlx-lm has no module for the model type ${type}`
            : 'there is no model_type',
          does: 'refuses it',
          help: `use a release or an MLX package that has the type; shard-lint knows up to ${newestName('mlx-lm')}`,
          at: valueAt(config, 'model_type'),
          explains: [{ about: 'target' }],
        };
      }
      const refused = tensors?.series.find(
        ({ template, forms }) => !forms.length && unlearnt?.refuses?.includes(template),
      );
      if (refused) {
        yield {
          subject: 'mlx layout',
          message: `mlx-lm's module for ${type} has no place for ${refused.template}, as transformers stores it`,
          does: 'refuses the weights',
          help: 'use the weights in the form that the model was first published in, or run it with another loader',
        };
      } else if (!hasType && checkpoint.isMlx) yield { unread: `it lacks the type ${type}`, isUnlearnt: true };
      else if (hasType && !learnt) yield { unread: `its tensors for ${type} were not learnt`, isUnlearnt: true };
      else if (learnt && !learnt.agrees && !checkpoint.isMlx)
        yield {
          what: 'what mlx-lm computes',
          unread: `a sample of ${type} did not match transformers`,
          isUnlearnt: true,
        };
    });
    // MLX wrote it, so some package or later release has the type.
    return ifNamed(Boolean(checkpoint.isMlx && config.value.model_type), outcomes);
  },
});
