import { breaksSomeUses, defineFolderCheck, fails, loadsWrong } from '../../engine/check.js';
import { chatTemplates, isEmbedder, MAX_RENDERED, templateTokens } from '../../facts/chat-templates.js';
import { invalidChatTemplate } from './rules.js';
import { renderOutcomes, storedUse } from './template-problems.js';

export const templateRendering = defineFolderCheck({
  rule: invalidChatTemplate,
  what: 'what the chat template renders',
  impacts: [fails('transformers'), loadsWrong('transformers'), breaksSomeUses('transformers')],
  needs: { chatTemplates, templateTokens, isEmbedder },
  *run({ chatTemplates, templateTokens, isEmbedder }) {
    if (isEmbedder) return;
    const rendered = new Set<string>();
    for (const stored of chatTemplates) {
      const [{ template }, use] = [stored, storedUse(stored)];
      if (!template || rendered.has(use.subject)) continue;
      if (rendered.add(use.subject).size > MAX_RENDERED) {
        yield { what: 'what the other chat templates render', unread: `there are more than ${MAX_RENDERED}` };
        return;
      }
      yield* renderOutcomes(template, templateTokens, use);
    }
  },
});
