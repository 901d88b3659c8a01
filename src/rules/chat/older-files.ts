import { breaksSomeUses, defineCheck, loadsWrong } from '../../engine/check.js';
import { chatTemplates, isEmbedder } from '../../facts/chat-templates.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { objectIn } from '../../formats/json/json.js';
import { AFTER_TYPE, impactIn, olderCheck } from '../config/older.js';

const WITHOUT_FILE = { before: '4.47' };
const WITHOUT_FOLDER = { before: '4.52' };

export const olderTemplateFiles = defineCheck({
  ...olderCheck,
  what: 'where the chat template is kept',
  needs: { chatTemplates, tokenizer, isEmbedder },
  *run({ chatTemplates, tokenizer: { settings, settingsFile }, isEmbedder }) {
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
        help: 'copy its text to chat_template in tokenizer_config.json, and for a processor in chat_template.json too',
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
