import { asObject, asString, type JsonObject, type JsonPath } from './json/json.js';

// The two places where a model's folder says which releases it needs.

/** A package with a PEP 440 specifier, which may be invalid. */
export interface Requirement {
  /** In lower case with hyphens, as pip compares names. */
  readonly name: string;
  readonly specifier: string;
  readonly place: { readonly offset: number; readonly length: number } | { readonly key: JsonPath };
}

const MAX_LINE_LENGTH = 500;

/** A name, extras and a specifier. A line with a marker holds only somewhere, and does not match. */
const LINE = /^([a-z\d][\w.-]*) *(?:\[[^\]]*\] *)?\(?([<>=!~][^;()]*)\)?$/i;

const normalized = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** The lines of a requirements.txt that limit a package's version. */
export function* requirementsInText(text: string): Iterable<Requirement> {
  for (const { 0: line, index } of text.matchAll(/\S.*/g)) {
    const [start = ''] = line.split(/\s#|\s--|\\$/, 1);
    if (start.length > MAX_LINE_LENGTH) continue;
    const written = start.trimEnd();
    const [, name, specifier] = LINE.exec(written) ?? [];
    if (name && specifier)
      yield { name: normalized(name), specifier, place: { offset: index, length: written.length } };
  }
}

/** Those of a config_sentence_transformers.json. Each is a specifier, or an object that holds one. */
export const requirementsInConfig = ({ requirements }: JsonObject): Requirement[] =>
  Object.entries(asObject(requirements) ?? {}).flatMap(([name, value]) => {
    const specifier = asString(asObject(value)?.specifier ?? value);
    if (!specifier || specifier.length > MAX_LINE_LENGTH) return [];
    return { name: normalized(name), specifier, place: { key: ['requirements', name] } };
  });
