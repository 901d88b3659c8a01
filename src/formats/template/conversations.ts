import { LIMITS } from '../limits.js';
import type { Rendering, Variables } from './render/rendering.js';
import type { Template } from './template.js';

// The conversations that are rendered, and the forms in which callers pass them.

export interface Turn {
  readonly role: string;
  readonly content: string;
  /** The word by which it is found in a prompt, whatever the template does to case and spaces. */
  readonly word?: string;
  readonly fields?: Variables;
}

export interface Form {
  /** Content is a list of parts. */
  readonly hasParts?: boolean;
  /** The type of a part that comes before the user's text. */
  readonly media?: string;
  readonly hasSystem?: boolean;
  readonly variables?: Variables;
}

export interface Chat {
  readonly turns: readonly Turn[];
  readonly form?: Form;
  readonly addsGenerationPrompt?: boolean;
}

const SYSTEM: Turn = { role: 'system', content: 'Answer tersely.', word: 'tersely' };
export const QUESTION: Turn = { role: 'user', content: 'What is the capital of Peru?', word: 'peru' };
export const ANSWER: Turn = { role: 'assistant', content: 'It is Lima.', word: 'lima' };
export const FOLLOW_UP: Turn = { role: 'user', content: 'And of Norway?', word: 'norway' };
const CALL = { id: 'call00001', type: 'function', function: { name: 'look_up', arguments: { topic: 'capitals' } } };
const TOOL_CALL: Turn = { role: 'assistant', content: '', fields: { tool_calls: [CALL] } };
const RESULT: Turn = {
  role: 'tool',
  content: 'Founded in 1535.',
  word: '1535',
  fields: { name: CALL.function.name, tool_call_id: CALL.id },
};
const TOOL = {
  type: 'function',
  function: {
    name: CALL.function.name,
    description: 'Looks a topic up.',
    parameters: {
      type: 'object',
      properties: { topic: { type: 'string', description: 'What to look up.' } },
      required: ['topic'],
    },
  },
};

export const ANSWERED = [QUESTION, ANSWER];
const SEVERAL_TURNS = [QUESTION, ANSWER, FOLLOW_UP];

/** How most callers pass a chat. */
export const ORDINARY_FORMS: readonly Form[] = [
  {},
  { hasParts: true },
  { hasSystem: true },
  { hasSystem: true, hasParts: true },
];

/** What a template for one task may need. */
export const SPECIAL_FORMS: readonly Form[] = [
  { variables: { tools: [TOOL] } },
  { variables: { documents: [{ title: 'Atlas', text: 'A book of maps.' }] } },
  ...['image', 'audio', 'video'].map((media) => ({ hasParts: true, media })),
];

/** By how a message names them, each in the form in which one turn works. */
export const conversationsIn = (form: Form = {}) =>
  ({
    'one user turn': { turns: [QUESTION], form, addsGenerationPrompt: true },
    'several turns': { turns: SEVERAL_TURNS, form, addsGenerationPrompt: true },
    'a system turn': { turns: [QUESTION], form: { ...form, hasSystem: true }, addsGenerationPrompt: true },
    'an answer at the end': { turns: ANSWERED, form },
    'a list of parts': { turns: [QUESTION], form: { ...form, hasParts: true }, addsGenerationPrompt: true },
    'a tool call': {
      turns: [QUESTION, TOOL_CALL, RESULT],
      form: { ...form, variables: { ...form.variables, tools: [TOOL] } },
      addsGenerationPrompt: true,
    },
  }) satisfies Record<string, Chat>;

export const turnsOf = ({ turns, form }: Chat): readonly Turn[] => (form?.hasSystem ? [SYSTEM, ...turns] : turns);

function messageOf({ role, content, fields }: Turn, { hasParts, media }: Form = {}): Variables {
  const parts = [
    ...(media && role === 'user' ? [{ type: media, [media]: 'sample' }] : []),
    { type: 'text', text: content },
  ];
  return { role, content: hasParts ? parts : content, ...fields };
}

/** What `apply_chat_template` passes to the template. */
export const variablesOf = (chat: Chat, special: ReadonlyMap<string, string>): Variables => ({
  ...Object.fromEntries(special),
  messages: turnsOf(chat).map((turn) => messageOf(turn, chat.form)),
  tools: null,
  documents: null,
  add_generation_prompt: chat.addsGenerationPrompt ?? false,
  ...chat.form?.variables,
});

export const shows = ({ prompt }: Rendering, { word = '' }: Turn): boolean => !!prompt?.toLowerCase().includes(word);

/** Renders chats until they have taken the steps of ten renderings between them. */
export function renderer(template: Template, special: ReadonlyMap<string, string>): (chat: Chat) => Rendering {
  let left = 10 * LIMITS.templateSteps;
  return (chat) => {
    if (left <= 0) return { unsure: 'its conversations take too many steps', steps: 0 };
    const rendering = template.render(variablesOf(chat, special));
    left -= rendering.steps;
    return rendering;
  };
}

/** A template with its special tokens. */
export interface Chats {
  readonly template: Template;
  readonly special: ReadonlyMap<string, string>;
  /** The first in which the user's words reach the prompt. */
  readonly form?: Form;
  render(chat: Chat): Rendering;
}

const known = new WeakMap<Template, Chats>();

/** Several checks ask for the same chats, so each is rendered once. */
export function chatsWith(template: Template, special: ReadonlyMap<string, string>): Chats {
  const earlier = known.get(template);
  if (earlier?.special === special) return earlier;
  const [renderings, renderAfresh] = [new Map<string, Rendering>(), renderer(template, special)];
  const render = (chat: Chat): Rendering => {
    const key = JSON.stringify([chat.turns, chat.form ?? {}, chat.addsGenerationPrompt ?? false]);
    const rendering = renderings.get(key) ?? renderAfresh(chat);
    renderings.set(key, rendering);
    return rendering;
  };
  const works = (form: Form): boolean =>
    shows(render({ turns: [QUESTION], form, addsGenerationPrompt: true }), QUESTION);
  const chats = { template, special, render, form: [...ORDINARY_FORMS, ...SPECIAL_FORMS].find(works) };
  known.set(template, chats);
  return chats;
}
