import { memberOf } from '../../data/entry.js';
import type { Fields } from '../../data/fields.js';
import { commonConfig } from '../../data/libraries.js';
import { asObject, asStrings, isObject, type JsonObject, type JsonPath } from '../../formats/json/json.js';
import { list, quoted } from '../../util/words.js';
import { unquoting } from '../edits.js';
import { acceptedBy, keyText, type Refusal } from './accepted.js';
import { unknownName } from './names.js';

/** The rope settings that count: `rope_scaling` wins, and `rope_parameters` may hold one for each kind of layer. */
export function ropeSettings(fields: Fields): { key: JsonPath; place: string; value: JsonObject }[] {
  const place = Object.keys(asObject(fields.setting('rope_scaling').stated) ?? {}).length
    ? 'rope_scaling'
    : 'rope_parameters';
  const { key, stated } = fields.setting(place);
  if (!isObject(stated)) return [];
  if (!Object.values(stated).some(isObject)) return [{ key, place, value: stated }];
  const used = asStrings(fields.setting('layer_types').value);
  return Object.entries(stated).flatMap(([kind, value]) =>
    isObject(value) && used.includes(kind) ? [{ key: [...key, kind], place: `${place}.*`, value }] : [],
  );
}

const quotedNumber = (key: JsonPath, value: unknown): Refusal => ({
  key,
  message: `${keyText(key)} is ${quoted(value)}, not a number`,
  help: 'remove the quotes',
  fix: ({ config }) => unquoting(config, key, value),
});

export function* ropeRefusals(fields: Fields): Iterable<Refusal> {
  const { rope } = acceptedBy(fields);
  if (!rope) return;
  const { also, places, needs } = { ...commonConfig().rope, ...rope };
  const settings = ropeSettings(fields);
  for (const { key, place, value } of settings) {
    const field = Object.hasOwn(value, 'rope_type') ? 'rope_type' : 'type';
    const type = value[field];
    if (typeof type !== 'string' || !places.includes(`${place}.${field}`)) continue;
    yield* unknownName([...key, field], type, 'rope type', [...commonConfig().ropeTypes, ...also]);
    const needed = memberOf<readonly string[]>(needs, type) ?? [];
    const absent = needed.filter((name) => !Object.hasOwn(value, name));
    if (absent.length) {
      yield {
        key,
        message: `${keyText(key)} has no ${list(absent)}, which ${type} scaling needs`,
        help: `restore ${list(absent)} from the source model`,
      };
    }
    const asText = [...needed, 'rope_theta'].find((name) => typeof value[name] === 'string');
    if (asText) yield quotedNumber([...key, asText], value[asText]);
  }
  // transformers 4 writes it at the top, where it counts unless the settings have their own.
  const theta = fields.setting('rope_theta');
  const isRead = places.includes('rope_scaling.rope_type') && !settings.some(({ value }) => 'rope_theta' in value);
  if (typeof theta.stated === 'string' && isRead) yield quotedNumber(theta.key, theta.stated);
}
