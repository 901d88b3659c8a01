// What the rows of the check of config fields share.
import type { Impact } from '../../engine/check.js';
import { architectureOf, type Config, type Section, sectionsOf, textSection } from '../../formats/config.js';
import type { JsonObject, JsonPath } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import type { Advice } from '../edits.js';

/** A section that describes a model, or a tower of one. */
export interface Place extends Section {
  readonly config: Config;
  readonly isText: boolean;
}

/** A field of a section that some releases refuse or misread. */
export interface Mismatch extends Advice {
  readonly field: JsonPath;
  readonly message: string;
  readonly impacts: readonly Impact[];
  readonly unproven?: boolean;
}

/** A place, with what a fix needs to know. */
export interface Editable extends Place {
  /** `value`, with its numbers as the file spells them. */
  spelt(): JsonObject;
  readonly hasStoredHead: boolean;
}

export function placesOf(config: Config): Place[] {
  const text = textSection(config).value;
  return sectionsOf(config.value)
    .filter(({ value }) => value === text || 'model_type' in value)
    .map((section) => ({ ...section, config, isText: section.value === text }));
}

/** 4.57 saves the `architectures` of Qwen2-VL in its text_config. */
export const hasLanguageHead = (config: Config): boolean =>
  /Generation|CausalLM/.test(architectureOf(config) ?? architectureOf({ ...config, ...textSection(config) }) ?? '');

export const hasStoredHead = ({ series }: Tensors): boolean =>
  series.some(({ template }) => /(^|\.)lm_head\.weight$/.test(template));

/** The advice where no edit of the folder helps. */
export const requireAfter = (ranges: readonly { before?: string }[]): string =>
  `require transformers ${ranges.at(-1)?.before} or newer`;
