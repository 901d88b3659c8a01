// How releases take `rope_scaling`. Each type had code of its own for it, or none, until it joined the library's table.
import { isDeepStrictEqual } from 'node:util';
import { releasesWithoutName, typeDifferences } from '../../data/libraries.js';
import { loadsWrong, safeFix, setKey } from '../../engine/check.js';
import { asObject, asString, type JsonObject } from '../../formats/json/json.js';
import { intersection, type VersionRange } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { type Advice, advised, setAll } from '../edits.js';
import { BEFORE_5, havingType, impactIn } from '../older.js';
import { type Editable, type Mismatch, requireAfter } from './older-mismatch.js';

export const FIRST_TYPES = ['linear', 'dynamic'];
const PHI3_KEYS = ['type', 'short_factor', 'long_factor'];

export const ropeTypeOf = (scaling: JsonObject | undefined): string =>
  asString(scaling?.rope_type ?? scaling?.type) ?? 'default';

const hasOnly = (scaling: JsonObject, keys: readonly string[]): boolean =>
  Object.keys(scaling).length === keys.length && keys.every((key) => key in scaling);

/** The releases in which a type takes its scaling from the library's table. */
export function releasesWithTable(modelType: unknown): VersionRange {
  return { since: typeDifferences(modelType, 'scaling').at(-1)?.before };
}

const refused = (ranges: readonly VersionRange[], message: string, advice: Advice): Mismatch => ({
  field: ['rope_scaling'],
  message,
  impacts: ranges.map((range) => impactIn(range, 'refuses the config')),
  ...advice,
});

/** The rope settings without the keys that older releases refuse. Undefined if one of those changes the model. */
export function strictScaling(scaling: JsonObject, { value, spelt }: Editable): JsonObject | undefined {
  const { type: _, rope_type: __, ...rest } = scaling;
  const type = ropeTypeOf(scaling);
  const kept = value.model_type === 'phi3' ? PHI3_KEYS : ['factor'];
  const isRepeated = (name: string) => isDeepStrictEqual(rest[name], spelt()[name]);
  if (!Object.keys(rest).every((name) => kept.includes(name) || isRepeated(name))) return undefined;
  return { type, ...Object.fromEntries(Object.entries(rest).filter(([name]) => kept.includes(name))) };
}

function strictAdvice(place: Editable, ranges: readonly VersionRange[]): Advice {
  const strict = strictScaling(asObject(place.spelt().rope_scaling) ?? {}, place);
  if (!strict) return { help: requireAfter(ranges) };
  return advised(setAll(safeFix, place.config, place.key, { rope_scaling: strict.type === 'default' ? null : strict }));
}

function* ofPhi3(scaling: JsonObject, place: Editable): Iterable<Mismatch> {
  if (!hasOnly(scaling, PHI3_KEYS)) {
    const message = `older releases take only ${PHI3_KEYS.join(', ')} in rope_scaling for phi3`;
    yield refused(havingType('phi3', [BEFORE_5]), message, strictAdvice(place, [BEFORE_5]));
  } else if (scaling.type === 'longrope') {
    const message = 'older releases have no rope type "longrope"';
    const fix = safeFix(
      'write its older name, "su"',
      setKey(place.config, [...place.key, 'rope_scaling', 'type'], 'su'),
    );
    yield refused(havingType('phi3', [{ before: '4.43' }]), message, advised(fix));
  }
}

function* ofOwnCode(scaling: JsonObject, place: Editable, ranges: readonly VersionRange[]): Iterable<Mismatch> {
  const type = ropeTypeOf(scaling);
  if (!FIRST_TYPES.includes(type) && type !== 'default')
    yield refused(ranges, `older releases have no rope type ${quoted(type)} for this model`, {
      help: requireAfter(ranges),
    });
  else if (!hasOnly(scaling, ['type', 'factor']))
    yield refused(ranges, 'older releases take only type and factor in rope_scaling', strictAdvice(place, ranges));
}

export function* ropeScaling(place: Editable): Iterable<Mismatch> {
  const { value } = place;
  const scaling = asObject(value.rope_scaling);
  const ranges = (kind: string) => typeDifferences(value.model_type, 'scaling').filter((range) => range.value === kind);
  if (scaling) yield* value.model_type === 'phi3' ? ofPhi3(scaling, place) : ofOwnCode(scaling, place, ranges('own'));
  if (ropeTypeOf(scaling) !== 'default') {
    yield {
      field: ['rope_scaling'],
      message: `older releases do not read rope_scaling for ${value.model_type}`,
      impacts: ranges('ignored').map((range) => impactIn(range, 'encodes positions wrongly', loadsWrong)),
      help: requireAfter(ranges('ignored')),
    };
  }
  const field = scaling ? 'rope_scaling' : 'rope_parameters';
  const settings = asObject(value[field]);
  const type = ropeTypeOf(asObject(settings?.full_attention) ?? settings);
  const readers = scaling ? releasesWithTable(value.model_type) : { since: '5.0' };
  const lacking = havingType(value.model_type, type === 'default' ? [] : releasesWithoutName('rope', type)).flatMap(
    (range) => intersection(range, readers) ?? [],
  );
  yield {
    field: [field, 'rope_type'],
    message: `older releases have no rope type ${quoted(type)}`,
    impacts: lacking.map((range) => impactIn(range, 'cannot build the model')),
    help: requireAfter(lacking),
  };
}
