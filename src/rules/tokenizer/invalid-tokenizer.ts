import { oncePerFolder } from '../../engine/check.js';
import { chatTemplates, defaultTemplate } from '../../facts/chat-templates.js';
import { embeddingRows } from '../../facts/embedding-rows.js';
import { generation } from '../../facts/generation.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { writes } from '../../formats/template/markers.js';
import { legacyCheck } from '../legacy.js';
import { addedIdProblems } from './added-ids.js';
import { classProblems } from './class.js';
import { tokenizerFileProblems } from './files.js';
import { rowProblems } from './rows.js';
import { invalidTokenizer } from './rules.js';

export const invalidTokenizerCheck = legacyCheck({
  rule: invalidTokenizer,
  needs: [],
  asks: { tokenizer, chatTemplates, embeddingRows, generation },
  appliesTo: oncePerFolder,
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
