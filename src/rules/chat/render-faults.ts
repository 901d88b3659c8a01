import {
  ANSWER,
  ANSWERED,
  type Chat,
  type Chats,
  chatsWith,
  conversationsIn,
  FOLLOW_UP,
  ORDINARY_FORMS,
  QUESTION,
  SPECIAL_FORMS,
  shows,
  type Turn,
  turnsOf,
} from '../../formats/template/conversations.js';
import type { Failure, Rendering } from '../../formats/template/render/rendering.js';
import { GIVEN, type Slip, type SlipFinder, slipFinder } from '../../formats/template/slips.js';
import { isSlipOf } from '../../formats/template/spelling.js';
import { unique } from '../../util/collections.js';
import { shorten } from '../../util/words.js';

/** What rendering shows to be wrong with a template. */
export interface Fault {
  readonly kind: 'chat' | 'turns' | 'generation prompt' | 'source';
  /** Such as "a chat of one user turn fails". */
  readonly effect: string;
  readonly cause?: string;
  readonly help: string;
  readonly offset?: number;
  /** Set where every ordinary chat is certain to go wrong. */
  readonly always?: 'fails' | 'loads-wrong';
  /** The first release of transformers that has it, unless all do. */
  readonly since?: string;
}

type Blame = Pick<Fault, 'cause' | 'help' | 'offset' | 'since'>;

const LOST = "the user's words never reach the prompt";
const LOOP = 'write each turn, as in {% for message in messages %}{{ message.content }}{% endfor %}';
const MAX_ROLES = 12;
const PYTHON_FIELD = /\{[a-z_]{1,40}\}/i;

const ofSlip = ({ word, meant, uses }: Slip): Blame => ({
  cause: `${word} stands where ${meant} seems meant`,
  help: `write ${meant}`,
  offset: uses[0]?.node.offset,
});

function ofFailure({ cause, help, offset, since, variable }: Failure): Blame {
  const supply = variable?.endsWith('_token')
    ? `set ${variable} in tokenizer_config.json, or take it out of the template`
    : `give ${shorten(variable ?? '', 40)} a default, unless every caller passes it`;
  return {
    cause,
    offset,
    since,
    help: help ?? (variable ? supply : 'correct the expression, or guard it with {% if %}'),
  };
}

const oneTurnIn = (forms: readonly Chat['form'][]): Chat[] =>
  forms.flatMap((form) =>
    [true, false].map((addsGenerationPrompt) => ({ turns: [QUESTION], form, addsGenerationPrompt })),
  );

const ORDINARY = oneTurnIn(ORDINARY_FORMS);
/** Guard and reward models judge an answer. */
const UNUSUAL = [...oneTurnIn(SPECIAL_FORMS), ...ORDINARY_FORMS.map((form) => ({ turns: ANSWERED, form }))];

function withoutMessages({ template: { text, uses } }: Chats): Fault {
  const field = PYTHON_FIELD.exec(text);
  const bound = new Set(uses.flatMap(({ role, node }) => (role === 'bound' ? node.value : [])));
  const isPassed = (name: string): boolean => !GIVEN.includes(name) && !bound.has(name) && !name.endsWith('_token');
  const passed = uses.find(({ role, node }) => role === 'read' && isPassed(node.value))?.node;
  // A model for one task may take its text as a variable, or have a fixed prompt around a picture or a sound.
  const isForTask = passed || /\W(image|img|audio|speech|video|vision)[\w|]*[>\]]/i.test(text);
  const isName = /^[\w./-]{1,80}$/.test(text.trim());
  return {
    kind: 'chat',
    effect: LOST,
    cause: field
      ? `${field[0]} is a field of Python's format and plain text to Jinja`
      : isName
        ? `${text.trim()} is a name and no template`
        : 'nothing reads messages',
    help: isName ? 'put the text of the template in its place' : LOOP,
    offset: field?.index ?? passed?.offset,
    always: isForTask ? undefined : 'loads-wrong',
  };
}

/** As a reranker has "query" and "document". "human" is what a data set calls the user. */
function hasOwnRoles({ template, render }: Chats): boolean {
  const strings = template.uses.flatMap(({ node }) => (node.type === 'StringLiteral' ? node.value : []));
  const roles = unique(strings.filter((text) => /^(?!human$|system$|assistant$|tool$)\w{2,20}$/.test(text)));
  return roles.slice(0, MAX_ROLES).some((role) => shows(render({ turns: [{ ...QUESTION, role }] }), QUESTION));
}

