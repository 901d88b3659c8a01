import { defineCheck } from '../../engine/check.js';
import { builtInConfig } from '../../facts/model-config.js';
import { groupBy, unique } from '../../util/collections.js';
import { AFTER_TYPE, joined, olderCheck } from './older.js';
import { placesOf } from './older-mismatch.js';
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

export const olderFields = defineCheck({
  ...olderCheck,
  what: 'the fields of the config',
  needs: { config: builtInConfig },
  *run({ config }) {
    for (const place of placesOf(config)) {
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
          at: { file: config.path, key: [...place.key, ...field] },
        };
      }
    }
  },
});
