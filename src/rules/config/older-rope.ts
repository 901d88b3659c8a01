import { isDeepStrictEqual } from 'node:util';
import { type Ranged, typeDifferences, typeFeature } from '../../data/libraries.js';
import { releasesWithout } from '../../data/releases.js';
import { loadsWrong } from '../../engine/check.js';
import type { Section } from '../../formats/config.js';
import { asObject, type JsonObject } from '../../formats/json/json.js';
import { intersection } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { BEFORE_5, havingType, impactIn } from './older.js';
import { asFields, type Mismatch, type Place } from './older-mismatch.js';

/** Of each list, transformers 4 reads the first field that the model type has. */
const BASE_FIELDS = ['global_rope_theta', 'rotary_emb_base', 'rope_theta'];
const LOCAL_BASE_FIELDS = ['local_rope_theta', 'rope_local_base_freq'];
const SHARE_FIELDS = ['rotary_pct', 'partial_rotary_factor'];
/** `axial` only names what a vision tower has always done. */
const UNSCALED = ['default', 'axial'];

/** The older fields that say what `rope_parameters` says, given the defaults of the model type in an older release. */
function olderFields(parameters: JsonObject, defaults: JsonObject): JsonObject {
  const {
    rope_theta: base,
    partial_rotary_factor: share,
    ...scaling
  } = asObject(parameters.full_attention) ?? parameters;
  const field = (names: readonly string[]): string | undefined => names.find((name) => name in defaults);
  const isScaled = !UNSCALED.includes(String(scaling.rope_type ?? 'default')) || 'mrope_section' in scaling;
  const fields = [
    [field(BASE_FIELDS), base],
    [field(LOCAL_BASE_FIELDS), asObject(parameters.sliding_attention)?.rope_theta],
    [field(SHARE_FIELDS), share],
    ['rope_scaling', isScaled ? scaling : defaults.rope_scaling ? null : undefined],
  ];
  return Object.fromEntries(fields.filter(([name, value]) => name && value !== undefined));
}

/** Phi-3 takes these three keys and no others. */
function forPhi3(fields: JsonObject): JsonObject {
  const { rope_type: type, short_factor, long_factor } = asObject(fields.rope_scaling) ?? {};
  return type ? { ...fields, rope_scaling: { type, short_factor, long_factor } } : fields;
}

/** transformers 5 repeats `rope_type` as `type`, and leaves the scaling's own defaults to the code. */
function agrees(wanted: unknown, read: unknown): boolean {
  const [scaling, given] = [asObject(wanted), asObject(read)];
  if (!scaling || !given) return wanted === read;
  const typed: JsonObject = { rope_type: given.type, type: given.rope_type, ...given };
  return Object.entries(scaling).every(([name, value]) =>
    /type$/.test(name) ? 'mrope_section' in given || typed[name] === value : isDeepStrictEqual(value, typed[name]),
  );
}

/**
 * transformers 4 does not know `rope_parameters`, and takes its defaults. Returns the first field that it gets wrong, and all the
 * fields to write: once `rope_scaling` is there, 5 too reads the older fields.
 */
function misreadRope(
  { value }: Section,
  defaults: JsonObject,
): { name: string; read: unknown; fields: JsonObject } | undefined {
  const parameters = asObject(value.rope_parameters);
  // Some towers have a fixed encoding in transformers 4, which 5 merely writes down.
  if (!parameters || !BASE_FIELDS.some((field) => field in defaults)) return undefined;
  const all = olderFields(parameters, defaults);
  const fields = value.model_type === 'phi3' ? forPhi3(all) : all;
  const readAs = (name: string): unknown => (name in value ? value[name] : defaults[name]) ?? null;
  const name = Object.keys(fields).find((key) => !agrees(fields[key], readAs(key)));
  return name ? { name, read: readAs(name), fields } : undefined;
}

/** A language model's section may have a type of its own that is in no table, and then its defaults are not known. */
function ropeDefaults({ value, isText, config }: Place): Ranged<JsonObject>[] {
  const lacking = isText ? releasesWithout('transformers', typeFeature(value.model_type)) : [];
  const unlisted = havingType(config.value.model_type, lacking).flatMap((range) => intersection(range, BEFORE_5) ?? []);
  return [
    ...unlisted.map((range) => ({ ...range, value: { rope_theta: null } })),
    ...typeDifferences(value.model_type, 'rope'),
  ];
}

export function* ropeParameters(place: Place): Iterable<Mismatch> {
  if (!place.value.rope_parameters) return;
  for (const range of ropeDefaults(place)) {
    const rope = misreadRope(place, range.value);
    if (!rope) continue;
    yield {
      field: ['rope_parameters'],
      message: 'older releases do not read rope_parameters',
      impacts: [
        impactIn(range, `takes ${rope.name} as ${quoted(rope.read)} and encodes positions wrongly`, loadsWrong),
      ],
      help: `add ${asFields(rope.fields)} beside it`,
    };
  }
}

/** These read OLMo 3's `rope_parameters` as one set for all layers, and find no base in it. */
const OLMO_3_IS_FLAT = { since: '5.0', before: '5.13' };

export function* ropeByLayerType({ value }: Place): Iterable<Mismatch> {
  const full = asObject(asObject(value.rope_parameters)?.full_attention);
  if (value.model_type !== 'olmo3' || !full || value.rope_scaling) return;
  if ((value.rope_theta ?? 10_000) === full.rope_theta && full.rope_type === 'default') return;
  yield {
    field: ['rope_parameters', 'full_attention'],
    message: 'rope_parameters are given by layer type',
    impacts: [impactIn(OLMO_3_IS_FLAT, 'takes its defaults and encodes positions wrongly', loadsWrong)],
    help: `require transformers ${OLMO_3_IS_FLAT.before} or newer`,
  };
}
