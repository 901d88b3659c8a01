import type { Rule } from '../../engine/check.js';

export const invalidTrainingState: Rule = {
  id: 'invalid-training-state',
  severity: 'warning',
  docs: {
    summary: 'Training cannot resume from a checkpoint of Trainer or accelerate.',
    why: 'The weights are saved first, so a job that is killed while it saves leaves a folder that loads. `resume_from_checkpoint` and `load_state` then fail, or start the optimizer afresh in silence.',
    reports: [
      'An optimizer, scheduler, scaler or random state that is empty, cut short or no PyTorch file; under `--require weights`, a pointer.',
      'A `trainer_state.json` that is absent or not valid JSON.',
      'An optimizer without its scheduler, or the reverse; a gap among the random states of the processes, or none from accelerate.',
      'For an older transformers: a key of `trainer_state.json` that came after it.',
      'In the newest checkpoint of a run, a `best_model_checkpoint` that is no longer there.',
    ],
    allows: [
      'A checkpoint of `save_only_model`; the optimizers of DeepSpeed and FSDP, which are not read.',
      'A checkpoint of Trainer with no random state at all, from which it resumes as usual.',
      'Small files of a trainer in a published model that has no optimizer, and is not named `checkpoint-N`.',
    ],
  },
};
