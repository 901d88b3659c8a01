import { withoutFast } from '../../data/libraries.js';
import { defineFolderCheck, fails, loadsWrong, safeFix, valueAt } from '../../engine/check.js';
import { processor } from '../../facts/processor.js';
import { asCount, asObject, asString } from '../../formats/json/json.js';
import { list } from '../../util/words.js';
import { unsupportedByTarget } from '../config/rules.js';
import { addBeside, advised, setAll } from '../edits.js';
import { AFTER_TYPE, impactIn } from '../older.js';

/** Qwen2-VL's bounds on the pixels of an image: the key in `size`, the older key beside it, and its default. */
const BOUNDS = [
  { edge: 'shortest_edge', pixels: 'min_pixels', usual: 56 * 56 },
  { edge: 'longest_edge', pixels: 'max_pixels', usual: 28 * 28 * 1280 },
];
/** From this release, a `size` without both edges is refused. */
const CHECKS_SIZE = '4.50';
/** From this release, `size` is used, and the older keys fill in what it lacks. */
const READS_SIZE = '4.54';

export const imagePixels = defineFolderCheck({
  rule: unsupportedByTarget,
  what: 'the size of images',
  impacts: [fails('transformers')],
  optional: { processor },
  *run({ processor }) {
    const image = processor?.image;
    const size = asObject(image?.value.size);
    if (!image || !size || image.value.auto_map) return;
    if (withoutFast(asString(image.value.image_processor_type) ?? '') !== 'Qwen2VLImageProcessor') return;
    const problem = { ...AFTER_TYPE, subject: 'size', at: valueAt(image.file, ...image.key, 'size') };
    const isUnset = ({ pixels }: { pixels: string }): boolean => image.value[pixels] == null;
    const lacking = BOUNDS.filter(({ edge }) => !(edge in size));
    const ignored = BOUNDS.filter((bound) => isUnset(bound) && size[bound.edge] !== bound.usual);
    if (lacking.length) {
      const edges = BOUNDS.map(({ edge, pixels, usual }) => [
        edge,
        asCount(image.value[pixels] ?? size[edge] ?? size[pixels]) ?? usual,
      ]);
      const before = lacking.some(isUnset) ? undefined : READS_SIZE;
      yield {
        ...problem,
        impacts: [impactIn({ since: CHECKS_SIZE, before }, 'cannot process images')],
        message: `size lacks ${list(lacking.map(({ edge }) => edge))}`,
        ...advised(setAll(safeFix, image.file, image.key, { size: Object.fromEntries(edges) })),
      };
    } else if (ignored.length) {
      const bounds = Object.fromEntries(ignored.map(({ edge, pixels }) => [pixels, size[edge]]));
      yield {
        ...problem,
        impacts: [impactIn({ before: READS_SIZE }, 'resizes images to its default bounds', loadsWrong)],
        message: 'the bounds on the pixels of an image are only in size',
        ...advised(addBeside(safeFix, image.file, image.key, bounds)),
      };
    }
  },
});
