import { ANSWER, type Chat, type Chats, conversationsIn } from '../../../formats/template/conversations.js';
import type { SlipFinder } from '../../../formats/template/slips.js';
import { type Fault, ofSlip } from './fault.js';

export function generationPromptFault(chats: Chats, findSlip: SlipFinder): Fault | undefined {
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
