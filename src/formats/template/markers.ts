import { unique } from '../../util/collections.js';
import type { Template } from './template.js';

const MARKER = /<[^<>\s\\]{1,60}>|\[[^[\]\s\\]{1,60}\]/g;

/** How the makers of chat models spell the end of a turn, the surest first. */
const TURN_ENDS = [
  /im_end|eot(_id)?\|>|end_?of_?turn|end_of_msg|<turn\|>/i,
  /^<\|(end|stop|done)\|>$|end▁of▁sentence|end_?of_?text|eos\W|^<\/s>$/i,
];

/** What looks like a special token in the template's text and strings. */
export const markersIn = ({ literals }: Template): string[] =>
  unique(literals.flatMap((literal) => literal.match(MARKER) ?? []));

/** Whether the template's text or strings hold the token, or it names the token's role, such as `eos_token`. */
export const writes = ({ literals, names }: Template, token: string, special: SpecialTokens = new Map()): boolean =>
  literals.some((literal) => literal.includes(token)) ||
  [...special].some(([role, text]) => text === token && names.has(role));

/** Texts by role, such as `eos_token`. A template has them as variables. */
export type SpecialTokens = ReadonlyMap<string, string>;

/** The marker that seems to end a turn. Only rendering would tell for certain. */
export function turnEndOf(template: Template, special: SpecialTokens): string | undefined {
  const markers = markersIn(template);
  const eos = special.get('eos_token');
  const [surest, likely] = TURN_ENDS.map((pattern) => markers.find((marker) => pattern.test(marker)));
  return surest ?? (eos && writes(template, eos, special) ? eos : likely);
}
