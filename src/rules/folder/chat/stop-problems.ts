import { list } from '../../../base/words.js';
import { type SpecialTokens, turnEndOf, writes } from '../../../formats/template/markers.js';
import type { Template } from '../../../formats/template/template.js';
import type { Tokens } from '../../../formats/tokenizer/tokens.js';
import { quoted } from '../../../formats/tokenizer/vocabulary.js';
import type { Location, Problem } from '../../rule.js';

export interface Chat {
  readonly tokens: Tokens;
  readonly special: SpecialTokens;
  readonly template?: Template;
  /** The ids at which generation stops. */
  readonly stopIds: readonly number[];
}

/** "2 ("</s>")" */
export function idText(id: number, tokens: Tokens): string {
  const text = tokens.textOf(id);
  return text === undefined ? String(id) : `${id} (${quoted(text)})`;
}

/** The token with which the model ends its answer, when that is no stop id. Its id is unknown if it is no token. */
export function unheededEnd({ tokens, special, template, stopIds }: Chat): { text: string; id?: number } | undefined {
  const turnEnd = template && turnEndOf(template, special);
  const text = turnEnd ?? special.get('eos_token');
  if (text === undefined) return undefined;
  const id = tokens.idOf(text);
  if (id === undefined ? tokens.size === undefined : stopIds.includes(id)) return undefined;
  // Some models end with the next speaker's marker, or have several ends.
  const isWritten = (stop: number): boolean => {
    const token = tokens.textOf(stop);
    return token === undefined ? tokens.size === undefined && !turnEnd : !!template && writes(template, token, special);
  };
  return template && stopIds.some(isWritten) ? undefined : { text, id };
}

/** A warning if generation would run past the end of an answer. `field` names where the stop ids are set. */
export function* stopProblems(chat: Chat, field: string, at?: Location): Iterable<Problem> {
  const { tokens, special, template, stopIds } = chat;
  const end = unheededEnd(chat);
  if (!end) return;
  const role =
    template && turnEndOf(template, special)
      ? `the chat template ends a turn with ${quoted(end.text)}`
      : `the tokenizer ends a text with ${quoted(end.text)}`;
  const stops = list(stopIds.slice(0, 100).map((id, i) => (i < 4 ? idText(id, tokens) : String(id))));
  const [but, help] =
    end.id === undefined
      ? ['which is no token of this tokenizer', 'use the template that the model was trained with']
      : [
          `id ${end.id}, but ${stops ? `generation stops only at ${stops}` : 'there is no stop id'}`,
          `add ${end.id} to ${field}`,
        ];
  yield {
    subject: 'end',
    severity: 'warning',
    message: `${role}, ${but}, so an answer runs on to the length limit`,
    help: `${help}${template && end.id !== undefined ? '; a base model that is not meant for chat needs no change' : ''}`,
    at,
  };
}
