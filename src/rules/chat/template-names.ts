import { breaksSomeUses, defineFolderCheck } from '../../engine/check.js';
import { chatTemplates, isDefault, isEmbedder } from '../../facts/chat-templates.js';
import { list, quoted, shorten } from '../../util/words.js';
import { invalidChatTemplate } from './rules.js';
import { placeOf } from './template-problems.js';

export const templateNames = defineFolderCheck({
  rule: invalidChatTemplate,
  what: 'the names of the chat templates',
  impacts: [breaksSomeUses('transformers')],
  needs: { chatTemplates, isEmbedder },
  *run({ chatTemplates, isEmbedder }) {
    const [first] = chatTemplates;
    if (!first || isEmbedder || chatTemplates.some(isDefault)) return;
    yield {
      subject: 'default',
      message: `the chat templates are named ${shorten(list(chatTemplates.map(({ name }) => quoted(name))), 200)}; with none named "default", a plain chat fails`,
      help: first.key ? 'name one of them "default"' : 'add chat_template.jinja, which is the default',
      at: placeOf(first),
    };
  },
});
