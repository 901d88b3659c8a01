import type { Rule } from '../../engine/check.js';

export const invalidProcessor: Rule = {
  id: 'invalid-processor',
  severity: 'error',
  docs: {
    summary: 'The image or audio processor does not load, or gives what the model does not take.',
    why: 'Its settings repeat sizes and ids of `config.json`, and the two meet only at the first image or sound.',
    reports: [
      'A file that the loader opens is not valid JSON.',
      'No image or audio settings beside `processor_config.json`, or beside the tokenizer of a speech recogniser.',
      'An image size, a number of mel bins, an image token a patch size or a count of image tokens that differs from the config.',
      'A class that was withdrawn or never released; an image token that the tokenizer lacks.',
      'For vLLM: no processor files for a multimodal class; as a warning, no tokenizer.',
      'As a warning: a `processor_class` that may be another package’s; a truncation saved in the `tokenizer.json` of a model that takes images.',
    ],
    allows: [
      'Settings nested in `processor_config.json`.',
      'No `processor_config.json`, for all but LLaVA.',
      'Any class, for a model with its own code or of a type that transformers lacks.',
    ],
  },
};

export const missingPreprocessor: Rule = {
  id: 'missing-preprocessor',
  severity: 'warning',
  stage: 'values',
  about: 'preprocessor',
  docs: {
    summary: 'A transformers model has no tokenizer or processor files at all.',
    why: '`model.save_pretrained` writes neither, and without them `pipeline` and the servers cannot use the folder.',
    reports: ['No tokenizer for a model that takes text.', 'No processor for a model that takes images or sound.'],
    allows: [
      "An adapter, a diffusers model, a part of a pipeline, and a trainer's `checkpoint-N` folder.",
      'A model whose type shows no need of either. Under `--require index` it is a skip.',
    ],
  },
};
