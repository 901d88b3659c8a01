import type { Rule } from '../../engine/check.js';

export const invalidModelCard: Rule = {
  id: 'invalid-model-card',
  severity: 'warning',
  docs: {
    summary: 'The Hugging Face Hub refuses the metadata of `README.md`.',
    why: 'peft and other tools write the path that a model was loaded from as `base_model`. The model loads, but `push_to_hub` and `hf upload` stop with "Invalid metadata in README.md".',
    reports: [
      'A `base_model` that is a local path, is empty, or has another form than `name` or `owner/name`.',
      'A local path among the `datasets`.',
      'Front matter that is not YAML or not a mapping; a card that is not UTF-8.',
    ],
    allows: [
      'No card, or one with no front matter; an id of the right form, whether or not the Hub has it.',
      "The card of a trainer's `checkpoint-N`, of a pipeline's part, and of a model that is read from the Hub.",
    ],
  },
};
