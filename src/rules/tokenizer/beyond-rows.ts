import { breaksSomeUses, type Problem, valueAt } from '../../engine/check.js';
import type { EmbeddingRows } from '../../facts/embedding-rows.js';
import { keepsPostProcessor } from '../../facts/tokenizer/built-class.js';
import type { Tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { type Config, sectionsOf } from '../../formats/config.js';
import { writes } from '../../formats/template/markers.js';
import type { Template } from '../../formats/template/template.js';
import { agree, count, digits, list, quoted } from '../../util/words.js';
import { framingFix } from './framing-fix.js';

// The ids of a tokenizer that its model has no row for, whether that is in the same folder, a part or a base.

/** Plain chat writes none of these. */
const OCCASIONAL = /image|img|video|audio|vision|tool|fim/i;
const MARKER = /^[<[].*[>\]]$/;
const OWNERS: Record<string, string> = { chat_template: "the chat template's", added: 'the added' };
const USES = new Map([
  ['pad_token', 'a padded batch'],
  ['eos_token', 'a text that ends in it'],
  ['bos_token', 'a text that starts with it'],
]);

/** What widely used models ship beyond their rows, and pass on to all that is made from them. */
const SHIPPED = [
  /^(<pad>|\[PAD\])$/, // Llama 2 and Vicuna
  /^(▁<(PRE|MID|SUF|EOT)>|<FILL_ME>)$/, // Code Llama without infilling
  /^<image_soft_token>$/, // Gemma 3 without a tower
  /^<mask>$/, // BART for summaries, and Blenderbot
  /^<unk>(NOTUSED)?$/, // MMS for speech, and CamemBERT
  /^\[UNUSED_TOKEN_\d+\]$/, // InternLM 2
];

/** What a tokenizer is held against. */
export interface Embedding {
  readonly rows: EmbeddingRows;
  readonly config?: Config;
  readonly template?: Template;
  /** How to give it this many rows. */
  resize(size: number): string;
}

/** The model puts an image or a sound in place of these, and may never embed them. */
const placeholderIds = (config?: Config): unknown[] =>
  sectionsOf(config?.value ?? {}).flatMap(({ value }) =>
    Object.entries(value).flatMap(([name, id]) => (/^(?!bos|eos|pad).*_token_(id|index)$/.test(name) ? [id] : [])),
  );

const limitOf = ({ count: rows, source }: EmbeddingRows): string =>
  `the embedding has ${count(rows, 'row')} (${source})`;

const failure = (what: string, { isDoubtful }: EmbeddingRows): string =>
  `${what} fails with an index error${isDoubtful ? ", unless the model's own code sizes it otherwise" : ''}`;

/** Ids beyond the rows also make the stop ids look wrong. */
const proofOf = ({ isDoubtful }: EmbeddingRows): Partial<Problem> => ({
  unproven: isDoubtful,
  explains: isDoubtful ? [] : [{ about: 'tokens' }],
});

function ordinaryTokens({ vocabulary, tokens, files, settingsFile }: Tokenizer, { rows, resize }: Embedding) {
  if (!vocabulary || vocabulary.end <= rows.count) return undefined;
  const beyond = vocabulary.between(rows.count, Infinity);
  if (beyond.every((text) => tokens.added.has(text) || MARKER.test(text))) return undefined;
  return {
    subject: 'rows',
    ...proofOf(rows),
    message: `the vocabulary has ${count(vocabulary.end, 'token')}, but ${limitOf(rows)}, so ${failure('ordinary text', rows)}`,
    help: `use the tokenizer that the model was trained with, or ${resize(tokens.size ?? vocabulary.end)}`,
    at: { file: files[0]?.path ?? settingsFile.path },
  } satisfies Problem;
}

/** The post-processor has ids of its own, which nothing compares with the vocabulary. */
function framingTokens(tokenizer: Tokenizer, { rows, resize }: Embedding): Problem | undefined {
  const { json, tokens, files } = tokenizer;
  const token = json?.framing.find(({ id }) => id >= rows.count);
  if (!token || !files[0]) return undefined;
  const own = tokens.idOf(token.text);
  const isStale = own !== undefined && own < rows.count;
  return {
    subject: 'rows post_processor',
    ...proofOf(rows),
    // Any other class looks the token up, and leaves the stale id to programs that read the file themselves.
    ...(isStale && !keepsPostProcessor(tokenizer) && { unproven: true }),
    message: `the post-processor's ${quoted(token.text)} (id ${digits(token.id)}) has no row: ${limitOf(rows)}, so ${failure('every text', rows)}`,
    help: isStale ? `write ${own} there, the id of that token` : resize(Math.max(tokens.size ?? 0, token.id + 1)),
    fix: isStale ? framingFix(files[0], token.key, own) : undefined,
    at: valueAt(files[0], ...token.key),
  };
}

function addedTokens(tokenizer: Tokenizer, { rows, config, template, resize }: Embedding): Problem | undefined {
  const { tokens, special, written, settingsFile } = tokenizer;
  const placeholders = placeholderIds(config);
  const writtenIds = new Map(written.map(({ text, id }) => [text, id]));
  // A token that only moved past the end is reported as moved.
  const beyond = [...tokens.added].filter(
    ([text, id]) => Math.min(id, writtenIds.get(text) ?? id) >= rows.count && !placeholders.includes(id),
  );
  const resizing = resize(beyond.reduce((size, [, id]) => Math.max(size, id + 1), 0));
  const problem = (found: typeof beyond, role: string, failing: string, help = resizing): Problem => {
    const token = written.findLast(({ text }) => text === found[0]?.[0]);
    const names = list(found.map(([text, id]) => `${quoted(text)} (id ${digits(id)})`));
    return {
      subject: `rows ${role}`,
      items: found.map(([text]) => text),
      message: `${OWNERS[role] ?? role} ${names} ${agree(found.length, 'has', 'have')} no row: ${limitOf(rows)}, so ${failure(failing, rows)}`,
      help,
      at: token ? { file: token.file.path, key: token.key } : { file: settingsFile.path, key: [role] },
    };
  };
  // The search of the template is bounded, whatever the tokenizer holds.
  const inChat = beyond
    .slice(0, 2000)
    .filter(([text]) => template && MARKER.test(text) && writes(template, text, special));
  const always = inChat.filter(([text]) => !OCCASIONAL.test(text));
  if (always.length) return { ...problem(always, 'chat_template', 'a chat'), ...proofOf(rows) };
  const someUses = { impacts: [breaksSomeUses('any')], stage: 'values', about: 'rows' } as const;
  for (const [role, use] of USES) {
    const found = beyond.filter(([text]) => text === special.get(role));
    const help = `set ${role} to a token that the model has, or ${resizing}`;
    if (found.length) return { ...problem(found, role, use, help), ...someUses };
  }
  if (inChat.length) return { ...problem(inChat, 'chat_template', 'a chat that uses it'), ...someUses };
  const others = beyond.filter(([text]) => !SHIPPED.some((name) => name.test(text)));
  // A model's own code often takes such markers out before it embeds a text.
  if (!others.length || rows.isDoubtful) return undefined;
  return { ...problem(others, 'added', `a text that holds ${agree(others.length, 'it', 'one')}`), ...someUses };
}

/** The gravest case alone, since one resize mends them all. */
export const beyondRows = (tokenizer: Tokenizer, embedding: Embedding): Problem | undefined =>
  ordinaryTokens(tokenizer, embedding) ?? framingTokens(tokenizer, embedding) ?? addedTokens(tokenizer, embedding);
