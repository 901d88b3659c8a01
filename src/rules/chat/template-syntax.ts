import { defineFolderCheck, fails, type Problem } from '../../engine/check.js';
import { chatTemplates, type StoredTemplate } from '../../facts/chat-templates.js';
import { LIMITS } from '../../formats/limits.js';
import { byteSize } from '../../util/words.js';
import { fileOutcomes } from '../small-files.js';
import { invalidChatTemplate } from './rules.js';
import { placeOf, storedUse, templateProblem } from './template-problems.js';

function contentProblem(stored: StoredTemplate): Problem | undefined {
  const [{ value, template }, use] = [stored, storedUse(stored)];
  if (template) return templateProblem(template, use);
  if (value === undefined) return undefined;
  return {
    subject: use.subject,
    message: `${use.label} is ${typeof value === 'string' ? `longer than the limit of ${byteSize(LIMITS.templateBytes)}` : 'not a text, so the loader refuses it'}`,
    help: 'write chat_template as one string, or as a list of { "name": …, "template": … }',
    at: placeOf(stored),
  };
}

export const templateSyntax = defineFolderCheck({
  rule: invalidChatTemplate,
  what: 'the chat template',
  impacts: [fails('transformers')],
  needs: { chatTemplates },
  *run({ checkpoint, chatTemplates }) {
    const reported = new Set<string>();
    for (const stored of chatTemplates) {
      const { file, key, value } = stored;
      // Other rules report the JSON files of the tokenizer and the processor.
      if (!key || file.name === 'chat_template.json')
        yield* fileOutcomes(file, checkpoint, 'the chat template', value !== undefined);
      const problem = contentProblem(stored);
      if (!problem || reported.has(problem.subject)) continue;
      reported.add(problem.subject);
      yield problem;
    }
  },
});