/** Where no ordinary form of one turn gives a prompt with the user's words. */
function oneTurnFault(chats: Chats, findSlip: SlipFinder, nullTokens: readonly string[]): Fault | undefined {
  const renderings = ORDINARY.map(chats.render);
  const failures = renderings.flatMap(({ failure }) => failure ?? []);
  const slip = findSlip((render) => ORDINARY.some((chat) => shows(render(chat), QUESTION)));
  const alwaysFails = failures.length === renderings.length;
  const effect = renderings[0]?.failure ? 'a chat of one user turn fails' : LOST;
  const always = alwaysFails ? 'fails' : 'loads-wrong';
  if (slip && !slip.isDoubtful) return { kind: 'chat', effect, always, ...ofSlip(slip) };
  const unusual = UNUSUAL.map(chats.render);
  if (unusual.some((rendering) => rendering.unsure || shows(rendering, QUESTION))) return undefined;
  const isCertain = ({ kind, variable = '' }: Failure): boolean => kind === 'defect' || nullTokens.includes(variable);
  const failure = renderings[0]?.failure;
  if (failure && isCertain(failure)) {
    const isInescapable = alwaysFails && unusual.every((rendering) => rendering.failure);
    return { kind: 'chat', effect, always: isInescapable ? always : undefined, ...ofFailure(failure) };
  }
  if (slip) return { kind: 'chat', effect, ...ofSlip(slip) };
  if (!chats.template.names.has('messages')) return withoutMessages(chats);
  // It asks for something that our chats lack.
  if (failures.some(({ kind }) => kind === 'refusal') || hasOwnRoles(chats)) return undefined;
  if (failure) return { kind: 'chat', effect, ...ofFailure(failure) };
  return { kind: 'chat', effect, help: 'write the content of each message, unless the model takes no text' };
}

/** A template may take only lists of parts. But one with a slip in its branch for a string fails the commonest chat. */
function plainTurnFault(chats: Chats, findSlip: SlipFinder): Fault | undefined {
  const chat = conversationsIn()['one user turn'];
  const rendering = chats.render(chat);
  const { failure, unsure } = rendering;
  if (unsure || shows(rendering, QUESTION)) return undefined;
  const slip = findSlip((render, { word, meant }) => isSlipOf(word, meant) && shows(render(chat), QUESTION));
  const blame = slip ? ofSlip(slip) : failure?.kind === 'defect' ? ofFailure(failure) : undefined;
  const effect = `a plain chat of one user turn ${failure ? 'fails' : "loses the user's words"}`;
  const always = failure ? 'fails' : 'loads-wrong';
  return blame && { kind: 'chat', effect, ...blame, always: slip && !slip.isDoubtful ? always : undefined };
}

const TURN_NAMES = new Map<Turn, string>([
  [ANSWER, "the assistant's turn"],
  [FOLLOW_UP, "the user's second turn"],
]);

/** Templates leave out a system turn, parts and tools on purpose, so there only a slip or a defect counts. */
function conversationFault(chats: Chats, findSlip: SlipFinder, name: string, chat: Chat): Fault | undefined {
  const lostIn = (rendering: Rendering): Turn[] => turnsOf(chat).filter((turn) => !shows(rendering, turn));
  const rendering = chats.render(chat);
  const [{ failure }, lost] = [rendering, lostIn(rendering)];
  const [first] = lost;
  if (!first || rendering.unsure) return undefined;
  const outcome = failure ? 'fails' : `loses ${TURN_NAMES.get(first) ?? `the ${first.role} turn`}`;
  const fault = { kind: 'turns', effect: `a chat with ${name} ${outcome}` } as const;
  const hasHistory = chat.turns.includes(FOLLOW_UP);
  const slip = findSlip(
    (render, { isDoubtful }) => (hasHistory || !isDoubtful) && lostIn(render(chat)).length < lost.length,
  );
  if (slip) return { ...fault, ...ofSlip(slip) };
  if (failure)
    return failure.kind === 'defect' || (hasHistory && failure.kind === 'accident')
      ? { ...fault, ...ofFailure(failure) }
      : undefined;
  // Some models see only the last turn.
  return hasHistory && !(lost.includes(QUESTION) && !lost.includes(FOLLOW_UP)) ? { ...fault, help: LOOP } : undefined;
}

