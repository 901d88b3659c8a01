import { breaksSomeUses, defineFolderCheck } from '../../engine/check.js';
import { chatTemplates, inJson, isEmbedder } from '../../facts/chat-templates.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { withNewlines } from '../../formats/template/scan.js';
import { invalidChatTemplate } from './rules.js';
import { placeOf } from './template-problems.js';

/** Someone edited the copy that the loader does not read, or left an old one for other tools to find. */
export const shadowedTemplate = defineFolderCheck({
  rule: invalidChatTemplate,
  what: 'the two copies of the chat template',
  impacts: [breaksSomeUses('transformers')],
  needs: { chatTemplates, tokenizer, isEmbedder },
  *run({ chatTemplates, tokenizer: { settingsFile }, isEmbedder }) {
    const winner = chatTemplates.find(({ name, key }) => name === 'default' && !key)?.template;
    const shadowed = inJson(settingsFile, 'default').find(({ name }) => name === 'default');
    if (isEmbedder || !winner || typeof shadowed?.value !== 'string' || !shadowed.value) return;
    if (withNewlines(shadowed.value).trim() === withNewlines(winner.text).trim()) return;
    yield {
      subject: 'shadowed',
      message:
        'the chat template of tokenizer_config.json differs from chat_template.jinja, which the loader takes in its place',
      help: 'keep the one that is right in chat_template.jinja, and remove chat_template here or make it the same',
      at: placeOf(shadowed),
    };
  },
});
