import { valueAt } from '../../engine/check.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Preprocessor } from '../../facts/processor.js';
import type { Section } from '../../formats/config.js';
import { asObject } from '../../formats/json/json.js';

export function towerOf({ value }: Config, ...names: string[]): Section {
  const name = names.find((key) => asObject(value[key]));
  return name ? { key: [name], value: asObject(value[name]) ?? {} } : { key: [], value };
}

export const placeOf = ({ file, key }: Preprocessor, name: string) => valueAt(file, ...key, name);
