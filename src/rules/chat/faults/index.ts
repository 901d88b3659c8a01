import {
  type Chats,
  chatsWith,
  conversationsIn,
  ORDINARY_FORMS,
  QUESTION,
  shows,
} from '../../../formats/template/conversations.js';
import { slipFinder } from '../../../formats/template/slips.js';
import type { Fault } from './fault.js';
import { generationPromptFault } from './generation-prompt.js';
import { conversationFault } from './later-turns.js';
import { ORDINARY, oneTurnFault, plainTurnFault } from './one-turn.js';
import { sourceFault } from './source.js';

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
