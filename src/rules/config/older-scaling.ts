// How releases take `rope_scaling`. Each type had code of its own for it, or none, until it joined the library's table.
import { releasesWithoutName, typeDifferences } from '../../data/libraries.js';
import { loadsWrong } from '../../engine/check.js';
import { asObject, asString, type JsonObject } from '../../formats/json/json.js';
import { intersection, type VersionRange } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { BEFORE_5, havingType, impactIn } from './older.js';
import { asFields, type Mismatch, type Place, requireAfter } from './older-mismatch.js';

const FIRST_TYPES = ['linear', 'dynamic'];
const PHI3_KEYS = ['type', 'short_factor', 'long_factor'];

export const ropeTypeOf = (scaling: JsonObject | undefined): string =>
  asString(scaling?.rope_type ?? scaling?.type) ?? 'default';

const hasOnly = (scaling: JsonObject, keys: readonly string[]): boolean =>
  Object.keys(scaling).length === keys.length && keys.every((key) => key in scaling);

/** The releases in which a type takes its scaling from the library's table. */
export function releasesWithTable(modelType: unknown): VersionRange {
  return { since: typeDifferences(modelType, 'scaling').at(-1)?.before };
}

const refused = (ranges: readonly VersionRange[], message: string, help: string): Mismatch => ({
  field: ['rope_scaling'],
  message,
  impacts: ranges.map((range) => impactIn(range, 'refuses the config')),
  help,
});

function* ofPhi3(scaling: JsonObject): Iterable<Mismatch> {
  if (!hasOnly(scaling, PHI3_KEYS)) {
    const message = `older releases take only ${PHI3_KEYS.join(', ')} in rope_scaling for phi3`;
    yield refused(havingType('phi3', [BEFORE_5]), message, 'write those three keys and no others');
  } else if (scaling.type === 'longrope') {
    const message = 'older releases have no rope type "longrope"';
    yield refused(havingType('phi3', [{ before: '4.43' }]), message, 'write its older name, "su"');
  }
}

function* ofOwnCode(scaling: JsonObject, ranges: readonly VersionRange[]): Iterable<Mismatch> {
  const type = ropeTypeOf(scaling);
  if (!FIRST_TYPES.includes(type) && type !== 'default')
    yield refused(ranges, `older releases have no rope type ${quoted(type)} for this model`, requireAfter(ranges));
  else if (!hasOnly(scaling, ['type', 'factor'])) {
    const help = `write ${asFields({ rope_scaling: type === 'default' ? null : { type, factor: scaling.factor } })}`;
    yield refused(ranges, 'older releases take only type and factor in rope_scaling', help);
  }
}

export function* ropeScaling({ value }: Place): Iterable<Mismatch> {
  const scaling = asObject(value.rope_scaling);
  const ranges = (kind: string) => typeDifferences(value.model_type, 'scaling').filter((range) => range.value === kind);
  if (scaling) yield* value.model_type === 'phi3' ? ofPhi3(scaling) : ofOwnCode(scaling, ranges('own'));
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
