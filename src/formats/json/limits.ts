import { sumOf } from '../../util/collections.js';
import { digits } from '../../util/words.js';
import { LIMITS } from '../limits.js';

interface Excess {
  readonly cause: string;
  readonly offset: number;
}

const [LINE_FEED, RETURN, QUOTE, COMMA, SLASH, BACKSLASH] = [10, 13, 34, 44, 47, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/** How often a character occurs, counting no further than just past `most`. */
export function occurrences(text: string, character: string, most: number): number {
  let found = 0;
  for (let at = text.indexOf(character); at >= 0 && found <= most; at = text.indexOf(character, at + 1)) found++;
  return found;
}

/** At least the number of objects and arrays, since brackets in strings count too. */
export const countContainers = (text: string, most: number): number =>
  occurrences(text, '[', most) + occurrences(text, '{', most);

/**
 * The limit that JSON text exceeds, if any: deep nesting overflows the stack, and countless values, comments or
 * escapes in one string the heap.
 * Broken text is read as the tolerant parser will read it: with comments, and with no string past its line's end.
 */
export function exceededLimit(text: string): Excess | undefined {
  const { nesting, values } = LIMITS;
  const hasFewValues =
    text.length < values || sumOf(',/\\', (mark) => occurrences(text, mark, values)) + nesting < values;
  if (hasFewValues && countContainers(text, nesting) <= nesting) return undefined;
  const closers: number[] = [];
  let [seen, comments] = [0, 0];
  for (let offset = 0; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    // Most of a pretty-printed file is blanks.
    if (code < QUOTE) continue;
    if (code === QUOTE) {
      const end = endOfString(text, offset);
      if (end - offset > values && occurrences(text.slice(offset, end), '\\', values) > values)
        return { cause: `has a string with more escapes than the limit of ${digits(values)}`, offset };
      offset = end;
    } else if (code === SLASH) {
      if (++comments > values) return { cause: `has more comments than the limit of ${digits(values)}`, offset };
      offset = endOfComment(text, offset);
    } else if (code === closers.at(-1)) closers.pop();
    else if (code === COMMA || code === OPEN_ARRAY || code === OPEN_OBJECT) {
      if (++seen > values) return { cause: `has more values than the limit of ${digits(values)}`, offset };
      if (code !== COMMA && closers.push(code === OPEN_ARRAY ? CLOSE_ARRAY : CLOSE_OBJECT) > nesting)
        return { cause: `is nested deeper than the limit of ${nesting} levels`, offset };
    }
  }
  return undefined;
}

/** The parser that finds positions needs 32 bytes for each blank of a run. Any run of twice the limit is found. */
function endlessBlanks(text: string): Excess | undefined {
  const { values } = LIMITS;
  for (let offset = 0; offset + values < text.length; offset += values) {
    if (!text.slice(offset, offset + values + 1).trim())
      return { cause: `has more blanks in a row than the limit of ${digits(values)}`, offset };
  }
  return undefined;
}

/** For a whole file. A safetensors header may be padded with any number of blanks. */
export const exceededFileLimit = (text: string): Excess | undefined => endlessBlanks(text) ?? exceededLimit(text);

function endOfString(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE || code === LINE_FEED || code === RETURN) return at;
    if (code === BACKSLASH) at++;
  }
  return text.length;
}

function endOfComment(text: string, start: number): number {
  const kind = text[start + 1];
  if (kind !== '*' && kind !== '/') return start;
  const end = kind === '*' ? /\*\//g : /[\r\n]/g;
  end.lastIndex = start + 2;
  return end.test(text) ? end.lastIndex - 1 : text.length;
}
