// YaRN was computed in three ways. Nothing is missing in any of them, but the outputs differ.
import { typeFeature } from '../../data/libraries.js';
import { supports } from '../../data/releases.js';
import { defineCheck, loadsWrong, unsafeFix } from '../../engine/check.js';
import { builtInConfig } from '../../facts/model-config.js';
import { asCount, asObject } from '../../formats/json/json.js';
import { intersection, isInRange, type VersionRange } from '../../util/versions.js';
import { advised, setAll } from '../edits.js';
import { AFTER_TYPE, havingType, impactIn, olderCheck } from '../older.js';
import { type Mismatch, type Place, placesOf } from './older-mismatch.js';
import { releasesWithTable, ropeTypeOf } from './older-scaling.js';

const ORIGINAL = 'original_max_position_embeddings';
const IGNORES_ORIGINAL: VersionRange = { since: '4.43', before: '4.51' };
/** These divide the two lengths, and ignore `factor`. */
const DERIVES_FACTOR: VersionRange = { since: '4.51', before: '4.56' };

function settingsOf({ value, config }: Place) {
  const scaling = asObject(value.rope_scaling);
  const [original, max] = [asCount(scaling?.[ORIGINAL]), asCount(value.max_position_embeddings)];
  if (!scaling || ropeTypeOf(scaling) !== 'yarn' || !original || !max) return undefined;
  // Saving adds rope_type. Without it the settings were added by hand, and the stamp says nothing of them.
  const writer = 'rope_type' in scaling ? config.value.transformers_version : undefined;
  const isKnown = typeof writer === 'string' && supports('transformers', typeFeature(value.model_type), writer);
  return {
    original,
    max,
    factor: scaling.factor,
    isSavedIn: (range: VersionRange) => isKnown && isInRange(writer, range),
  };
}

export function* yarn(place: Place): Iterable<Mismatch> {
  const settings = settingsOf(place);
  if (!settings) return;
  const { original, max, factor, isSavedIn } = settings;
  const type = place.value.model_type;
  const impactsIn = (range: VersionRange, does: string) =>
    havingType(type, [range])
      .flatMap((part) => intersection(part, releasesWithTable(type)) ?? [])
      .map((part) => impactIn(part, `${does} and gives other outputs`, loadsWrong));
  if (original !== max && !isSavedIn(IGNORES_ORIGINAL)) {
    yield {
      field: ['rope_scaling', ORIGINAL],
      message: `older releases do not read ${ORIGINAL} for YaRN`,
      impacts: impactsIn(IGNORES_ORIGINAL, `takes it as ${max}`),
      help: `require transformers ${IGNORES_ORIGINAL.before} or newer`,
    };
  }
  if (typeof factor === 'number' && Math.abs(max / original / factor - 1) > 1e-3) {
    yield {
      field: ['rope_scaling', 'factor'],
      message: `YaRN's factor is ${factor}, but some releases take it from the two lengths`,
      impacts: impactsIn(DERIVES_FACTOR, `takes it as ${Number((max / original).toPrecision(4))}`),
      // The model may have been trained that way.
      unproven: isSavedIn(DERIVES_FACTOR),
      ...advised(
        setAll(unsafeFix, place.config, place.key, { max_position_embeddings: Math.round(original * factor) }),
      ),
    };
  }
}

/** The one row that reaches the newest release, so it runs with no target too. */
export const earlyYarn = defineCheck({
  ...olderCheck,
  what: 'the settings of YaRN',
  impacts: [
    loadsWrong('transformers', { since: IGNORES_ORIGINAL.before, isAdvisory: true, does: 'gives other outputs' }),
  ],
  needs: { config: builtInConfig },
  *run({ config }) {
    for (const place of placesOf(config)) {
      const settings = settingsOf(place);
      if (!settings?.isSavedIn(IGNORES_ORIGINAL) || settings.original === settings.max) continue;
      const key = [...place.key, 'rope_scaling', ORIGINAL];
      yield {
        ...AFTER_TYPE,
        subject: key.join('.'),
        // The settings may have been written for an engine that always read it.
        unproven: true,
        message: `the release that saved this config did not read ${ORIGINAL} for YaRN`,
        help: `remove it if the model was trained with that release, which took it as ${settings.max}`,
        at: { file: config.path, key },
      };
    }
  },
});
