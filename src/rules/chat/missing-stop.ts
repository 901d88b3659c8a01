import type { Problem } from '../../engine/problem.js';
import { type Chat, MAX_STOPS } from '../../facts/generation.js';
import { turnEndOf, writes } from '../../formats/template/markers.js';
import type { Tokens } from '../../formats/tokenizer/tokens.js';
import { list, quoted } from '../../util/words.js';

/** How base models spell the end of a document. */
const END_OF_TEXT = /end.?of.?(text|sentence|sequence|doc)|\Weo[sdt]\W|^<\/s>$/i;

/** "2 ("</s>")" */
function idText(id: number, tokens: Tokens): string {
  const text = tokens.textOf(id);
  return text === undefined ? String(id) : `${id} (${quoted(text)})`;
}

/** The token with which the model ends its answer, when that is no stop id. */
export function missingStop({ tokens, special, template, stopIds }: Chat): { id: number; claim: string } | undefined {
  const turnEnd = template && turnEndOf(template, special);
  const text = turnEnd ?? special.get('eos_token');
  const id = text === undefined ? undefined : tokens.idOf(text);
  if (id === undefined || stopIds.includes(id)) return undefined;
  // A custom eos_token that is also a stop id was chosen on purpose, so the model was trained to write it.
  const eos = special.get('eos_token');
  if (eos && !END_OF_TEXT.test(eos) && stopIds.includes(tokens.idOf(eos) ?? -1)) return undefined;
  // Some models have several ends, or stop at the next speaker's marker.
  const isWritten = (stop: number): boolean => {
    const token = tokens.textOf(stop);
    return !!template && !!token && token.length > 2 && writes(template, token, special);
  };
  if (stopIds.slice(0, MAX_STOPS).some(isWritten)) return undefined;
  const subject = turnEnd ? 'the chat template ends a turn' : 'the tokenizer ends a text';
  return { id, claim: `${subject} with ${idText(id, tokens)}` };
}

/** Generation would run past the end of an answer. `field` names where the stop ids are set. */
export function missingStopProblem(chat: Chat, field: string): Problem | undefined {
  const end = missingStop(chat);
  if (!end) return undefined;
  const stops = list(chat.stopIds.slice(0, MAX_STOPS).map((id) => idText(id, chat.tokens)));
  return {
    subject: 'end',
    message: `${end.claim}, but generation ${stops ? `stops only at ${stops}` : 'has no stop id'}, so an answer runs on to the length limit`,
    help: `add ${end.id} to ${field}${chat.template ? ', unless this is a base model that is not meant for chat' : ''}`,
  };
}
