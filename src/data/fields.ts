import { asObject, asString, isObject, type JsonObject, type JsonPath } from '../formats/json/json.js';
import { getOrInsert } from '../util/collections.js';
import type { Catalogue } from './catalogue.js';
import { type Entry, memberOf, type SectionFacts } from './entry.js';
import { evaluate, type Scope } from './expression.js';

/** One field of a config, as the library takes it. */
export interface Setting {
  /** Its place in config.json, or the place that it would have. */
  readonly key: JsonPath;
  /** Undefined if it is unknown. */
  readonly value: unknown;
  /** What the file says, if anything. */
  readonly stated?: unknown;
  /** For a derived field: those that it was worked out from. */
  readonly sources?: readonly Setting[];
}

/** A config or one of its sections, after its type's aliases, defaults and derived fields. */
export interface Fields {
  /** Undefined for a plain object, and for a section of a type that the catalogue lacks. */
  readonly entry?: Entry;
  readonly key: JsonPath;
  /** By name or by dotted path. One that is absent has the value null. */
  setting(path: string): Setting;
  section(path: string): Fields | undefined;
}

interface OpenFields extends Fields {
  readonly settings: Map<string, Setting>;
  readonly sections: Map<string, OpenFields>;
  section(path: string): OpenFields | undefined;
}

/** No library nests its configs deeper, but a file can. */
const MAX_DEPTH = 8;

const settingsOf = (value: JsonObject, key: JsonPath, stated: JsonObject = {}): Map<string, Setting> =>
  new Map(
    Object.entries(value).map(([name, item]) => [
      name,
      { key: [...key, name], value: item, stated: memberOf(stated, name) },
    ]),
  );

function splitPath(path: string): [section: string | undefined, name: string] {
  const dot = path.lastIndexOf('.');
  return dot < 0 ? [undefined, path] : [path.slice(0, dot), path.slice(dot + 1)];
}

/** `absent` is the value of the fields that it lacks. */
function openFields(
  settings: Map<string, Setting>,
  key: JsonPath,
  absent: null | undefined,
  entry?: Entry,
): OpenFields {
  const sections = new Map<string, OpenFields>();
  const fields: OpenFields = {
    entry,
    key,
    settings,
    sections,
    setting(path) {
      const [outer, name] = splitPath(path);
      if (outer === undefined)
        return settings.get(memberOf(entry?.aliases, name) ?? name) ?? { key: [...key, name], value: absent };
      const whole = fields.setting(outer);
      return (
        fields.section(outer)?.setting(name) ?? {
          key: [...whole.key, name],
          value: whole.value === undefined ? undefined : null,
        }
      );
    },
    section(path) {
      const [outer, alias] = splitPath(path);
      if (outer !== undefined) return fields.section(outer)?.section(alias);
      const { key: inner, value, stated } = fields.setting(alias);
      const name = memberOf(entry?.aliases, alias) ?? alias;
      return isObject(value)
        ? getOrInsert(sections, name, () => openFields(settingsOf(value, inner, asObject(stated)), inner, absent))
        : undefined;
    },
  };
  return fields;
}

/** Reads fields for an expression, and notes each in `read`. */
export const scopeOf =
  (fields: Fields, read?: Setting[]): Scope =>
  (name) => {
    const setting = fields.setting(name);
    read?.push(setting);
    return setting.value;
  };

function assign(fields: OpenFields, path: string, change: (old: Setting, isAbsent: boolean) => Setting): void {
  const [outer, name] = splitPath(path);
  const holder = outer === undefined ? fields : fields.section(outer);
  const field = memberOf(holder?.entry?.aliases, name) ?? name;
  holder?.settings.set(field, change(holder.setting(field), !holder.settings.has(field)));
}

/** A section that the file lacks starts from its usual content, and from the top-level fields of an older layout. */
function fillSection(fields: OpenFields, name: string, { absent, flat = [] }: SectionFacts): void {
  if (fields.setting(name).value !== null || !(absent || flat.length)) return;
  assign(fields, name, (old) => ({ ...old, value: absent ?? {} }));
  for (const field of flat) {
    const outer = fields.settings.get(field);
    if (outer) fields.section(name)?.settings.set(field, outer);
  }
}

function typedSection(section: OpenFields, { type = '', open }: SectionFacts, catalogue: Catalogue): OpenFields {
  const named = section.setting('model_type');
  const used = (open && asString(named.value)) || type;
  const settings = new Map(section.settings).set('model_type', { ...named, value: used });
  const entry = section.key.length < MAX_DEPTH ? catalogue.entry(used) : undefined;
  return entry ? resolve(entry, settings, section.key, catalogue) : openFields(settings, section.key, undefined);
}

function resolve(entry: Entry, settings: Map<string, Setting>, key: JsonPath, catalogue: Catalogue): OpenFields {
  const fields = openFields(settings, key, null, entry);
  const sections = Object.entries(entry.sections ?? {});
  for (const [alias, field] of Object.entries(entry.aliases ?? {})) {
    const setting = settings.get(alias);
    if (setting) settings.set(field, setting);
  }
  for (const [name, facts] of sections) fillSection(fields, name, facts);
  for (const [path, value] of Object.entries(entry.defaults ?? {})) {
    assign(fields, path, (old, isAbsent) => (isAbsent ? { ...old, value } : old));
  }
  for (const [name, facts] of sections) {
    const section = fields.section(name);
    if (section && (facts.type || facts.open)) fields.sections.set(name, typedSection(section, facts, catalogue));
  }
  const derived = Object.entries(entry.derived ?? {}).map(([path, expression]) => {
    const sources: Setting[] = [];
    return { path, sources, value: evaluate(expression, scopeOf(fields, sources)) };
  });
  for (const { path, sources, value } of derived) assign(fields, path, (old) => ({ ...old, value, sources }));
  return fields;
}

/** The fields that a model of this type is built from. */
export const fieldsOf = (entry: Entry, config: JsonObject, catalogue: Catalogue): Fields =>
  resolve(entry, settingsOf(config, [], config), [], catalogue);
