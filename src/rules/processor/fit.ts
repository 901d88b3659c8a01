import { defineFolderCheck, fails, type Problem, setKey, unsafeFix } from '../../engine/check.js';
import type { Config } from '../../facts/checkpoint.js';
import { builtInConfig } from '../../facts/model-config.js';
import { type Preprocessor, processor, processorClassOf } from '../../facts/processor.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { fieldIn, fieldText, typeOf } from '../../formats/config.js';
import { asCount, asObject, asString, isObject } from '../../formats/json/json.js';
import { unique } from '../../util/collections.js';
import { list, words } from '../../util/words.js';
import { setTo } from '../edits.js';
import { imageToken, savedTruncation } from './image-token.js';
import { LLAVA, patchSize, tokenCount } from './llava.js';
import { placeOf, towerOf } from './places.js';
import { invalidProcessor } from './rules.js';

// Whether a processor gives what its model takes, for the model types where the two must agree exactly.

/** They do not interpolate positions unless the caller asks. */
const FIXED_SIZE = [
  ...LLAVA,
  ...words('clip clip_vision_model chinese_clip siglip siglip_vision_model paligemma gemma3 git vit deit'),
  'vision-encoder-decoder',
];
const FIXED_TOWERS = /^((chinese_)?clip|siglip|git)(_vision_model)?$|^(vit|deit)$/;
const FIXED_BINS = words('whisper qwen2_audio voxtral audio-spectrogram-transformer');
/** A size is a number, or an object of sides. */
const resized = (size: unknown, side: number): unknown =>
  isObject(size) ? Object.fromEntries(Object.keys(size).map((name) => [name, side])) : side;

function* imageSize(image: Preprocessor, config: Config): Iterable<Problem> {
  const tower = towerOf(config, 'vision_config', 'encoder');
  const type = asString(tower.value.model_type) ?? '';
  const wanted = fieldIn(tower, ['image_size']);
  if (!wanted || !FIXED_SIZE.includes(typeOf(config)) || !FIXED_TOWERS.test(type)) return;
  const { do_center_crop: crops, do_resize: resizes, crop_size: crop } = image.value;
  const name = crops === true ? 'crop_size' : resizes === true && (crops === false || !crop) ? 'size' : undefined;
  const size = name && image.value[name];
  const sides = [asObject(size)?.height, asObject(size)?.width].map((side) => asCount(side ?? size));
  // SigLIP does not compare sizes, and takes any that gives as many patches.
  const patch = (type.startsWith('siglip') && asCount(tower.value.patch_size)) || 1;
  if (!name || !sides.some((side) => side && Math.floor(side / patch) !== Math.floor(wanted.value / patch))) return;
  const names = unique([name, 'size']).filter((one) => image.value[one]);
  const help = `set ${list(names)} to ${wanted.value}`;
  yield {
    subject: 'image size',
    message: `${name} makes images of ${sides.join(' × ')}, but ${fieldText(wanted)} in config.json, so the model refuses them`,
    help,
    fix: unsafeFix(
      help,
      ...names.map((one) => setKey(image.file, [...image.key, one], resized(image.value[one], wanted.value))),
    ),
    at: placeOf(image, name),
  };
}

function* melBins(audio: Preprocessor, config: Config): Iterable<Problem> {
  const wanted = fieldIn(towerOf(config, 'audio_config'), ['num_mel_bins']);
  const given = fieldIn({ key: [], value: audio.value }, ['num_mel_bins', 'feature_size']);
  if (!FIXED_BINS.includes(typeOf(config)) || !wanted || !given || wanted.value === given.value) return;
  yield {
    subject: 'mel bins',
    message: `${fieldText(given)}, but ${fieldText(wanted)} in config.json, so the model refuses the features`,
    help: `set it to ${wanted.value}`,
    fix: setTo(unsafeFix, audio.file, [...audio.key, ...given.key], wanted.value),
    at: placeOf(audio, String(given.key[0])),
  };
}

export const processorFit = defineFolderCheck({
  rule: invalidProcessor,
  what: 'the processor against the config',
  impacts: [fails('own')],
  needs: { processor, config: builtInConfig },
  optional: { tokenizer },
  *run({ processor, config, tokenizer }) {
    const { main, image, audio } = processor;
    if (main?.value.auto_map) return;
    const named = processorClassOf(processor, tokenizer?.settings);
    const name = named ?? 'Llava';
    if (image) yield* imageSize(image, config);
    if (audio) yield* melBins(audio, config);
    if (LLAVA.includes(typeOf(config)) && /^(Video)?Llava(?!Onevision)/.test(name)) {
      yield* patchSize(processor, config);
      yield* tokenCount(processor, config, name);
    }
    if (tokenizer) yield* imageToken(processor, config, tokenizer, named ?? '');
    if (tokenizer) yield* savedTruncation(tokenizer, config);
  },
});
