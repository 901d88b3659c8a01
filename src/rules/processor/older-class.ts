import { classFeature } from '../../data/libraries.js';
import { defineCheck, valueAt } from '../../engine/check.js';
import { processor } from '../../facts/processor.js';
import { asString } from '../../formats/json/json.js';
import { compareVersions, intersection } from '../../util/versions.js';
import { AFTER_TYPE, impactIn, olderCheck, releasesBefore } from '../older.js';

const FIELDS = ['processor_class', 'image_processor_type', 'feature_extractor_type', 'video_processor_type'];
/** Earlier releases have no video processors, and do not open their file. */
const WITH_VIDEO = { since: '4.52' };

export const olderProcessor = defineCheck({
  ...olderCheck,
  what: 'the class of the processor',
  needs: { processor },
  *run({ processor: { main, image, audio, video } }) {
    const parts = [main, image, audio, video].flatMap((part) => (part && !part.value.auto_map ? part : []));
    const found = parts.flatMap((part) =>
      FIELDS.flatMap((field) => {
        const before = releasesBefore(classFeature(asString(part.value[field]) ?? ''));
        const lacking = before && field === 'video_processor_type' ? intersection(before, WITH_VIDEO) : before;
        return lacking ? { ...part, field, lacking } : [];
      }),
    );
    // The class that came last decides which releases load the processor.
    const [newest] = found.sort((a, b) => compareVersions(b.lacking.before, a.lacking.before));
    if (!newest) return;
    const { file, key, value, field, lacking } = newest;
    yield {
      ...AFTER_TYPE,
      subject: field,
      impacts: [impactIn(lacking, 'cannot load the processor')],
      message: `older releases have no class ${value[field]}`,
      help: 'name the class that the older release saves for this model, or require a release that has this one',
      at: valueAt(file, ...key, field),
    };
  },
});
