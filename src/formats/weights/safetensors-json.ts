import { isUtf8 } from 'node:buffer';
import { visit } from 'jsonc-parser';
import { isObject, type JsonObject } from '../json/json.js';
import { countContainers, exceededLimit, occurrences } from '../json/limits.js';
import { LIMITS } from '../limits.js';
import { decode } from '../text.js';
import { Refusal } from './damage.js';

export const METADATA = '__metadata__';
const FIELDS = ['dtype', 'shape', 'data_offsets'];
// JSON.parse reads 1.0 and 1e3 as integers; the reference reader does not.
const NOT_AN_INTEGER = /"(?:shape|data_offsets)"\s*:\s*\[[\d\s,]*[-.eE]/;

/** Parses a header as the reference reader does, which is stricter than JSON.parse. */
export function parseHeaderJson(bytes: Uint8Array): { json: JsonObject; names: string[] } {
  if (!isUtf8(bytes)) throw new Refusal({ code: 'not-utf8' });
  const text = decode(bytes);
  const containers = countContainers(text, LIMITS.values);
  if (text.length > LIMITS.values) refuseOverLimit(text);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {}
  if (!isObject(json))
    throw new Refusal({ code: text.startsWith('{') && text.trimEnd().endsWith('\0') ? 'nul-padding' : 'not-json' });
  const names = Object.keys(json).filter((name) => name !== METADATA);
  // An entry is one object and two arrays, so an ordinary header needs no search for deep nesting.
  if (containers > 3 * names.length + 2) refuseOverLimit(text);
  if (NOT_AN_INTEGER.test(text)) throw new Refusal({ code: 'fraction' });
  if (!isPlain(text, json, names.length)) refuseWhatParsingHides(text);
  return { json, names };
}

function refuseOverLimit(text: string): void {
  const limit = exceededLimit(text);
  if (limit) throw new Refusal({ code: 'json-limit', limit: limit.cause });
}

/** With no escaped code point, and no colon beyond the four of each entry, a header can hide nothing. */
function isPlain(text: string, json: JsonObject, entries: number): boolean {
  const expected = 4 * entries + occurrences(JSON.stringify({ [METADATA]: json[METADATA] }), ':', Infinity);
  return !text.includes('\\u') && occurrences(text, ':', expected) === expected;
}

/** A name or a metadata key may be given twice, and the last counts. A field may not, even in the entry that loses. */
function refuseWhatParsingHides(text: string): void {
  let depth = 0;
  let tensor = '';
  let hasMetadata = false;
  const fields = new Set<string>();
  const checkLiteral = (value: unknown): void => {
    if (typeof value === 'string' && /\p{Surrogate}/u.test(value))
      throw new Refusal({ code: 'lone-surrogate', text: value });
    if (typeof value === 'number' && !Number.isFinite(value)) throw new Refusal({ code: 'huge-number' });
  };
  visit(text, {
    onObjectBegin: () => void depth++,
    onObjectEnd() {
      if (--depth === 1 && tensor !== METADATA && fields.size < FIELDS.length)
        throw new Refusal({ code: 'bad-entry', tensor });
    },
    onLiteralValue(value) {
      checkLiteral(value);
      if (depth === 1 && tensor !== METADATA) throw new Refusal({ code: 'bad-entry', tensor });
    },
    onObjectProperty(key) {
      checkLiteral(key);
      if (depth === 1) {
        if (key === METADATA && hasMetadata) throw new Refusal({ code: 'repeated-field', field: key });
        hasMetadata ||= key === METADATA;
        tensor = key;
        fields.clear();
      } else if (depth === 2 && tensor !== METADATA && FIELDS.includes(key)) {
        if (fields.has(key)) throw new Refusal({ code: 'repeated-field', field: key, tensor });
        fields.add(key);
      }
    },
  });
}
