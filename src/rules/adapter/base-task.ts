import { memberOf } from '../../data/entry.js';
import { breaksSomeUses, defineFolderCheck, unsafeFix, valueAt } from '../../engine/check.js';
import { baseClasses } from '../../expect/base-class.js';
import { adapterConfig } from '../../facts/adapter.js';
import { TASK_CLASSES } from '../../formats/adapter.js';
import { setTo } from '../edits.js';
import { baseMismatch } from './rules.js';

const GENERATING = ['CAUSAL_LM', 'SEQ_2_SEQ_LM'];

/** Training works under either task, so one that was copied from an example shows only on loading. */
export const baseTask = defineFolderCheck({
  rule: baseMismatch,
  what: 'the adapter’s task against its base model',
  impacts: [breaksSomeUses('peft')],
  needs: { config: adapterConfig, classes: baseClasses },
  *run({ config, classes: { model, saved, built } }) {
    if (!GENERATING.includes(config.task ?? '') || model.entry.sections || model.classes.length > 1) return;
    const meant = GENERATING.find(
      (task) => memberOf(model.entry.auto, TASK_CLASSES.get(task) ?? '') === saved.className,
    );
    if (!meant || built?.className === saved.className) return;
    yield {
      subject: 'task',
      message: `task_type is ${config.task}, but the base model is a ${saved.className}, so AutoPeftModel ${built ? `builds ${built.className} in its place` : 'fails'}`,
      help: `set it to "${meant}"`,
      fix: setTo(unsafeFix, config, ['task_type'], meant),
      at: valueAt(config, 'task_type'),
    };
  },
});
