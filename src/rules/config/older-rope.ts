import { isDeepStrictEqual } from 'node:util';
import { type Ranged, typeDifferences, typeFeature } from '../../data/libraries.js';
import { releasesWithout } from '../../data/releases.js';
import { asFloat, loadsWrong, safeFix, unsafeFix } from '../../engine/check.js';
import type { Section } from '../../formats/config.js';
import { asObject, isObject, type JsonObject } from '../../formats/json/json.js';
import { intersection } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { type Advice, addBeside, advised } from '../edits.js';
import { BEFORE_5, havingType, impactIn } from '../older.js';
import { type Editable, type Mismatch, type Place, requireAfter } from './older-mismatch.js';
import { FIRST_TYPES, releasesWithTable, ropeScaling, ropeTypeOf, strictScaling } from './older-scaling.js';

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

/** transformers 4 does not know `rope_parameters`, and takes its defaults. These are the fields that it gets wrong. */
function misreadFields({ value }: Section, defaults: JsonObject): { name: string; read: unknown }[] {
  const parameters = asObject(value.rope_parameters);
  // Some towers have a fixed encoding in transformers 4, which 5 merely writes down.
  if (!parameters || !BASE_FIELDS.some((field) => field in defaults)) return [];
  const all = olderFields(parameters, defaults);
  return Object.entries(value.model_type === 'phi3' ? forPhi3(all) : all)
    .map(([name, wanted]) => ({ name, wanted, read: (name in value ? value[name] : defaults[name]) ?? null }))
    .filter(({ wanted, read }) => !agrees(wanted, read));
}

/** transformers 4 scales the sliding layers only for ModernBERT, and has a base for them only in some types. */
function hasOlderForm(parameters: JsonObject, defaults: JsonObject): boolean {
  const [full, sliding] = [asObject(parameters.full_attention), asObject(parameters.sliding_attention)];
  if (!full || !sliding) return Boolean(full) || !Object.values(parameters).some(isObject);
  const hasBase = LOCAL_BASE_FIELDS.some((field) => field in defaults) || sliding.rope_theta === full.rope_theta;
  return hasBase && ropeTypeOf(sliding) === ('local_rope_theta' in defaults ? ropeTypeOf(full) : 'default');
}

/** All the fields, and not only the misread ones: once `rope_scaling` is there, 5 too reads the older fields. */
function fieldsToAdd(place: Editable, defaults: JsonObject): JsonObject | undefined {
  const { value } = place;
  if (!hasOlderForm(asObject(value.rope_parameters) ?? {}, defaults)) return undefined;
  const parameters = asObject(place.spelt().rope_parameters) ?? {};
  const fields = olderFields(parameters, defaults);
  const scaling = asObject(fields.rope_scaling);
  if (!scaling) return fields;
  const { partial_rotary_factor: share } = asObject(parameters.full_attention) ?? parameters;
  const hasShare = !share || isDeepStrictEqual(share, asFloat(1)) || SHARE_FIELDS.some((field) => field in fields);
  const isPhi3 = value.model_type === 'phi3';
  const isStrict = isPhi3 || (FIRST_TYPES.includes(ropeTypeOf(scaling)) && releasesWithTable(value.model_type).since);
  const strict = isStrict ? strictScaling(scaling, place) : undefined;
  if (isPhi3 && !strict) return undefined;
  return { ...fields, ...(!hasShare && { partial_rotary_factor: share }), rope_scaling: strict ?? scaling };
}

function adviceFor(place: Editable, defaults: JsonObject, misread: readonly { name: string }[]): Advice {
  const fields = fieldsToAdd(place, defaults);
  if (!fields) return { help: requireAfter([BEFORE_5]) };
  // Where the file has both spellings and they disagree, either may be meant.
  const isOverwritten = misread.some(({ name }) => place.value[name] != null);
  const fix = addBeside(isOverwritten ? unsafeFix : safeFix, place.config, place.key, fields);
  const after = { ...place, value: { ...place.value, ...fields }, spelt: () => ({ ...place.spelt(), ...fields }) };
  const lasting = fields.rope_scaling ? [...ropeScaling(after)].filter((mismatch) => !mismatch.fix) : [];
  return advised({ ...fix, breaks: lasting.flatMap(({ impacts }) => impacts) });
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

export function* ropeParameters(place: Editable): Iterable<Mismatch> {
  if (!place.value.rope_parameters) return;
  for (const range of ropeDefaults(place)) {
    const misread = misreadFields(place, range.value);
    const [rope] = misread;
    if (!rope) continue;
    yield {
      field: ['rope_parameters'],
      message: 'older releases do not read rope_parameters',
      impacts: [
        impactIn(range, `takes ${rope.name} as ${quoted(rope.read)} and encodes positions wrongly`, loadsWrong),
      ],
      ...adviceFor(place, range.value, misread),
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
