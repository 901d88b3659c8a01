import { defineFolderCheck, fails } from '../../engine/check.js';
import { rowsOf } from '../../facts/embedding-rows.js';
import { indexedPipeline } from '../../facts/pipeline.js';
import { shorten } from '../../util/words.js';
import { beyondRows } from './beyond-rows.js';
import { invalidTokenizer } from './rules.js';

export const partRows = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'the pipeline’s token ids against its text encoders',
  impacts: [fails('diffusers')],
  needs: { pipeline: indexedPipeline },
  *run({ pipeline: { parts, slots } }) {
    for (const { name, tokenizer } of parts) {
      const encoder = parts.find((part) => part.name === name.replace('tokenizer', 'text_encoder'));
      if (!tokenizer || !encoder?.hasFolder || !encoder.file || !encoder.config) continue;
      // The encoder's own checkpoint holds its weights against this config.
      const config = { path: encoder.file.path, value: encoder.config };
      const rows = rowsOf(config);
      if (!rows) continue;
      const part = shorten(encoder.name, 60);
      const problem = beyondRows(tokenizer, {
        rows: { ...rows, source: `${rows.source} of ${part}`, isDoubtful: encoder.library !== 'transformers' },
        config,
        resize: (size) => `call pipe.${part}.resize_token_embeddings(${size}), train the new rows and save again`,
      });
      // A pipeline's own code may pair its parts otherwise.
      if (problem) yield { ...problem, subject: `${name} ${problem.subject}`, unproven: problem.unproven || !slots };
    }
  },
});
