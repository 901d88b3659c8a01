import type { Change, Diff } from '../../engine/diff-types.js';
import { ggufSpecialTokens, ggufTemplate, knownModel } from '../../expect/gguf/facts.js';
import {
  chatTemplates,
  isEmbedder,
  MAX_RENDERED,
  templateTokens,
  withUsualTokens,
} from '../../facts/chat-templates.js';
import type { Context, Fact } from '../../facts/context.js';
import { type Chats, chatsWith, conversationsIn } from '../../formats/template/conversations.js';
import type { Rendering } from '../../formats/template/render/rendering.js';
import { withNewlines } from '../../formats/template/scan.js';
import { list, shorten } from '../../util/words.js';

// A reviewer cannot read a template, but can read what it writes.

/** @limit Characters of a prompt that `inspect` and `diff` show. */
const MAX_LENGTH = 1500;
/** @limit Lines of a prompt that `inspect` and `diff` show. */
const MAX_LINES = 30;
/** How much is kept before the first difference, where a prompt is too long to show whole. */
const LEAD = 120;

/** By the name of the template. */
const chatsFact: Fact<ReadonlyMap<string, Chats>> = async ({ ask, facts: { checkpoint } }) => {
  if (checkpoint.format === 'gguf') {
    const [template, known] = [await ask(ggufTemplate), await ask(knownModel)];
    if (!template || !known) return new Map();
    const special = ggufSpecialTokens(known.model);
    return new Map([['default', chatsWith(template, withUsualTokens(special))]]);
  }
  if (!checkpoint.isMain || (await ask(isEmbedder))) return new Map();
  const [stored, { special }] = [await ask(chatTemplates), await ask(templateTokens)];
  return new Map(
    stored
      .slice(0, MAX_RENDERED)
      .flatMap(({ name, template }) => (template ? [[name, chatsWith(template, special)] as const] : [])),
  );
};

function excerpt(prompt: string, start = 0): string {
  const kept = prompt
    .slice(start, start + MAX_LENGTH)
    .split('\n', MAX_LINES)
    .join('\n');
  return `${start ? '…' : ''}${kept}${start + kept.length < prompt.length ? '…' : ''}`;
}

/** The prompt of a short chat, or why there is none. */
export async function samplePrompt({ ask }: Context): Promise<{ prompt?: string; unshown?: string }> {
  const all = await ask(chatsFact);
  const chats = all.get('default') ?? all.get('processor');
  if (!chats) return {};
  const conversations = conversationsIn(chats.form);
  const several = chats.render(conversations['several turns']);
  const { prompt, failure, unsure } =
    several.prompt === undefined ? chats.render(conversations['one user turn']) : several;
  if (prompt !== undefined) return { prompt: excerpt(prompt) };
  return { unshown: `the prompt: ${failure ? `the chat template fails, as ${failure.cause}` : unsure}` };
}

function excerpts(before = '', after = ''): string[] {
  let first = 0;
  while (first < before.length && before[first] === after[first]) first++;
  const isFar = first > MAX_LENGTH - LEAD || before.slice(0, first).split('\n').length > MAX_LINES - 5;
  const lead = before
    .slice(Math.max(first - LEAD, 0), first)
    .split('\n')
    .slice(-5)
    .join('\n');
  return [before, after].map((prompt) => excerpt(prompt, isFar ? first - lead.length : 0));
}

interface Pair {
  readonly name: string;
  readonly from: Rendering;
  readonly to: Rendering;
}

function promptChange(label: string, { name, from: before, to: after }: Pair, rest: readonly Pair[]): Change {
  const [from, to] = excerpts(before.prompt, after.prompt);
  const state = after.failure ? `now fails, as ${after.failure.cause}` : before.failure ? 'no longer fails' : 'changed';
  const clause = (verb: string, hasFailed: boolean): string => {
    const names = rest.filter((pair) => !!pair.to.failure === hasFailed).map((pair) => pair.name);
    return names.length ? `; it ${verb} for ${list(names, 5)}` : '';
  };
  const others = clause('also differs', false) + clause(after.failure ? 'also fails' : 'now fails', true);
  return {
    kind: 'prompt',
    summary: `${label} for ${name} ${state}${others}`,
    from: before.failure ? undefined : from,
    to: after.failure ? undefined : to,
    names: [name, ...rest.map((pair) => pair.name)],
  };
}

const inputsOf = ({ template, special }: Chats): string =>
  JSON.stringify([withNewlines(template.text), [...special].sort()]);

/** What an edit of a template or of the special tokens does to the prompts. */
export async function promptChanges(old: Context, fresh: Context): Promise<Pick<Diff, 'changes' | 'skipped'>> {
  const [changes, skipped]: [Change[], string[]] = [[], []];
  const earlier = await old.ask(chatsFact);
  for (const [template, after] of await fresh.ask(chatsFact)) {
    const before = earlier.get(template);
    if (!before || inputsOf(before) === inputsOf(after)) continue;
    const label = template === 'default' ? 'prompt' : `prompt of ${shorten(template, 40)}`;
    const { 'several turns': several, ...others } = conversationsIn(before.form ?? after.form);
    const pairs = Object.entries({ 'several turns': several, ...others }).map(([name, chat]) => ({
      name,
      from: before.render(chat),
      to: after.render(chat),
    }));
    const unsure = pairs.map(({ from, to }) => to.unsure ?? from.unsure).find(Boolean);
    const differing = pairs.filter(({ from, to }) => !from.unsure && !to.unsure && from.prompt !== to.prompt);
    const [first, ...rest] = differing;
    if (first) changes.push(promptChange(label, first, rest));
    else if (unsure) skipped.push(`the ${label}: ${unsure}`);
    else {
      const outcome = pairs.some(({ to }) => !to.failure) ? 'render the same' : 'fail before and after';
      changes.push({ kind: 'prompt', summary: `${label}: the ${pairs.length} sample conversations ${outcome}` });
    }
  }
  return { changes, skipped };
}
