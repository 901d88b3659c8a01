// What transformers takes for a field that mlx-lm reads under its own name.

import type { Fields } from '../../data/fields.js';
import { defaultRopeBase } from '../../data/libraries.js';
import { asFloat, type FileEdit, setKey } from '../../engine/check.js';
import type { MlxModel } from '../../expect/mlx/model.js';
import { usualHeadDim, type ValueOf } from '../../expect/model-settings.js';
import { asObject, asStrings, type JsonObject, type JsonPath } from '../../formats/json/json.js';
import { words } from '../../util/words.js';

/** Some types have a set of parameters for each kind of layer. */
export function fullRope(text: Fields): JsonObject | undefined {
  const parameters = asObject(text.setting('rope_parameters').stated);
  return asObject(parameters?.full_attention) ?? parameters;
}

export const kindOf = (settings?: JsonObject): string => String(settings?.rope_type ?? settings?.type ?? 'default');

/** `mrope` is the default kind for text. */
export const scales = (settings?: JsonObject): boolean => !['default', 'mrope'].includes(kindOf(settings));

export const ropeBase = (text: Fields): unknown =>
  fullRope(text)?.rope_theta ??
  text.setting('rope_theta').value ??
  text.setting('rotary_emb_base').stated ??
  defaultRopeBase(text.entry?.type);

export const valuesOf =
  (text: Fields): ValueOf =>
  (name) =>
    text.setting(name).value;

const rotaryShare = (text: Fields): unknown => fullRope(text)?.partial_rotary_factor;

/** As EXAONE 4 is published: a letter for each local or global layer. */
function windowPattern(text: Fields): string | undefined {
  const kinds = asStrings(text.setting('layer_types').value);
  return kinds.map((kind) => (kind === 'sliding_attention' ? 'L' : 'G')).join('') || undefined;
}

/** The fields that transformers 5 saves in another place, or works out. */
const ELSEWHERE = new Map<string, (text: Fields) => unknown>([
  ['rope_theta', ropeBase],
  ['rotary_emb_base', ropeBase],
  ['partial_rotary_factor', rotaryShare],
  ['rotary_pct', rotaryShare],
  ['rope_local_base_freq', (text) => text.setting('rope_parameters.sliding_attention.rope_theta').stated],
  ['head_dim', (text) => text.setting('head_dim').value ?? usualHeadDim(valuesOf(text))],
  [
    'global_head_dim',
    (text) => asObject(Object.values(asObject(text.setting('per_layer_config').stated) ?? {})[0])?.head_dim,
  ],
  ['block_dim', (text) => text.setting('hidden_size').value],
  ['n_inner', (text) => text.setting('n_inner').value ?? 4 * Number(text.setting('n_embd').value)],
  ['sliding_window_pattern', windowPattern],
  ['n_ctx', (text) => text.setting('n_positions').value],
]);

/** Undefined if that is not known. */
export function transformersValue({ fields, text }: MlxModel, path: string): unknown {
  const name = path.split('.').at(-1) ?? '';
  if (!fields || !text) return undefined;
  if (name === 'rope_scaling') return null;
  return ELSEWHERE.get(name)?.(text) ?? fields.setting(path).value ?? text.setting(name).value ?? undefined;
}

const IS_FLOAT = /theta|_base|factor|_pct|beta|mscale/;

/** transformers 5 refuses `1` where it wants `1.0`. */
function written(text: Fields | undefined, name: string, value: unknown): unknown {
  const object = asObject(value);
  if (object) return Object.fromEntries(Object.entries(object).map(([key, inner]) => [key, written(text, key, inner)]));
  const kinds = Object.entries(text?.entry?.config?.kinds ?? {}).find(([, names]) => words(names).includes(name))?.[0];
  return typeof value === 'number' && (kinds ? kinds.includes('float') : IS_FLOAT.test(name)) ? asFloat(value) : value;
}

export const setField = ({ config, text }: MlxModel, key: JsonPath, value: unknown): FileEdit =>
  setKey(config, key, written(text, String(key.at(-1)), value));
