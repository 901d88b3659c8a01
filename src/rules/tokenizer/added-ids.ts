import { breaksSomeUses, defineFolderCheck, loadsWrong, type Problem, valueAt } from '../../engine/check.js';
import { chatTemplates, defaultTemplate } from '../../facts/chat-templates.js';
import { generation } from '../../facts/generation.js';
import { type PlacedToken, type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { writes } from '../../formats/template/markers.js';
import { count, quoted } from '../../util/words.js';
import { framingFix } from './framing-fix.js';
import { invalidTokenizer } from './rules.js';

/** Wrong ids of tokens in use also make the stop ids look wrong. Those of other tokens break only some texts. */
const effectOf = (isUsed: unknown): Pick<Problem, 'explains' | 'impacts'> =>
  isUsed ? { explains: [{ about: 'tokens' }] } : { impacts: [breaksSomeUses('own')] };

const placeOf = ({ file, key }: PlacedToken) => ({ file: file.path, key });
function others(tokens: readonly PlacedToken[]): string {
  const more = new Set(tokens.map(({ text }) => text)).size - 1;
  return more ? ` (and ${count(more, 'more token')})` : '';
}

/** The loader appends added tokens in order and disregards their written ids, so a gap moves all later ones. */
function* movedTokens({ written, tokens, vocabulary }: Tokenizer, isUsed: (text: string) => boolean) {
  const moved = written.filter(({ text, id }) => text && tokens.idOf(text) !== id);
  // Where another file has the right id, the files disagree, and each version of the loader follows one of them.
  const right = new Map(written.filter(({ text, id }) => tokens.idOf(text) === id).map((token) => [token.text, token]));
  const isAppended = ({ text }: PlacedToken): boolean => !right.has(text) && vocabulary?.idOf(text) === undefined;
  const harmful = moved.find((token) => isAppended(token) && isUsed(token.text));
  const token = harmful ?? moved[0];
  if (!token) return;
  const { text, id, file } = token;
  const other = right.get(text);
  const claim = `${file.name} gives ${quoted(text)} the id ${id}${others(moved)}`;
  yield {
    subject: 'added ids',
    items: moved.map(({ text }) => text),
    ...effectOf(harmful),
    message: other
      ? `${claim}, but ${other.file.name} gives it ${other.id}, and loaders differ in which they follow`
      : `${claim}, but it gets ${tokens.idOf(text)} on loading, so the model reads another token's embedding`,
    help: isAppended(token)
      ? `added tokens are numbered in order from ${vocabulary?.size}, whatever is written: restore any that was removed or renamed, in every file`
      : 'write the id that the model was trained with in every file',
    at: placeOf(token),
  } satisfies Problem;
}

/** With no tokenizer.json, only added_tokens.json can show that `added_tokens_decoder` is wrong. */
function* overruledTokens({ overruled, written, tokens }: Tokenizer, stopIds: readonly number[]) {
  const differing = overruled.filter(({ text, id }) => (tokens.idOf(text) ?? id) !== id);
  const movedStop = differing.find(
    ({ text, id }) => stopIds.includes(id) && !stopIds.includes(tokens.idOf(text) ?? id),
  );
  const token = movedStop ?? differing[0];
  const rival = written.find(({ text, id }) => text === token?.text && id !== token.id);
  if (!token || !rival) return;
  yield {
    subject: 'overruled ids',
    items: differing.map(({ text }) => text),
    ...effectOf(movedStop),
    message: `${rival.file.name} gives ${quoted(token.text)} the id ${rival.id}${others(differing)}, which the loader takes, but added_tokens.json ${movedStop ? 'and the stop ids have' : 'has'} ${token.id}`,
    help: 'write the ids that the model was trained with in both files',
    at: placeOf(rival),
  } satisfies Problem;
}

function* framingProblems({ json, tokens, files: [file] }: Tokenizer): Iterable<Problem> {
  const wrong = json?.framing.find(({ text, id }) => (tokens.idOf(text) ?? id) !== id);
  if (!wrong || !file) return;
  yield {
    subject: 'post_processor',
    unproven: true,
    stage: 'values',
    about: 'tokens',
    message: `the post-processor adds id ${wrong.id} to every text as ${quoted(wrong.text)}, but that token is ${tokens.idOf(wrong.text)}`,
    help: `write ${tokens.idOf(wrong.text)} there`,
    fix: framingFix(file, wrong.key, tokens.idOf(wrong.text)),
    at: valueAt(file, ...wrong.key),
  };
}

export const addedIds = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'the ids of added tokens',
  impacts: [loadsWrong('own')],
  needs: { tokenizer, chatTemplates },
  optional: { generation },
  *run({ tokenizer, chatTemplates, generation }) {
    if (!tokenizer.vocabulary) return;
    const template = defaultTemplate(chatTemplates);
    const inUse = new Set([tokenizer.special.get('bos_token'), tokenizer.special.get('eos_token')]);
    yield* movedTokens(tokenizer, (text) => inUse.has(text) || (!!template && writes(template, text)));
    yield* overruledTokens(tokenizer, generation?.stop?.ids ?? []);
    yield* framingProblems(tokenizer);
  },
});
