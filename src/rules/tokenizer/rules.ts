import type { Rule } from '../../engine/check.js';

export const invalidTokenizer: Rule = {
  id: 'invalid-tokenizer',
  severity: 'error',
  docs: {
    summary: 'The tokenizer does not load, or gives ids that the model does not have.',
    why: 'A tokenizer is saved apart from its model, and nothing compares the two until a wrong id reaches the embedding.',
    reports: [
      'A file that the loader opens is absent, cut or not UTF-8 JSON; `tokenizer.json` is in format 2.0; a merge, an added token, a step or an id is not of the form that `tokenizers` takes; a setting is refused.',
      'Ordinary tokens, or those of the chat template or the post-processor, beyond the rows of the embedding, also of a pipeline’s text encoder.',
      'Added tokens in use that get other ids on loading than the files give them, as after a gap.',
      'A class of another family than `tokenizer.json`.',
      'As warnings: any other added token beyond the rows, and any token beyond those of an adapter or its base; a truncation, a fixed padding or a closing eos token saved with a model that continues text.',
      'As warnings: files that disagree on an id; an unknown class; no `tokenizer_config.json` where the model type does not settle the class.',
    ],
    allows: [
      'More rows than tokens, and the few unused tokens that widely used models ship beyond their rows, such as Llama 2’s `<pad>`.',
      'Truncation and padding saved with an encoder or an embedder.',
      'Damage in a file that the loader never opens, such as `merges.txt` beside `tokenizer.json`.',
    ],
  },
};
