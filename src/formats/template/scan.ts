import { shorten } from '../../util/words.js';
import { stripped } from './strip.js';

/** Why Jinja2 refuses a template. */
export interface TemplateError {
  /** A clause, such as "{% for %} is never closed". */
  readonly cause: string;
  readonly help: string;
  readonly offset?: number;
}

export interface Lexeme {
  readonly kind: 'string' | 'number' | 'name' | 'sign';
  readonly text: string;
  readonly offset: number;
}

/** Text between tags as it is written out, `{{ … }}` or `{% … %}`. Comments are left out. */
export type Piece =
  | { readonly kind: 'text'; readonly text: string; readonly rawAt?: number }
  | { readonly kind: 'output' | 'statement'; readonly lexemes: readonly Lexeme[]; readonly offset: number };

const LEXEME =
  /(\d\w*(?:\.\d\w*)?(?:(?<=[eE])[-+]\d+)?)|([A-Za-z_]\w*(?![\w\xaa-\uffff]))|\/\/|\*\*|[=!<>]=|[-+*/%~[\](){}<>=.:|,;]/y;
/** Apart, since it takes milliseconds to compile. */
const UNICODE_NAME = /[\p{L}\p{Nl}_][\p{L}\p{N}\p{M}_]*/uy;
const CLOSERS = new Map(['()', '[]', '{}'].map(([open, close]) => [open, close]));

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function endOfString(text: string, start: number): number | undefined {
  for (let at = start + 1; at < text.length; at += text[at] === '\\' ? 2 : 1) {
    if (text[at] === text[start]) return at + 1;
  }
  return undefined;
}

function readLexeme(text: string, offset: number): Lexeme | undefined {
  if (text[offset] === '"' || text[offset] === "'") {
    const end = endOfString(text, offset);
    return end === undefined ? undefined : { kind: 'string', text: text.slice(offset, end), offset };
  }
  const match = matchAt(LEXEME, text, offset);
  if (match) return { kind: match[1] ? 'number' : match[2] ? 'name' : 'sign', text: match[0], offset };
  const name = matchAt(UNICODE_NAME, text, offset);
  return name ? { kind: 'name', text: name[0], offset } : undefined;
}

function readTag(text: string, start: number): { lexemes: Lexeme[]; end: number } | TemplateError {
  const opener = text.slice(start, start + 2);
  const closer = opener === '{{' ? '}}' : '%}';
  const closing = opener === '{{' ? /-?\}\}/y : /[-+]?%\}/y;
  const lexemes: Lexeme[] = [];
  const brackets: Lexeme[] = [];
  const unclosed = (): TemplateError => {
    const { text: what, offset } = brackets.at(-1) ?? { text: opener, offset: start };
    return { cause: `"${what}" is not closed`, help: `close it with "${CLOSERS.get(what) ?? closer}"`, offset };
  };
  let at = start + (/[-+]/.test(text[start + 2] ?? '') ? 3 : 2);
  for (;;) {
    // Python counts the four separators and NEL as white space too.
    // biome-ignore lint/suspicious/noControlCharactersInRegex: see above
    at += matchAt(/[\s\x1c-\x1f\x85]+/y, text, at)?.[0].length ?? 0;
    if (at >= text.length) return unclosed();
    const end = brackets.length ? null : matchAt(closing, text, at);
    if (end) return { lexemes, end: at + end[0].length };
    const lexeme = readLexeme(text, at);
    if (!lexeme) return strayCharacter(text, at, start);
    if (CLOSERS.has(lexeme.text)) brackets.push(lexeme);
    else if (/^[)\]}]$/.test(lexeme.text)) {
      const isExpected = CLOSERS.get(brackets.at(-1)?.text) === lexeme.text;
      if (!isExpected && (brackets.length || lexeme.text === '}')) return unclosed();
      if (!brackets.pop()) return { cause: `"${lexeme.text}" closes nothing`, help: 'remove it', offset: at };
    }
    lexemes.push(lexeme);
    at += lexeme.text.length;
  }
}

function strayCharacter(text: string, offset: number, tagStart: number): TemplateError {
  const character = String.fromCodePoint(text.codePointAt(offset) ?? 0);
  if (/['"]/.test(character)) return { cause: 'a string is not closed', help: 'add the closing quote', offset };
  const help =
    character === '\\'
      ? 'the template seems copied from JSON with its escapes: write \\n and \\" as the characters themselves'
      : 'correct the tag; strings take straight quotes';
  return { cause: `"${character}" cannot stand in ${shorten(text.slice(tagStart, offset + 1), 40)}`, help, offset };
}

/** Jinja2 reads any line end as a newline. */
export const withNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');

/** What `trim_blocks`, `lstrip_blocks` and the signs on the tags around it leave of a stretch of text. */
function textBetween(source: string, start: number, end: number): string {
  const closer = source.slice(Math.max(start - 3, 0), start);
  const opener = source.slice(end, end + 3);
  let text = withNewlines(source.slice(start, end));
  if (!opener) text = text.replace(/\n$/, '');
  if (opener[2] === '-') text = stripped(text, 'end');
  else if (/^\{[%#](?!\+)/.test(opener)) {
    const line = text.lastIndexOf('\n') + 1;
    if ((line || !start) && !stripped(text.slice(line))) text = text.slice(0, line);
  }
  if (closer[0] === '-') text = stripped(text, 'start');
  else if (/^[^+][%#]/.test(closer)) text = text.replace(/^\n/, '');
  return text;
}

/** Splits a template by the delimiters of Jinja2, as far as its first error. */
export function scan(text: string): { pieces: Piece[]; error?: TemplateError } {
  const pieces: Piece[] = [];
  for (let at = 0; at < text.length; ) {
    const offset = matchAt(/\{[{%#]/g, text, at)?.index ?? text.length;
    const between = offset > at ? textBetween(text, at, offset) : '';
    if (between) pieces.push({ kind: 'text', text: between });
    if (offset === text.length) break;
    const raw = matchAt(/\{%[-+]?\s*raw\s*-?%\}/y, text, offset);
    if (raw || text[offset + 1] === '#') {
      const start = offset + (raw?.[0].length ?? 2);
      const end = matchAt(raw ? /\{%[-+]?\s*endraw\s*[-+]?%\}/g : /#\}/g, text, start);
      if (!end && start === text.length) break;
      const [what, closer] = raw ? ['{% raw %}', '{% endraw %}'] : ['a comment', '"#}"'];
      if (!end) return { pieces, error: { cause: `${what} is not closed`, help: `close it with ${closer}`, offset } };
      // `trim_blocks` spares the newline after {% raw %}.
      const spared = raw && !raw[0].endsWith('-%}') && matchAt(/\r?\n/y, text, start) ? '\n' : '';
      if (raw) pieces.push({ kind: 'text', text: spared + textBetween(text, start, end.index), rawAt: offset });
      at = end.index + end[0].length;
      continue;
    }
    const tag = readTag(text, offset);
    if ('cause' in tag) return { pieces, error: tag };
    pieces.push({ kind: text[offset + 1] === '{' ? 'output' : 'statement', lexemes: tag.lexemes, offset });
    at = tag.end;
  }
  return { pieces };
}
