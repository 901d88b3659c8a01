import { breaksSomeUses, defineFolderCheck, fails, type Problem } from '../../engine/check.js';
import { chatTemplates, defaultTemplate } from '../../facts/chat-templates.js';
import type { Config } from '../../facts/checkpoint.js';
import { embeddingRows } from '../../facts/embedding-rows.js';
import { modelConfig } from '../../facts/model-config.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { sectionsOf } from '../../formats/config.js';
import { writes } from '../../formats/template/markers.js';
import { agree, count, digits, list, quoted } from '../../util/words.js';
import { invalidTokenizer } from './rules.js';

/** Plain chat writes none of these. */
const OCCASIONAL = /image|img|video|audio|vision|tool|fim/i;
const MARKER = /^[<[].*[>\]]$/;
const OWNERS: Record<string, string> = { post_processor: "the post-processor's", chat_template: "the chat template's" };
const USES = new Map([
  ['pad_token', 'a padded batch'],
  ['eos_token', 'a text that ends in it'],
  ['bos_token', 'a text that starts with it'],
]);

/** The model puts an image or a sound in place of these, and may never embed them. */
const placeholderIds = (config: Config): unknown[] =>
  sectionsOf(config.value).flatMap(({ value }) =>
    Object.entries(value).flatMap(([name, id]) => (/^(?!bos|eos|pad).*_token_(id|index)$/.test(name) ? [id] : [])),
  );

export const tokenRows = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'token ids against the embedding',
  impacts: [fails('any')],
  needs: { tokenizer, rows: embeddingRows, config: modelConfig, chatTemplates },
  *run({ tokenizer, rows, config, chatTemplates }) {
    const template = defaultTemplate(chatTemplates);
    // Ids beyond the rows also make the stop ids look wrong.
    const proof: Partial<Problem> = rows.isDoubtful ? { unproven: true } : { explains: [{ about: 'tokens' }] };
    const { vocabulary, tokens, special, written, json, files, settingsFile } = tokenizer;
    const limit = `the embedding has ${count(rows.count, 'row')} (${rows.source})`;
    const ordinary = (vocabulary?.end ?? 0) > rows.count ? (vocabulary?.between(rows.count, Infinity) ?? []) : [];
    if (vocabulary && ordinary.some((text) => !tokens.added.has(text) && !MARKER.test(text))) {
      yield {
        subject: 'rows',
        ...proof,
        message: `the vocabulary has ${count(vocabulary.end, 'token')}, but ${limit}, so ordinary text fails with an index error`,
        help: `use the tokenizer that the model was trained with, or call model.resize_token_embeddings(${tokens.size}), train and save again`,
        at: { file: files[0]?.path ?? settingsFile.path },
      };
      return;
    }
    const placeholders = placeholderIds(config);
    const writtenIds = new Map(written.map(({ text, id }) => [text, id]));
    // A token that only moved past the end is reported as moved.
    const beyond = [...tokens.added].filter(
      ([text, id]) => Math.min(id, writtenIds.get(text) ?? id) >= rows.count && !placeholders.includes(id),
    );
    const [last] = beyond.map(([, id]) => id).sort((a, b) => b - a);
    const resize = `call model.resize_token_embeddings(${(last ?? 0) + 1}) and save the model again`;
    const problem = (found: typeof beyond, role: string, failing: string, help: string): Problem => {
      const token = written.findLast(({ text }) => text === found[0]?.[0]);
      const names = list(found.map(([text, id]) => `${quoted(text)} (id ${digits(id)})`));
      return {
        subject: `rows ${role}`,
        message: `${OWNERS[role] ?? role} ${names} ${agree(found.length, 'has', 'have')} no row: ${limit}, so ${failing} fails with an index error`,
        help,
        at: token ? { file: token.file.path, key: token.key } : { file: settingsFile.path, key: [role] },
      };
    };
    const framing = beyond.filter(([text]) => json?.framing.some((token) => token.text === text));
    // The search of the template is bounded, whatever the tokenizer holds.
    const inChat = beyond
      .slice(0, 2000)
      .filter(([text]) => template && MARKER.test(text) && writes(template, text, special));
    const always = inChat.filter(([text]) => !OCCASIONAL.test(text));
    if (framing.length) return yield { ...problem(framing, 'post_processor', 'every text', resize), ...proof };
    if (always.length) return yield { ...problem(always, 'chat_template', 'a chat', resize), ...proof };
    const impacts = [breaksSomeUses('any')];
    for (const [role, use] of USES) {
      const found = beyond.filter(([text]) => text === special.get(role));
      const help = `set ${role} to a token that the model has, or ${resize}`;
      if (found.length) return yield { ...problem(found, role, use, help), impacts };
    }
    if (inChat.length) yield { ...problem(inChat, 'chat_template', 'a chat that uses it', resize), impacts };
  },
});
