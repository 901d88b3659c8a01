import {
  ANSWERED,
  type Chat,
  type Chats,
  conversationsIn,
  ORDINARY_FORMS,
  QUESTION,
  SPECIAL_FORMS,
  shows,
} from '../../../formats/template/conversations.js';
import type { Failure } from '../../../formats/template/render/rendering.js';
import { GIVEN, type SlipFinder } from '../../../formats/template/slips.js';
import { isSlipOf } from '../../../formats/template/spelling.js';
import { unique } from '../../../util/collections.js';
import { type Fault, LOOP, ofFailure, ofSlip } from './fault.js';

const LOST = "the user's words never reach the prompt";
const MAX_ROLES = 12;
const PYTHON_FIELD = /(?<!\{)\{\w{1,40}\}/;

const oneTurnIn = (forms: readonly Chat['form'][]): Chat[] =>
  forms.flatMap((form) =>
    [true, false].map((addsGenerationPrompt) => ({ turns: [QUESTION], form, addsGenerationPrompt })),
  );

export const ORDINARY = oneTurnIn(ORDINARY_FORMS);
/** Guard and reward models judge an answer. */
const UNUSUAL = [...oneTurnIn(SPECIAL_FORMS), ...ORDINARY_FORMS.map((form) => ({ turns: ANSWERED, form }))];

function withoutMessages({ template: { text, uses } }: Chats): Fault {
  const field = PYTHON_FIELD.exec(text);
  const bound = new Set(uses.flatMap(({ role, node }) => (role === 'bound' ? node.value : [])));
  const isPassed = (name: string): boolean => !GIVEN.includes(name) && !bound.has(name) && !name.endsWith('_token');
  const passed = uses.find(({ role, node }) => role === 'read' && isPassed(node.value))?.node;
  // A model for one task may take its text as a variable, or have a fixed prompt with no place for the user's words.
  const isForTask = passed || /\W(image|img|audio|speech|video|vision)[\w|]{0,40}[>\]]/i.test(text);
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
    always: (field || isName) && !isForTask ? 'loads-wrong' : undefined,
  };
}

/** As a reranker has "query" and "document". "human" is what a data set calls the user. */
function hasOwnRoles({ template, render }: Chats): boolean {
  const strings = template.uses.flatMap(({ node }) => (node.type === 'StringLiteral' ? node.value : []));
  const roles = unique(strings.filter((text) => /^(?!human$|system$|assistant$|tool$)\w{2,20}$/.test(text)));
  const turns = roles.slice(0, MAX_ROLES).map((role) => ({ ...QUESTION, role }));
  return [...turns.map((turn) => [turn]), turns].some((some) => shows(render({ turns: some }), QUESTION));
}

/** Where no ordinary form of one turn gives a prompt with the user's words. */
export function oneTurnFault(chats: Chats, findSlip: SlipFinder, nullTokens: readonly string[]): Fault | undefined {
  const renderings = ORDINARY.map(chats.render);
  const failures = renderings.flatMap(({ failure }) => failure ?? []);
  const slip = findSlip((render) => ORDINARY.some((chat) => shows(render(chat), QUESTION)));
  const alwaysFails = failures.length === renderings.length;
  const effect = renderings[0]?.failure ? 'a chat of one user turn fails' : LOST;
  const always = alwaysFails ? 'fails' : 'loads-wrong';
  if (slip && !slip.isDoubtful) return { kind: 'chat', effect, always, ...ofSlip(slip) };
  const unusual = UNUSUAL.map(chats.render);
  if (unusual.some((rendering) => rendering.unsure || shows(rendering, QUESTION))) return undefined;
  const isCertain = ({ kind, variable }: Failure): boolean =>
    variable ? nullTokens.includes(variable) : kind === 'defect';
  const failure = renderings[0]?.failure;
  if (failure && isCertain(failure)) {
    const isInescapable = alwaysFails && unusual.every((rendering) => rendering.failure);
    return { kind: 'chat', effect, always: isInescapable ? always : undefined, ...ofFailure(failure) };
  }
  if (slip) return { kind: 'chat', effect, ...ofSlip(slip) };
  // It asks for something that our chats lack.
  if (failures.some(({ kind }) => kind === 'refusal') || hasOwnRoles(chats)) return undefined;
  if (!chats.template.names.has('messages')) return withoutMessages(chats);
  if (failure) return { kind: 'chat', effect, ...ofFailure(failure) };
  return { kind: 'chat', effect, help: 'write the content of each message, unless the model takes no text' };
}

/** A template may take only lists of parts. But one with a slip in its branch for a string fails the commonest chat. */
export function plainTurnFault(chats: Chats, findSlip: SlipFinder): Fault | undefined {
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
