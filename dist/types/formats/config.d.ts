import { type JsonObject, type JsonPath } from './json/json.js';
export interface Config {
    readonly path: string;
    readonly value: JsonObject;
}
/** The config, or one of the configs nested in it. */
export interface Section {
    readonly key: JsonPath;
    readonly value: JsonObject;
}
/** A number in the config, with its place. */
export interface Field {
    readonly key: JsonPath;
    readonly value: number;
}
export declare const DEPTH_FIELDS: string[];
/** The part that describes the language model. */
export declare function textSection({ value }: Pick<Config, 'value'>, key?: JsonPath): Section;
/** The config and all that are nested in it, other than those of a quantizer. */
export declare function sectionsOf(value: JsonObject, key?: JsonPath): Section[];
/** The first of the named fields that holds a positive integer. */
export declare function fieldIn({ key, value }: Section, names: readonly string[]): Field | undefined;
export declare const fieldText: ({ key, value }: Field) => string;
export declare const expertCount: (section: Section) => Field | undefined;
export declare const mtpCount: (config: Config) => Field | undefined;
export declare const architectureOf: (config: Config) => string | undefined;
/** The model classes that a config takes from its own code. */
export declare const remoteClasses: (config: Config) => string[];
/** A model that brings its own code can give any name any meaning. */
export declare const hasRemoteCode: (config: Config) => boolean;
/** `model_type`, or the class of a diffusers model. */
export declare const typeOf: ({ value }: Config) => string;
/** Whether transformers 5, or a later version, saved it. */
export declare const isSavedBy5: ({ value }: Config) => boolean;
