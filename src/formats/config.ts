import { isLaterRelease } from '../util/versions.js';
import { asCount, asObject, asString, asStrings, isObject, type JsonObject, type JsonPath } from './json/json.js';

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

const TEXT_SECTIONS = ['text_config', 'llm_config', 'language_config', 'thinker_config'];
const EXPERT_FIELDS = ['n_routed_experts', 'num_local_experts', 'num_experts', 'moe_num_experts'];
const MTP_FIELDS = ['num_nextn_predict_layers', 'num_mtp_layers', 'mtp_num_hidden_layers'];
export const DEPTH_FIELDS = ['num_hidden_layers', 'n_layer', 'n_layers', 'num_layers'];

/** The part that describes the language model. */
export function textSection({ value }: Pick<Config, 'value'>, key: JsonPath = []): Section {
  const name = TEXT_SECTIONS.find((section) => isObject(value[section]));
  return name ? textSection({ value: value[name] as JsonObject }, [...key, name]) : { key, value };
}

/** The config and all that are nested in it, other than those of a quantizer. */
export function sectionsOf(value: JsonObject, key: JsonPath = []): Section[] {
  const nested = Object.entries(value).flatMap(([name, inner]) =>
    isObject(inner) && !/^(quantization|compression)/.test(name) ? sectionsOf(inner, [...key, name]) : [],
  );
  return [{ key, value }, ...nested];
}

/** The first of the named fields that holds a positive integer. */
export function fieldIn({ key, value }: Section, names: readonly string[]): Field | undefined {
  const name = names.find((field) => asCount(value[field]));
  return name ? { key: [...key, name], value: value[name] as number } : undefined;
}

export const fieldText = ({ key, value }: Field): string => `${key.join('.')} is ${value}`;

export const expertCount = (section: Section): Field | undefined =>
  fieldIn(section, EXPERT_FIELDS) ??
  fieldIn({ key: [...section.key, 'ffn_config'], value: asObject(section.value.ffn_config) ?? {} }, EXPERT_FIELDS);

export const mtpCount = (config: Config): Field | undefined =>
  fieldIn(textSection(config), MTP_FIELDS) ?? fieldIn({ key: [], value: config.value }, MTP_FIELDS);

export const architectureOf = (config: Config): string | undefined => asStrings(config.value.architectures)[0];

/** The model classes that a config takes from its own code. */
export const remoteClasses = (config: Config): string[] =>
  Object.entries(asObject(config.value.auto_map) ?? {}).flatMap(([name, path]) =>
    name.startsWith('AutoModel') ? [asString(path)?.split('.').at(-1) ?? ''] : [],
  );

/** A model that brings its own code can give any name any meaning. */
export const hasRemoteCode = (config: Config): boolean => remoteClasses(config).length > 0;

/** `model_type`, or the class of a diffusers model. */
export const typeOf = ({ value }: Config): string => asString(value.model_type ?? value._class_name) ?? '';

/** Whether transformers 5, or a later version, saved it. */
export const isSavedBy5 = ({ value }: Config): boolean => isLaterRelease(value.transformers_version, '4.57');
