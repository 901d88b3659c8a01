import { type JsonObject, type JsonPath } from '../formats/json/json.js';
import type { Catalogue } from './catalogue.js';
import { type Entry } from './entry.js';
import { type Scope } from './expression.js';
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
/** Reads fields for an expression, and notes each in `read`. */
export declare const scopeOf: (fields: Fields, read?: Setting[]) => Scope;
/** The fields that a model of this type is built from. */
export declare const fieldsOf: (entry: Entry, config: JsonObject, catalogue: Catalogue) => Fields;
