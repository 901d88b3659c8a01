import { printable } from '../util/printable.js';
import { DOCS_URL } from '../util/project.js';
import { shortenAdvice } from '../util/shell.js';

/** A code span, which GitHub searches for no mention, link, emoji or HTML. */
export function code(text: string): string {
  const shown = printable(text);
  const fence = '`'.repeat(Math.max(0, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const pad = shown.includes('`') ? ' ' : '';
  return fence + pad + shown + pad + fence;
}

// A command in backticks, a shape, a flag with its value, a Jinja tag, or a word; then the punctuation that ends it.
// Spaces bound it, because two code spans that touched would merge their fences.
const TOKEN =
  /(?<=^| )(\(?)(?:`([^`]+)`|(\[[\d?, ]*\]|--(?:lfs|require|format) [a-z]+|\{% \w+ %\}|\S+?))([).,;:]*)(?= |$)/g;
const PLAIN_WORD = /^(?:[A-Za-z]+(?:['’-][A-Za-z]+)*|[A-Z]+\d+|\d+(?:[.,]\d+)*(?:-bit|%)?)$/;

/** Messages quote untrusted names, so every word that is not plain prose goes into a code span. */
export const prose = (text: string, most = 400): string =>
  printable(shortenAdvice(text, most))
    .replace(/\s+/g, ' ')
    .trim()
    .replace(TOKEN, (all, open: string, command?: string, word = '', close = '') =>
      PLAIN_WORD.test(word) ? all : open + code(command ?? word) + close,
    )
    // "1." would start a list.
    .replace(/^(\d+)(?=[.)](?: |$))/, '$1\\');

export const ruleUrl = (rule: string): string => `${DOCS_URL}/rules/${rule}.md`;

export const urlPath = (path: string): string =>
  path
    .split('/')
    .map((segment) =>
      encodeURIComponent(Buffer.from(segment).toString()).replace(
        /[()!'*]/g,
        (c) => `%${c.charCodeAt(0).toString(16)}`,
      ),
    )
    .join('/');

/** A bar ends a cell even within a code span, unless an odd number of backslashes precedes it. */
const cell = (markdown: string): string =>
  markdown.replace(/\\*\|/g, (found) => (found.length % 2 ? `\\${found}` : `\\\\${found}`));

/** The cells are Markdown already. */
export const table = (head: readonly string[], rows: readonly (readonly string[])[]): string[] =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.map(cell).join(' | ')} |`);

/** `summary` must be the project's own words: GitHub reads no Markdown there. */
export const folded = (summary: string, lines: readonly string[], isOpen = false): string[] =>
  lines.length
    ? [`<details${isOpen ? ' open' : ''}><summary>${summary}</summary>`, '', ...lines, '', '</details>', '']
    : [];
