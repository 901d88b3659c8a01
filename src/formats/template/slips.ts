import { groupBy } from '../../util/collections.js';
import { words } from '../../util/words.js';
import { meantCall } from './calls.js';
import { type Chat, type Chats, renderer } from './conversations.js';
import type { Rendering, Variables } from './render/rendering.js';
import { isSlipOf } from './spelling.js';
import type { Template } from './template.js';
import { TEST } from './tokens.js';
import type { Use } from './tree.js';

// A word is proved to be a slip by writing another in its place, and rendering again.

export interface Slip {
  readonly word: string;
  readonly meant: string;
  readonly uses: readonly Use[];
  /** A caller may pass something under this very name. */
  readonly isDoubtful: boolean;
}

/** The variables that every template has, or that most tokenizers give it. */
export const GIVEN = words(`
  messages add_generation_prompt tools documents bos_token eos_token pad_token unk_token
  loop namespace range dict raise_exception strftime_now true false none True False None caller varargs kwargs`);
const KEYS = words(`
  role content user assistant system tool text type image audio video name function arguments tool_calls
  first last index index0 items strip lstrip rstrip split startswith endswith replace get`);
/** Near one of those, and yet meant. */
const ALSO_KEYS = words('context next test item rsplit set time same rule');

const MAX_WORDS = 1500;
const MAX_SLIPS = 24;
/** Printing a whole message shows the user's words, and mends nothing. */
const DUMP = /\{'(role|type)': '|\{"role": "user", "content": /;
/** Any other name, such as `passages`, may be for something that the caller passes beside the chat. */
const OF_A_CHAT = /conv|chat|dialog|history|turn|m(essa|s)g/i;
const WORD = /^[A-Za-z_]\w{0,39}$/;

const isVariable = ({ role }: Use): boolean => role === 'read' || role === 'bound';
const isOptional = ({ filter }: Use): boolean =>
  filter?.type === 'Identifier' && /defined$|^d(efault)?$/.test(filter.value);

/** "User" and "user1" are roles of some models, `eot_token` is a token, and `images` a variable. */
function mayBeMeant(word: string, meant: string): boolean {
  const isPlural = (word === `${meant}s` || meant === `${word}s`) && !/(message|content|role)s?$/.test(meant);
  if (meant === 'messages' && !isSlipOf(word, meant)) return !OF_A_CHAT.test(word);
  return isPlural || word.toLowerCase() === meant.toLowerCase() || /(_token|\d)$/.test(word);
}

/** Both words are common, so only their place shows the slip: `messages.content`, or `message` before it is set. */
function pluralSlips({ text, uses }: Template): Slip[] {
  const firstSet = uses.find(({ role, node }) => role === 'bound' && node.value === 'message')?.node.offset ?? 0;
  return uses.flatMap((use) => {
    const { value: word, offset = 0 } = use.node;
    if (use.role !== 'read' || (word !== 'message' && word !== 'messages')) return [];
    const [before, after] = [text.slice(Math.max(offset - 24, 0), offset), text.slice(offset, offset + 24)];
    const isLoopedOver = /\bfor (m|msg|message) in $/.test(before) && /^message *-?%\}/.test(after);
    const isMisplaced =
      word === 'message' ? offset < firstSet || isLoopedOver : /^messages(\.|\[['"])(role|content)\b/.test(after);
    if (!isMisplaced) return [];
    return { word, meant: word === 'message' ? 'messages' : 'message', uses: [use], isDoubtful: false };
  });
}

/** `context` beside `content`, or `lang_b` beside `lang_a`: a word of its own, with which the template works once it is passed. */
function isParameter({ word, meant, uses }: Slip, template: Template, works: (passed: Variables) => boolean): boolean {
  const isSwap = [...word].sort().join() === [...meant].sort().join();
  const isBare = ({ role, node: { offset = 0 } }: Use): boolean =>
    role === 'read' && !/[.[(]/.test(template.text.charAt(offset + word.length));
  const isUsual = GIVEN.includes(meant) || /messages?$/.test(meant);
  return !isSwap && !isUsual && uses.every(isBare) && works({ [word]: 'sample' });
}

function slipsIn(template: Template): Slip[] {
  const { uses } = template;
  const named = uses.filter(({ role, node }) => role !== 'filter' && WORD.test(node.value));
  const byWord = (some: Use[]) => new Map([...groupBy(some, ({ node }) => node.value)].slice(0, MAX_WORDS));
  const [variables, keys] = [byWord(named.filter(isVariable)), byWord(named.filter((use) => !isVariable(use)))];
  const slips: Slip[] = [];
  const suspect = (word: string, own: readonly Use[], others: readonly string[]): void => {
    if (!others.length) return;
    const isPassed = own.every(isVariable) && own.some(isOptional);
    for (const meant of new Set(others))
      slips.push({ word, meant, uses: own, isDoubtful: mayBeMeant(word, meant) || (isPassed && meant !== 'messages') });
  };
  const [allVariables, allKeys] = [
    [...GIVEN, ...variables.keys()],
    [...KEYS, ...keys.keys()],
  ];
  const bound = [...variables].flatMap(([word, own]) => (own.some(({ role }) => role === 'bound') ? word : []));
  for (const [word, own] of variables) {
    const [isRead, isBound] = ['read', 'bound'].map((wanted) => own.some(({ role }) => role === wanted));
    if (GIVEN.includes(word) || (isRead && isBound)) continue;
    suspect(
      word,
      own,
      allVariables.filter((meant) => isSlipOf(word, meant)),
    );
    // Another name for the same thing: a loop over `conversations`, or `message` in a loop over `m`.
    if (isRead && !variables.has('messages')) suspect(word, own, ['messages']);
    if (isRead && /^(m|msg|message)$/.test(word)) suspect(word, own, bound.slice(0, 4));
  }
  for (const [word, own] of keys) {
    if (KEYS.includes(word) || ALSO_KEYS.includes(word)) continue;
    const isLikelier = (meant: string): boolean => KEYS.includes(meant) || (keys.get(meant)?.length ?? 0) >= own.length;
    suspect(
      word,
      own,
      allKeys.filter((meant) => isSlipOf(word, meant) && isLikelier(meant)),
    );
  }
  for (const [word, own] of byWord(uses.filter(({ role }) => role === 'filter'))) {
    const test = TEST.exec(word)?.[2];
    const meant = meantCall(test ? 'test' : 'filter', test ?? word);
    if (meant) slips.push({ word, meant: word.slice(0, -(test ?? word).length) + meant, uses: own, isDoubtful: false });
  }
  // The rarest word is the likeliest slip, and one in the wrong place is less likely than a misspelt one.
  const ranked = [...slips.sort((a, b) => a.uses.length - b.uses.length), ...pluralSlips(template)];
  return ranked.sort((a, b) => Number(a.isDoubtful) - Number(b.isDoubtful)).slice(0, MAX_SLIPS);
}

/** Finds the slip without which `works` holds. */
export type SlipFinder = (works: (render: (chat: Chat) => Rendering, slip: Slip) => boolean) => Slip | undefined;

export function slipFinder({ template, special }: Chats): SlipFinder {
  let slips: Slip[] | undefined;
  const renderAfresh = renderer(template, special);
  const render = (chat: Chat): Rendering => {
    const rendering = renderAfresh(chat);
    return DUMP.test(rendering.prompt ?? '') ? { steps: rendering.steps } : rendering;
  };
  return (works) => {
    slips ??= slipsIn(template);
    const found = slips.find((slip) => {
      for (const { node } of slip.uses) node.value = slip.meant;
      const isMended = works(render, slip);
      for (const { node } of slip.uses) node.value = slip.word;
      return isMended;
    });
    if (!found || found.isDoubtful) return found;
    const worksWith = (passed: Variables): boolean =>
      works(
        (chat) => render({ ...chat, form: { ...chat.form, variables: { ...chat.form?.variables, ...passed } } }),
        found,
      );
    return { ...found, isDoubtful: isParameter(found, template, worksWith) };
  };
}
