import { defineFolderCheck, fails, setKey, unsafeFix, valueAt } from '../../engine/check.js';
import { builtInConfig } from '../../facts/model-config.js';
import { processor } from '../../facts/processor.js';
import { typeOf } from '../../formats/config.js';
import { valueIn } from '../../formats/json/json.js';
import { list, quoted } from '../../util/words.js';
import { QWEN } from './image-token.js';
import { invalidProcessor } from './rules.js';

/** A setting of a processor that must equal a field of config.json. */
interface Repeat {
  readonly types: readonly string[];
  readonly part: 'main' | 'image';
  readonly setting: string;
  readonly field: string;
}

// biome-ignore format: a table
const REPEATS: readonly Repeat[] = [
  { types: QWEN, part: 'image', setting: 'patch_size', field: 'vision_config.patch_size' },
  { types: QWEN, part: 'image', setting: 'temporal_patch_size', field: 'vision_config.temporal_patch_size' },
  { types: QWEN, part: 'image', setting: 'merge_size', field: 'vision_config.spatial_merge_size' },
  { types: ['gemma3'], part: 'main', setting: 'image_seq_length', field: 'mm_tokens_per_image' },
];

export const repeatedSettings = defineFolderCheck({
  rule: invalidProcessor,
  what: 'the processor against the config',
  impacts: [fails('own')],
  // Another check says why a file was not read.
  optional: { processor, config: builtInConfig },
  *run({ processor, config }) {
    if (!processor || !config || processor.main?.value.auto_map || processor.image?.value.auto_map) return;
    const differing = REPEATS.filter(({ types }) => types.includes(typeOf(config))).flatMap((repeat) => {
      const part = processor[repeat.part];
      const given = part?.value[repeat.setting];
      const wanted = valueIn(config.value, repeat.field.split('.'));
      const differs = typeof given === 'number' && typeof wanted === 'number' && given !== wanted;
      return part && differs ? { ...repeat, part, given, wanted } : [];
    });
    const [first] = differing;
    if (!first) return;
    const advice = `set ${list(differing.map(({ setting, wanted }) => `${setting} to ${quoted(wanted)}`))}`;
    yield {
      subject: 'repeated settings',
      items: differing.map(({ setting }) => setting),
      message: `${first.setting} is ${quoted(first.given)}, but ${first.field} is ${quoted(first.wanted)} in config.json, so the model fails on an image`,
      help: `restore the processor of this model, or ${advice}`,
      fix: unsafeFix(
        advice,
        ...differing.map(({ part, setting, wanted }) => setKey(part.file, [...part.key, setting], wanted)),
      ),
      at: valueAt(first.part.file, ...first.part.key, first.setting),
    };
  },
});
