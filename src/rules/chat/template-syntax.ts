import { defineFolderCheck, fails, type Outcome } from '../../engine/check.js';
import { chatTemplates, isDefault, type StoredTemplate } from '../../facts/chat-templates.js';
import { LIMITS } from '../../formats/limits.js';
import { byteSize, quoted } from '../../util/words.js';
import { fileOutcomes } from '../small-files.js';
import { invalidChatTemplate } from './rules.js';
import { placeOf, templateOutcome } from './template-problems.js';

function contentOutcome(stored: StoredTemplate, subject: string): Outcome | undefined {
  const { name, file, key, value, template } = stored;
  const isOptional = !isDefault(stored);
  const label = key ? `the ${isOptional ? quoted(name) : 'chat'} template of ${file.name}` : file.name;
  const at = (offset?: number) => placeOf(stored, offset);
  if (template) return templateOutcome(template, { subject, label, loader: 'transformers', isOptional, at });
  if (value === undefined) return undefined;
  return {
    subject,
    message: `${label} is ${typeof value === 'string' ? `longer than the limit of ${byteSize(LIMITS.templateBytes)}` : 'not a text, so the loader refuses it'}`,
    help: 'write chat_template as one string, or as a list of { "name": …, "template": … }',
    at: at(),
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
      const { name, file, key, value } = stored;
      // Other rules report the JSON files of the tokenizer and the processor.
      if (!key || file.name === 'chat_template.json')
        yield* fileOutcomes(file, checkpoint, 'the chat template', value !== undefined);
      const subject = key ? `${file.name} ${name}` : file.name;
      const outcome = contentOutcome(stored, subject);
      if (!outcome || reported.has(subject)) continue;
      if ('subject' in outcome) reported.add(subject);
      yield outcome;
    }
  },
});
