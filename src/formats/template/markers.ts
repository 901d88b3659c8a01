import { ANSWER, ANSWERED, chatsWith } from './conversations.js';
import type { Template } from './template.js';

const MARKER = /<[^<>\s\\]{1,60}>|\[[^[\]\s\\]{1,60}\]/g;

/** Whether the template's text or strings hold the token, or it names the token's role, such as `eos_token`. */
export const writes = ({ literals, names }: Template, token: string, special: SpecialTokens = new Map()): boolean =>
  literals.some((literal) => literal.includes(token)) ||
  [...special].some(([role, text]) => text === token && names.has(role));

/** Texts by role, such as `eos_token`. A template has them as variables. */
export type SpecialTokens = ReadonlyMap<string, string>;

/** A closing tag, such as `</answer>`, is a part of the answer. */
const CLOSING_TAG = /^<\/\w{2,}>$/;

/** The marker that the template writes after the model's answer. */
export function turnEndOf(template: Template, special: SpecialTokens): string | undefined {
  const chats = chatsWith(template, special);
  const { prompt = '' } = chats.render({ turns: ANSWERED, form: chats.form });
  const [, rest = ''] = prompt.split(ANSWER.content, 2);
  const eos = special.get('eos_token');
  if (eos && rest.includes(eos)) return eos;
  return rest.match(MARKER)?.find((marker) => !CLOSING_TAG.test(marker));
}
