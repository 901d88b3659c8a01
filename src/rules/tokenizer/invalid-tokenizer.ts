import { defineRule, oncePerFolder } from '../../engine/check.js';
import { chatTemplates, defaultTemplate } from '../../facts/chat-templates.js';
import { embeddingRows } from '../../facts/embedding-rows.js';
import { generation } from '../../facts/generation.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { writes } from '../../formats/template/markers.js';
import { addedIdProblems } from './added-ids.js';
import { classProblems } from './class.js';
import { tokenizerFileProblems } from './files.js';
import { rowProblems } from './rows.js';

export const invalidTokenizer = defineRule({
  id: 'invalid-tokenizer',
  severity: 'error',
  needs: [],
  asks: { tokenizer, chatTemplates, embeddingRows, generation },
  appliesTo: oncePerFolder,
  docs: {
    summary: 'The tokenizer does not load, or gives ids that the model does not have.',
    why: 'A tokenizer is saved apart from its model, and nothing compares the two until a wrong id reaches the embedding.',
    reports: [
      'A file that the loader opens is absent, cut or not UTF-8 JSON; a merge or an added token is malformed; a setting is refused.',
      'Ordinary tokens, or those of the chat template or the post-processor, beyond the rows of the embedding.',
      'Added tokens in use that get other ids on loading than the files give them, as after a gap.',
      'A class of another family than `tokenizer.json`.',
      'As warnings: a pad, bos or eos token beyond the rows; files that disagree on an id; an unknown class; no `tokenizer_config.json` where the model type does not settle the class.',
    ],
    allows: [
      'More rows than tokens, and added tokens beyond the rows that nothing uses.',
      'Damage in a file that the loader never opens, such as `merges.txt` beside `tokenizer.json`.',
    ],
  },
  *check({ checkpoint, config, tokenizer, chatTemplates, embeddingRows, generation }) {
    if (!tokenizer) return;
    const { special } = tokenizer;
    const template = defaultTemplate(chatTemplates);
    const inUse = new Set([special.get('bos_token'), special.get('eos_token')]);
    const isUsed = (text: string): boolean => inUse.has(text) || (!!template && writes(template, text));
    yield* tokenizerFileProblems(tokenizer, checkpoint);
    yield* classProblems(tokenizer);
    const wrongIds = [
      ...addedIdProblems(tokenizer, isUsed, generation?.stop?.ids ?? []),
      ...(config && embeddingRows ? rowProblems(tokenizer, embeddingRows, config, template) : []),
    ];
    // The stop ids are then judged against ids that are themselves wrong.
    for (const problem of wrongIds)
      yield problem.severity === 'error' ? { ...problem, explains: [{ about: 'tokens' }] } : problem;
  },
});
