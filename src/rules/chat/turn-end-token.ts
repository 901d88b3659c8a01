import { breaksSomeUses, defineFolderCheck } from '../../engine/check.js';
import { chatTemplates, isDefault, isEmbedder } from '../../facts/chat-templates.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { turnEndOf, writes } from '../../formats/template/markers.js';
import { quoted } from '../../util/words.js';
import { invalidChatTemplate } from './rules.js';
import { placeOf } from './template-problems.js';

/** A template whose end of turn is split into ordinary tokens was written for another vocabulary. */
export const turnEndToken = defineFolderCheck({
  rule: invalidChatTemplate,
  what: 'the chat template against the tokenizer',
  impacts: [breaksSomeUses('transformers')],
  needs: { chatTemplates, tokenizer, isEmbedder },
  *run({ chatTemplates, tokenizer: { tokens, special }, isEmbedder }) {
    const stored = chatTemplates.find(isDefault);
    if (!stored?.template || isEmbedder) return;
    const end = turnEndOf(stored.template, special);
    const eos = special.get('eos_token');
    if (end === undefined || tokens.size === undefined || tokens.idOf(end) !== undefined) return;
    if (eos && writes(stored.template, eos, special)) return;
    yield {
      subject: 'markers',
      message: `the chat template ends a turn with ${quoted(end)}, which is no token of this tokenizer, so the model reads it as plain text and never stops at it`,
      help: 'use the template that the model was trained with',
      at: placeOf(stored, Math.max(stored.template.text.indexOf(end), 0)),
    };
  },
});
