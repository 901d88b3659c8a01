import { breaksSomeUses, defineFolderCheck, type Problem, setKey, unsafeFix, valueAt } from '../../engine/check.js';
import { chatTemplates, defaultTemplate } from '../../facts/chat-templates.js';
import { generation } from '../../facts/generation.js';
import { modelConfig } from '../../facts/model-config.js';
import { keepsPostProcessor } from '../../facts/tokenizer/built-class.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { type Config, fieldIn, textSection } from '../../formats/config.js';
import { count, list, quoted } from '../../util/words.js';
import { invalidTokenizer } from './rules.js';

// What training or calibration switched on, and `save_pretrained` then wrote into tokenizer.json.

/** transformers sets both anew for each call. A program that reads the file with `tokenizers` does not. */
function* savedLengths({ json, files: [file] }: Tokenizer, config: Config): Iterable<Problem> {
  const context = fieldIn(textSection(config), ['max_position_embeddings', 'n_positions'])?.value ?? Infinity;
  const { truncatesAt = Infinity, padsTo } = json ?? {};
  const saved = [
    ...(truncatesAt < context
      ? [{ key: 'truncation', does: `cuts every text at ${count(truncatesAt, 'token')}` }]
      : []),
    ...(padsTo ? [{ key: 'padding', does: `pads every text to ${count(padsTo, 'token')}` }] : []),
  ];
  if (!saved[0] || !file) return;
  const keys = list(saved.map(({ key }) => key));
  yield {
    subject: 'saved lengths',
    items: saved.map(({ key }) => key),
    stage: 'values',
    about: 'preprocessor',
    message: `tokenizer.json was saved with ${keys} on, so a program that reads it with the tokenizers library ${list(saved.map(({ does }) => does))}; AutoTokenizer does not`,
    help: `set ${keys} to null`,
    fix: unsafeFix(`set ${keys} to null`, ...saved.map(({ key }) => setKey(file, [key], null))),
    at: valueAt(file, saved[0].key),
  };
}

function* closedPrompts(tokenizer: Tokenizer): Iterable<Problem> {
  const { json, special, files, settings } = tokenizer;
  const last = json?.framing.at(-1);
  if (!last || last.isBefore || last.text !== special.get('eos_token') || !keepsPostProcessor(tokenizer)) return;
  yield {
    subject: 'closed prompts',
    stage: 'values',
    about: 'tokens',
    message: `the post-processor ends every text with ${quoted(last.text)}${settings.add_eos_token === false ? ', although add_eos_token is false' : ''}, so the model takes a plain prompt as finished and starts another text`,
    help: 'load the tokenizer with add_eos_token=False and save it again, unless the model is used for embeddings',
    at: files[0] && valueAt(files[0], 'post_processor'),
  };
}

export const savedState = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'what training left in tokenizer.json',
  impacts: [breaksSomeUses('any')],
  // Encoders and embedders are published so on purpose. Another check says why a file was not read.
  optional: { tokenizer, generation, config: modelConfig, chatTemplates },
  *run({ tokenizer, generation, config, chatTemplates }) {
    if (!tokenizer || !generation || !config || tokenizer.names.includes('modules.json')) return;
    if (generation.isCausal || (chatTemplates && defaultTemplate(chatTemplates)))
      yield* savedLengths(tokenizer, config);
    if (generation.isCausal && !generation.hasCode) yield* closedPrompts(tokenizer);
  },
});
