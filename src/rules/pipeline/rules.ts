import type { Rule } from '../../engine/check.js';

export const invalidPipeline: Rule = {
  id: 'invalid-pipeline',
  severity: 'error',
  docs: {
    summary: 'A diffusers or sentence-transformers pipeline lacks a part, or its parts do not fit each other.',
    why: 'Each part can be sound alone. `from_pretrained` follows `model_index.json` or `modules.json` and fails on what is absent, and widths are compared only by the first call.',
    reports: [
      'A part or module with no folder, config, vocabulary or weights; a small file of one that is not JSON.',
      'A part that the pipeline’s class needs and `model_index.json` does not name, or names as another class of model; a typo in a class name.',
      'Widths that do not meet: text encoder and denoiser, denoiser and VAE, pooling and Dense, a Dense and its weights.',
      'A CLIP tokenizer with no `model_max_length` or too large a one; a `default_prompt_name` that is no prompt.',
      'A module type that cannot be imported, such as `__main__.X`; a typo in a module’s keys; an unknown pooling mode; two modules of one name; Dense before Pooling.',
      'A Router whose routes name a module or a route that it does not have.',
      'Module folders with no `modules.json`, unless they only say mean pooling, which is a warning.',
      'In a single-file diffusion model: a missing block and, as a warning, no VAE, text encoder or denoiser.',
      'As warnings: parts with no `model_index.json`, which is an error if the change deletes it; a needed part that is null; a class that diffusers does not have; only the weights of a variant; a wrong `word_embedding_dimension`; `max_seq_length` past the learned positions; an embedder that pools nothing; a key that a module does not take; an activation that cannot be imported.',
    ],
    allows: [
      'Optional parts that are null, folders that nothing names, and a scheduler saved as another class.',
      'No folder for a module that has no files, such as Normalize.',
      'Parts that an export for ONNX Runtime, OpenVINO or MLX leaves out, which is a stated skip.',
      'A part in a submodule that is not checked out or, in git, behind a link that leaves the repository. That too is a stated skip.',
    ],
  },
};
