import { isDeepStrictEqual } from 'node:util';
import type { Section } from '../../formats/config.js';
import { asObject, type JsonObject } from '../../formats/json/json.js';

/** Of each list, transformers 4 reads the first field that the model type has. */
const BASE_FIELDS = ['global_rope_theta', 'rotary_emb_base', 'rope_theta'];
const LOCAL_BASE_FIELDS = ['local_rope_theta', 'rope_local_base_freq'];
const SHARE_FIELDS = ['rotary_pct', 'partial_rotary_factor'];

/** The older fields that say what `rope_parameters` says, given the defaults of the model type in an older release. */
function olderFields(parameters: JsonObject, defaults: JsonObject): JsonObject {
  const {
    rope_theta: base,
    partial_rotary_factor: share,
    ...scaling
  } = asObject(parameters.full_attention) ?? parameters;
  const field = (names: readonly string[]): string | undefined => names.find((name) => name in defaults);
  const isScaled = (scaling.rope_type ?? 'default') !== 'default' || 'mrope_section' in scaling;
  const fields = [
    [field(BASE_FIELDS), base],
    [field(LOCAL_BASE_FIELDS), asObject(parameters.sliding_attention)?.rope_theta],
    [field(SHARE_FIELDS), share],
    ['rope_scaling', isScaled ? scaling : defaults.rope_scaling ? null : undefined],
  ];
  return Object.fromEntries(fields.filter(([name, value]) => name && value !== undefined));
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
export function misreadRope(
  { value }: Section,
  defaults: JsonObject,
): { name: string; read: unknown; fields: JsonObject } | undefined {
  const parameters = asObject(value.rope_parameters);
  // Some towers have a fixed encoding in transformers 4, which 5 merely writes down.
  if (!parameters || !BASE_FIELDS.some((field) => field in defaults)) return undefined;
  const fields = olderFields(parameters, defaults);
  const readAs = (name: string): unknown => (name in value ? value[name] : defaults[name]) ?? null;
  const name = Object.keys(fields).find((key) => !agrees(fields[key], readAs(key)));
  return name ? { name, read: readAs(name), fields } : undefined;
}
