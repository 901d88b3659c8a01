import type { Outcome } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import type { Template } from '../../formats/template/template.js';
import { tokensOf } from '../../formats/tokenizer/tokens.js';
import { listedVocabulary } from '../../formats/tokenizer/vocabulary.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { unique } from '../../util/collections.js';
import { count, digits, quoted, words } from '../../util/words.js';
import { stopProblems } from '../chat/stop-problems.js';
import { templateProblems } from '../chat/template-problems.js';
import { CONVERT } from './key-problems.js';

/** What older converters wrote for "no such token". */
const MINUS_ONE = 2 ** 32 - 1;
/** llama.cpp stops at these, whatever the keys say. */
const KNOWN_ENDS = `<|eot_id|> <|eom_id|> <|im_end|> <|end|> <|return|> <|call|> <end_of_turn> <|endoftext|> </s> <EOT>
  [EOT] [EOS] <|end_of_text|> <end_of_utterance> <eos> <turn|> <｜end▁of▁sentence｜>`;

const keyOf = (role: string): string => `tokenizer.ggml.${role}_token_id`;

function idOf(model: GgufModel, role: string): number | undefined {
  const id = model.keys.get(keyOf(role))?.value;
  return typeof id === 'number' ? id : undefined;
}

function* repeatedToken(texts: readonly string[]): Iterable<Problem> {
  const seen = new Set<string>();
  // llama.cpp names the empty tokens itself, and bytes that are not UTF-8 only look alike here.
  const id = texts.findIndex((text) => seen.size === seen.add(text).size && text !== '' && !text.includes('\ufffd'));
  if (id < 0) return;
  yield {
    subject: 'tokens',
    message: `tokenizer.ggml.tokens has ${quoted(texts[id])} as both ${texts.indexOf(texts[id] as string)} and ${id}, and llama.cpp aborts on that`,
    help: `rename one of the two in the tokenizer, and ${CONVERT}`,
  };
}

function* idsOutOfRange(model: GgufModel, size: number): Iterable<Problem> {
  for (const role of ['eos', 'bos', 'eot', 'eom', 'unknown', 'padding']) {
    const id = idOf(model, role) ?? 0;
    if (id < size || (id === MINUS_ONE && role !== 'eos')) continue;
    const effect = role === 'eos' ? 'ends answers at some other token' : 'falls back on its default';
    yield {
      subject: keyOf(role),
      severity: role === 'eos' ? undefined : 'warning',
      message: `${keyOf(role)} is ${digits(id)}, but there are ${count(size, 'token')}, so llama.cpp ${effect}`,
      help: 'set the right id with gguf-set-metadata',
    };
  }
}

function* chatProblems(model: GgufModel, texts: readonly string[], template: Template): Iterable<Outcome> {
  // These are Jinja2's verdicts. llama.cpp's engine takes more, and the model loads without its template.
  yield* templateProblems(template, { label: 'tokenizer.chat_template', at: () => undefined, isOptional: true });
  const textOf = (role: string): [string, string][] => {
    const text = texts[idOf(model, role) ?? -1];
    return text === undefined ? [] : [[`${role}_token`, text]];
  };
  const special = new Map(['bos', 'eos'].flatMap(textOf));
  if (template.fault || !special.has('eos_token')) return;
  const tokens = tokensOf(listedVocabulary(texts));
  const ids = [...['eos', 'eot', 'eom'].map((role) => idOf(model, role)), ...words(KNOWN_ENDS).map(tokens.idOf)];
  const stopIds = unique(ids.filter((id) => id !== undefined));
  yield* stopProblems({ tokens, special, template, stopIds }, `the file as ${keyOf('eot')}`);
}

export function* tokenProblems(model: GgufModel, template?: Template): Iterable<Outcome> {
  const texts = model.tokens?.items().map(String);
  if (!texts?.length) return;
  yield* repeatedToken(texts);
  yield* idsOutOfRange(model, texts.length);
  if (template) yield* chatProblems(model, texts, template);
}
