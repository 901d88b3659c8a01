import { defineFolderCheck, unsafeFix, valueAt } from '../../engine/check.js';
import { PADS_PROMPTS } from '../../expect/connections.js';
import { asCount } from '../../formats/json/json.js';
import { withoutFlax } from '../../formats/pipeline.js';
import { quoted } from '../../util/words.js';
import { setTo } from '../edits.js';
import { partsCheck } from './part-kinds.js';

export const promptLength = defineFolderCheck({
  ...partsCheck,
  what: 'the length of the pipeline’s prompts',
  *run({ pipeline: { className: pipeline = '', slots, parts } }) {
    if (!slots || !PADS_PROMPTS.test(withoutFlax(pipeline))) return;
    for (const { name, className, file, config, tokenizer } of parts) {
      if (!className.startsWith('CLIPTokenizer') || !file || !tokenizer || (!config && file.state !== 'absent'))
        continue;
      const encoder = parts.find((part) => part.name === name.replace('tokenizer', 'text_encoder'));
      if (!encoder?.className.startsWith('CLIPTextModel')) continue;
      const positions = asCount(encoder.config?.max_position_embeddings);
      const length = config?.model_max_length ?? config?.max_len;
      if (typeof length === 'number' && length <= (positions ?? 1e6)) continue;
      yield {
        subject: `${name} length`,
        message: `model_max_length is ${quoted(length)} in ${name}, but every prompt is padded to it${positions ? ` and ${encoder.name} has ${positions} positions` : ''}, so the pipeline fails in use`,
        help: `set model_max_length to ${positions ?? 77} in ${file.name}`,
        fix: config && positions ? setTo(unsafeFix, file, ['model_max_length'], positions) : undefined,
        at: config ? valueAt(file, 'model_max_length') : undefined,
      };
    }
  },
});
