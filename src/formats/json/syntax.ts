import { createScanner, printParseErrorCode, visit } from 'jsonc-parser';
import { shorten } from '../../util/words.js';
import type { JsonProblem, JsonText } from './text.js';

const RESTORE = 'restore the file from the export or from version control';
export const EMPTY_FILE: JsonProblem = { cause: 'is empty', help: RESTORE, offset: 0 };

export const TOKEN = {
  openBrace: 1,
  closeBrace: 2,
  openBracket: 3,
  closeBracket: 4,
  comma: 5,
  lineComment: 12,
  blockComment: 13,
  unknown: 16,
  end: 17,
};
// Valid JSON of the same length, so that offsets stay true. No JSON number is NaN, so `parseWithNaNs` puts it back.
const PYTHON_LITERALS = new Map([
  ['Infinity', '1e999   '],
  ['NaN', '{ }'],
]);

interface Respelled {
  readonly text: string;
  /** The first comment or trailing comma. */
  readonly typo?: JsonProblem;
  /** The offset of each NaN. */
  readonly nans: readonly number[];
}

/** Rewrites Python's extra literals, and blanks comments and trailing commas, which leave the meaning in no doubt. */
export function respell(text: string): Respelled {
  const scanner = createScanner(text, false);
  // Edited in place, since a list of millions of edits would exhaust the heap.
  let copy: Buffer | undefined;
  function overwrite(offset: number, length: number, filling: string): void {
    copy ??= Buffer.from(text, 'utf16le');
    copy.fill(filling, 2 * offset, 2 * (offset + length), 'utf16le');
  }
  let typo: JsonProblem | undefined;
  const nans: number[] = [];
  let comma = -1;
  for (let token: number = scanner.scan(); token !== TOKEN.end; token = scanner.scan()) {
    const offset = scanner.getTokenOffset();
    if (token === TOKEN.lineComment || token === TOKEN.blockComment) {
      typo ??= { cause: 'has a comment, which JSON does not allow', help: 'remove the comments', offset };
      // Not spaces: the scanner keeps a run of those in memory, one by one.
      overwrite(offset, scanner.getTokenLength(), '\n');
    } else if (token === TOKEN.unknown) {
      const value = scanner.getTokenValue();
      const literal = PYTHON_LITERALS.get(value);
      if (value === 'NaN') nans.push(offset);
      if (literal) overwrite(offset, literal.length, literal);
      else if (value !== '-') break;
    } else if (comma >= 0 && (token === TOKEN.closeBrace || token === TOKEN.closeBracket)) {
      typo ??= { cause: 'has a trailing comma, which JSON does not allow', help: 'remove the comma', offset: comma };
      overwrite(comma, 1, ' ');
    }
    const isTrivia = token >= TOKEN.lineComment && token < TOKEN.unknown;
    if (!isTrivia) comma = token === TOKEN.comma ? offset : -1;
  }
  return { text: copy?.toString('utf16le') ?? text, typo, nans };
}

const NAN_KEY = '\0NaN';

function parseWithNaNs(text: string, nans: readonly number[]): unknown {
  if (!nans.length) return JSON.parse(text);
  const between = [-3, ...nans].map((offset, i) => text.slice(offset + 3, nans[i]));
  const marked = between.join(JSON.stringify({ [NAN_KEY]: true }));
  return JSON.parse(marked, (_, value) => (value?.[NAN_KEY] === true ? Number.NaN : value));
}

/** For text that `JSON.parse` refused: the value as Python would read it, or the cause and its place. */
export function parseStrictly(original: string): Omit<JsonText, 'text'> {
  const { text, typo, nans } = respell(original);
  try {
    return { value: parseWithNaNs(text, nans), problems: typo ? [typo] : [] };
  } catch {
    return { problems: [wholeFileProblem(original) ?? syntaxProblem(text)] };
  }
}

function wholeFileProblem(text: string): JsonProblem | undefined {
  if (!/\S/.test(text)) return EMPTY_FILE;
  if (isWebPage(text)) {
    return { cause: 'is an HTML page, not JSON', help: 'download the raw file, not the page that shows it', offset: 0 };
  }
  const offset = text.search(/^(<{7}|={7}|>{7})(\s|$)/m);
  return offset < 0 ? undefined : { cause: 'has merge conflict markers', help: 'resolve the conflict', offset };
}

export const isWebPage = (text: string): boolean => /^\s*<(!doctype|html|head|body|\?xml)/i.test(text.slice(0, 1024));

/** V8 gives no position for most errors, and its wording differs between versions. */
function syntaxProblem(text: string): JsonProblem {
  let found = { code: '', offset: 0, length: 1 };
  try {
    visit(text, {
      onError(code, offset, length) {
        found = { code: printParseErrorCode(code), offset, length };
        throw new Error('the first error is enough');
      },
    });
  } catch {}
  const { code, offset, length } = found;
  if (offset + (code === 'UnexpectedEndOfString' ? length : 0) >= text.trimEnd().length) {
    return {
      cause: 'is cut short: the JSON ends before it is closed',
      help: RESTORE,
      offset: text.trimEnd().length - 1,
    };
  }
  const token = shorten(text.slice(offset, offset + length), 40);
  const character = /^[^ -~]/.test(token) && `U+${token.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  const wording = code.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase() || 'invalid symbol';
  const isPasted = offset === text.search(/\S/) && text.includes('{');
  return {
    cause: `is not valid JSON: ${wording} at ${token}${character ? ` (${character})` : ''}`,
    help: isPasted ? 'if it was copied from a web page, download the raw file instead' : `correct it, or ${RESTORE}`,
    offset,
  };
}
