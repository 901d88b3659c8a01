import { defineFolderCheck, fails } from '../../engine/check.js';
import { chatTemplates, defaultTemplate } from '../../facts/chat-templates.js';
import { embeddingRows } from '../../facts/embedding-rows.js';
import { modelConfig } from '../../facts/model-config.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { architectureOf } from '../../formats/config.js';
import { beyondRows } from './beyond-rows.js';
import { invalidTokenizer } from './rules.js';

export const tokenRows = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'token ids against the embedding',
  impacts: [fails('any')],
  needs: { tokenizer, rows: embeddingRows, config: modelConfig, chatTemplates },
  *run({ tokenizer, rows, config, chatTemplates }) {
    // It only writes tokens, and embeds none.
    if (architectureOf(config)?.endsWith('ForCTC')) return;
    const problem = beyondRows(tokenizer, {
      rows,
      config,
      template: defaultTemplate(chatTemplates),
      resize: (size) => `call model.resize_token_embeddings(${size}), train the new rows and save the model again`,
    });
    if (problem) yield problem;
  },
});
