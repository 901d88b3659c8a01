// Python tells 8.0 from 8, and some loaders refuse the one for the other. `JSON.parse` does not keep the difference.
import { asObject, type JsonObject, type JsonPath, type JsonText } from './json.js';
import { Literal } from './literals.js';
import { findSpans } from './position.js';

function mapNumbers(value: unknown, change: (number: number, key: JsonPath) => unknown, key: JsonPath = []): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? change(value, key) : value;
  if (Array.isArray(value)) return value.map((item, i) => mapNumbers(item, change, [...key, i]));
  const entries = Object.entries(asObject(value) ?? {});
  return entries.length
    ? Object.fromEntries(entries.map(([name, item]) => [name, mapNumbers(item, change, [...key, name])]))
    : value;
}

/** The content of a small file with its numbers as they are spelt there, for a fix that copies some of it. */
export function asSpelt({ json }: { readonly json?: JsonText } = {}): JsonObject {
  const { text = '', value } = json ?? {};
  const keys: JsonPath[] = [];
  mapNumbers(value, (_, key) => keys.push(key));
  const spans = findSpans(text, keys).values();
  const spelt = mapNumbers(value, () => {
    const { offset = 0, length = 0 } = spans.next().value?.value ?? {};
    return new Literal(text.slice(offset, offset + length));
  });
  return asObject(spelt) ?? {};
}
