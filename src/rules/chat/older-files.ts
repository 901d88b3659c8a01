import { breaksSomeUses, defineCheck, loadsWrong, safeFix, setKey } from '../../engine/check.js';
import { chatTemplates, isEmbedder, type StoredTemplate } from '../../facts/chat-templates.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { objectIn } from '../../formats/json/json.js';
import { withNewlines } from '../../formats/template/scan.js';
import { type Advice, advised, beside } from '../edits.js';
import { AFTER_TYPE, impactIn, olderCheck } from '../older.js';

const OF_PROCESSOR = 'chat_template.json';
const WITHOUT_FILE = { before: '4.47' };
const WITHOUT_FOLDER = { before: '4.52' };

/** A processor has a file of its own for it, which newer releases refuse beside named templates. */
function copyAdvice(templates: readonly StoredTemplate[], main: StoredTemplate, tokenizer: Tokenizer): Advice {
  const { names, settingsFile } = tokenizer;
  const hasProcessor = names.some((name) => /^(pre)?processor_config\.json$/.test(name));
  const isForProcessor = hasProcessor && templates.length === 1;
  const help = `copy its text to chat_template in tokenizer_config.json${isForProcessor ? ` and ${OF_PROCESSOR}` : ''}`;
  if (typeof main.value !== 'string' || !objectIn(settingsFile)) return { help };
  const text = withNewlines(main.value);
  const files = [settingsFile, ...(isForProcessor ? [beside(settingsFile, OF_PROCESSOR)] : [])];
  return advised(safeFix(help, ...files.map((file) => setKey(file, ['chat_template'], text))));
}

export const olderTemplateFiles = defineCheck({
  ...olderCheck,
  what: 'where the chat template is kept',
  needs: { chatTemplates, tokenizer, isEmbedder },
  *run({ chatTemplates, tokenizer, isEmbedder }) {
    const { settings, settingsFile } = tokenizer;
    const isUnread = settingsFile.state !== 'absent' && !objectIn(settingsFile);
    if (isUnread || isEmbedder) return;
    const inFiles = chatTemplates.filter(({ file }) => file.path.endsWith('.jinja'));
    const main = inFiles.find(({ name }) => name === 'default');
    const extra = inFiles.find(({ name }) => name !== 'default');
    if (main && !settings.chat_template) {
      const effect = chatTemplates.some(({ name }) => name === 'processor') ? breaksSomeUses : loadsWrong;
      yield {
        ...AFTER_TYPE,
        subject: 'chat_template.jinja',
        impacts: [impactIn(WITHOUT_FILE, 'loads the tokenizer without it', effect)],
        message: 'the chat template is in chat_template.jinja and not in tokenizer_config.json',
        ...copyAdvice(chatTemplates, main, tokenizer),
        at: { file: main.file.path },
      };
    }
    if (extra) {
      yield {
        ...AFTER_TYPE,
        subject: 'additional_chat_templates',
        impacts: [impactIn(WITHOUT_FOLDER, 'loads the tokenizer without them', breaksSomeUses)],
        message: 'named chat templates are in additional_chat_templates/',
        help: 'save the tokenizer with save_jinja_files=False, and remove the .jinja files',
        at: { file: extra.file.path },
      };
    }
  },
});
