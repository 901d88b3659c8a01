import { defineCheck, type OfferedFix, safeFix, unsafeFix } from '../../engine/check.js';
import { configFiles, tensors } from '../../facts/basic.js';
import { builtInConfig } from '../../facts/model-config.js';
import { asObject, valueIn } from '../../formats/json/json.js';
import { asSpelt } from '../../formats/json/spelt.js';
import { groupBy, unique } from '../../util/collections.js';
import { AFTER_TYPE, joined, olderCheck } from '../older.js';
import { hasStoredHead, type Mismatch, placesOf } from './older-mismatch.js';
import { ropeByLayerType, ropeParameters } from './older-rope.js';
import { ropeScaling } from './older-scaling.js';
import { outputScale } from './older-t5.js';
import { nestedText, renamedFields, unreadFields } from './older-unread.js';
import { newerForms, newerNames, refusedValues, renamedLayers } from './older-values.js';
import { yarn } from './older-yarn.js';

const ROWS = [
  nestedText,
  ropeParameters,
  ropeByLayerType,
  ropeScaling,
  yarn,
  renamedFields,
  unreadFields,
  renamedLayers,
  newerNames,
  refusedValues,
  newerForms,
  outputScale,
];

/** Each may hold for other releases, so a fix of only some might not help the one that is meant. */
function fixOfAll(alike: readonly Mismatch[]): OfferedFix | undefined {
  const fixes = alike.flatMap(({ fix }) => fix ?? []);
  if (fixes.length < alike.length) return undefined;
  const graded = fixes.every(({ safety }) => safety === 'safe') ? safeFix : unsafeFix;
  return {
    ...graded(unique(fixes.map(({ title }) => title)).join('; '), ...fixes.flatMap(({ edits }) => edits)),
    breaks: joined(fixes.flatMap(({ breaks = [] }) => breaks)),
  };
}

export const olderFields = defineCheck({
  ...olderCheck,
  what: 'the fields of the config',
  needs: { config: builtInConfig },
  optional: { configFiles, tensors },
  *run({ config, configFiles, tensors }) {
    for (const section of placesOf(config)) {
      const spelt = () => asObject(valueIn(asSpelt(configFiles?.[0]), section.key.map(String))) ?? {};
      const place = { ...section, spelt, hasStoredHead: Boolean(tensors && hasStoredHead(tensors)) };
      const found = ROWS.flatMap((row) => [...row(place)]).filter(({ impacts }) => impacts.length);
      for (const [subject, alike] of groupBy(found, ({ field }) => [...place.key, ...field].join('.'))) {
        const [{ field, message, unproven }] = alike;
        yield {
          ...AFTER_TYPE,
          subject,
          impacts: joined(alike.flatMap(({ impacts }) => impacts)),
          unproven,
          message,
          help: unique(alike.map(({ help }) => help)).join('; '),
          fix: fixOfAll(alike),
          at: { file: config.path, key: [...place.key, ...field] },
        };
      }
    }
  },
});
