import { escaped } from '../../util/printable.js';

/** How a JSON file is laid out, so that new text can match it. */
export interface Style {
  /** Undefined for a file of one line. */
  readonly indent?: string;
  readonly eol: string;
  readonly colon: string;
  /** Python escapes all else by default, and reads the file in the locale's encoding. */
  readonly isAscii: boolean;
}

export function styleOf(text: string): Style {
  const isOneLine = text.includes('"') && !text.trim().includes('\n');
  return {
    indent: isOneLine ? undefined : (/^[ \t]*(?=")/m.exec(text)?.[0] ?? '  '),
    eol: text.includes('\r\n') ? '\r\n' : '\n',
    colon: /"( ?: ?)/.exec(text)?.[1] ?? ': ',
    isAscii: !/[\u0080-\ufefe\uff00-\uffff]/.test(text),
  };
}

export function stringText(value: string, { isAscii }: Style): string {
  return isAscii ? JSON.stringify(value).replace(/[\u0080-\uffff]/g, escaped) : JSON.stringify(value);
}

export const commaOf = ({ colon }: Style): string => (colon.endsWith(' ') ? ', ' : ',');

/** `margin` is the indentation of the line on which the bracket opens. */
export function containerText(brackets: '{}' | '[]', members: readonly string[], style: Style, margin: string): string {
  const { indent, eol } = style;
  if (indent === undefined || !members.length) return brackets[0] + members.join(commaOf(style)) + brackets[1];
  const inner = eol + margin + indent;
  return brackets[0] + inner + members.join(`,${inner}`) + eol + margin + brackets[1];
}