function generationPromptFault(chats: Chats, findSlip: SlipFinder): Fault | undefined {
  const { 'one user turn': plain, ...others } = conversationsIn(chats.form);
  const isIdle = (chat: Chat, render = chats.render): boolean => {
    const [on, off] = [true, false].map((addsGenerationPrompt) => render({ ...chat, addsGenerationPrompt }));
    return !on?.unsure && !off?.unsure && on?.prompt === off?.prompt;
  };
  if (!isIdle(plain)) return undefined;
  const fault = { kind: 'generation prompt', effect: 'add_generation_prompt does nothing' } as const;
  const slip =
    findSlip((render, { meant }) => meant === 'add_generation_prompt' && !isIdle(plain, render)) ??
    (chats.template.names.has('add_generation_prompt') ? findSlip((render) => !isIdle(plain, render)) : undefined);
  if (slip) return { ...fault, ...ofSlip(slip) };
  // Where the user's turn ends with the start of the answer, the flag is left for other chats, or for nothing.
  const use = chats.template.uses.find(({ node }) => node.value === 'add_generation_prompt');
  const { prompt = '' } = chats.render(plain);
  const answered = chats.render(others['an answer at the end']).prompt ?? '';
  const beforeAnswer = answered.slice(0, Math.max(answered.indexOf(ANSWER.content), 0)).trimEnd();
  const lacksStart = beforeAnswer.length > prompt.trimEnd().length && beforeAnswer.startsWith(prompt.trimEnd());
  if (!use || !lacksStart || !Object.values(others).every((chat) => isIdle(chat))) return undefined;
  const help = "write the start of the assistant's turn under {% if add_generation_prompt %}, after the loop";
  return { ...fault, help, offset: use.node.offset };
}

/** A tag that lacks a brace or stands in a string, or a field of Python's format. */
const SOURCE = /\{\{?[-+]? ?([A-Za-z_]\w{0,40})[^{}\n]{0,80}\}\}?|\{%[^{}\n]{0,80}|[^{}\n]{0,40}%\}/g;

function sourceFault({ template, special, form, render }: Chats): Fault | undefined {
  const { prompt = '' } = render(conversationsIn(form)['one user turn']);
  if (!/[{}]/.test(prompt) || /\{%[-+]?\s*raw/.test(template.text)) return undefined;
  const variables = new Set(template.uses.flatMap(({ role, node }) => (role === 'bound' ? node.value : [])));
  for (const [source, name] of prompt.slice(0, 100_000).matchAll(SOURCE)) {
    const isGiven = name && (special.has(name) || /^(messages|[be]os_token)$/.test(name));
    const isTag = /\{\{|\}\}/.test(source);
    if (name ? !isGiven && !(isTag && variables.has(name)) : !/\b(end)?(if|for|set)\b/.test(source)) continue;
    const offset = template.text.indexOf(source);
    if (offset < 0) continue;
    // With one brace too few, the token that the tag was to write is in no prompt.
    const token = name && /^\{[^{].*\}\}$/.test(source) ? special.get(name) : undefined;
    const isLost = token !== undefined && !prompt.includes(token);
    return {
      kind: 'source',
      cause: `${shorten(source.trim(), 60)} is taken as plain text`,
      effect: isLost ? `every prompt has it in place of ${shorten(token, 40)}` : 'it is in the prompt',
      help: 'write it as a tag of its own, with {{ }} or {% %}, outside any string',
      offset,
      always: isLost ? 'loads-wrong' : undefined,
    };
  }
  return undefined;
}

function branchFault({ template: { branchError } }: Chats): Fault | undefined {
  return branchError && { kind: 'turns', effect: 'the conversations that reach it fail', ...branchError };
}

/** `nullTokens` are the roles, such as `bos_token`, that the tokenizer is known to lack. */
export function renderFaults(
  template: Chats['template'],
  special: Chats['special'],
  nullTokens: readonly string[] = [],
): { faults: Fault[]; unsure?: string } {
  const chats = chatsWith(template, special);
  const findSlip = slipFinder(chats);
  const isUsual = chats.form && ORDINARY_FORMS.includes(chats.form);
  if (!isUsual && !ORDINARY.some((chat) => shows(chats.render(chat), QUESTION))) {
    const unsure = ORDINARY.map(chats.render).find((rendering) => rendering.unsure)?.unsure;
    const fault = unsure ? undefined : oneTurnFault(chats, findSlip, nullTokens);
    if (fault || !chats.form) {
      const refused = 'it takes none of the chats that were tried';
      return { faults: [fault ?? branchFault(chats) ?? []].flat(), unsure: fault ? undefined : (unsure ?? refused) };
    }
  }
  const conversations = Object.entries(conversationsIn(chats.form));
  let ofTurns = plainTurnFault(chats, findSlip);
  for (const [name, chat] of conversations) ofTurns ??= conversationFault(chats, findSlip, name, chat);
  const faults = [ofTurns ?? branchFault(chats), generationPromptFault(chats, findSlip), sourceFault(chats)].filter(
    (fault) => !!fault,
  );
  return {
    faults: faults.filter(
      ({ offset }, i) => offset === undefined || faults.findIndex((other) => other.offset === offset) === i,
    ),
    unsure: conversations.map(([, chat]) => chats.render(chat).unsure).find(Boolean),
  };
}
