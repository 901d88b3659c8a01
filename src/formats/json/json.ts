import { decode, encodingError } from '../text.js';
import { exceededFileLimit } from './limits.js';
import { parseStrictly } from './syntax.js';
import type { JsonProblem, JsonText } from './text.js';

export type { JsonText };
export type JsonObject = Readonly<Record<string, unknown>>;
export type JsonPath = readonly (string | number)[];

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const asObject = (value: unknown): JsonObject | undefined => (isObject(value) ? value : undefined);

/** The content of a file, where that is a JSON object. */
export const objectIn = (file?: { readonly json?: JsonText }): JsonObject | undefined => asObject(file?.json?.value);

export const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const asStrings = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];

export const asCount = (value: unknown): number | undefined =>
  Number.isSafeInteger(value) && (value as number) > 0 ? (value as number) : undefined;

export const BYTE_ORDER_MARK: JsonProblem = {
  cause: 'starts with a byte-order mark, which Python refuses in JSON',
  help: 'save it as UTF-8 without a byte-order mark',
  offset: 0,
};

/** Reads JSON as Python does: UTF-8 with no byte-order mark, and with bare `NaN` and `Infinity` allowed. */
export function readJson(bytes: Uint8Array): JsonText {
  const text = decode(bytes);
  const misencoding = encodingError(bytes);
  if (misencoding) {
    const { cause, isWide } = misencoding;
    const offset = isWide ? 0 : Math.max(text.indexOf('\ufffd'), 0);
    const problems = [{ cause, help: 'save it as UTF-8', offset }];
    return { text: isWide ? '' : text, problems, isMisencoded: true, wideText: isWide ? inUtf16(bytes) : undefined };
  }
  if (!text.startsWith('\ufeff')) return parse(text);
  const rest = parse(text.slice(1));
  return { ...rest, problems: [BYTE_ORDER_MARK, ...rest.problems] };
}

function inUtf16(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder(bytes[0] === 0xfe || bytes[0] === 0 ? 'utf-16be' : 'utf-16le').decode(bytes);
  return text.includes('\ufffd') || parse(text).problems.length ? undefined : text;
}

function parse(text: string): JsonText {
  const limit = exceededFileLimit(text);
  if (limit) return { text, problems: [{ ...limit, help: 'restore the file; no library writes one like it' }] };
  try {
    return { text, value: JSON.parse(text), problems: [] };
  } catch {
    return { text, ...parseStrictly(text) };
  }
}

/** The value under some keys of nested objects. */
export const valueIn = (value: unknown, keys: readonly string[]): unknown =>
  keys.reduce((outer, name) => asObject(outer)?.[name], value);
