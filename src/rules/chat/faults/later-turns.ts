import {
  ANSWER,
  type Chat,
  type Chats,
  FOLLOW_UP,
  QUESTION,
  shows,
  type Turn,
  turnsOf,
} from '../../../formats/template/conversations.js';
import type { Rendering } from '../../../formats/template/render/rendering.js';
import type { SlipFinder } from '../../../formats/template/slips.js';
import { type Fault, LOOP, ofFailure, ofSlip } from './fault.js';

const nameOf = (turn: Turn): string =>
  turn === FOLLOW_UP ? "the user's second turn" : turn === ANSWER ? "the assistant's turn" : `the ${turn.role} turn`;

/** Templates leave out a system turn, parts and tools on purpose, so there only a slip or a defect counts. */
export function conversationFault(chats: Chats, findSlip: SlipFinder, name: string, chat: Chat): Fault | undefined {
  const hasHistory = chat.turns.includes(FOLLOW_UP);
  const turns = hasHistory ? chat.turns : turnsOf(chat);
  const lostIn = (rendering: Rendering): Turn[] => turns.filter((turn) => !shows(rendering, turn));
  const rendering = chats.render(chat);
  const [{ failure }, lost] = [rendering, lostIn(rendering)];
  if (!lost[0] || rendering.unsure) return undefined;
  const fault = {
    kind: 'turns',
    effect: `a chat with ${name} ${failure ? 'fails' : `loses ${nameOf(lost[0])}`}`,
  } as const;
  const slip = findSlip((render, { isDoubtful }) =>
    hasHistory ? lostIn(render(chat)).length < lost.length : !isDoubtful && !lostIn(render(chat)).length,
  );
  if (slip) return { ...fault, ...ofSlip(slip) };
  if (failure) {
    const isUnmeant = failure.kind === 'defect' || (hasHistory && failure.kind === 'accident');
    return isUnmeant ? { ...fault, ...ofFailure(failure) } : undefined;
  }
  const keepsOnlyLast = lost.includes(QUESTION) && !lost.includes(FOLLOW_UP);
  return hasHistory && !keepsOnlyLast ? { ...fault, help: LOOP } : undefined;
}
