import {
  breaksSomeUses,
  defineFolderCheck,
  fails,
  type Problem,
  setKey,
  unsafeFix,
  unsetKey,
  valueAt,
} from '../../engine/check.js';
import type { Config } from '../../facts/checkpoint.js';
import { builtInConfig } from '../../facts/model-config.js';
import { type Preprocessor, type Processor, processor, processorClassOf } from '../../facts/processor.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { fieldIn, fieldText, type Section, typeOf } from '../../formats/config.js';
import { asCount, asObject, asString, isObject, type JsonObject } from '../../formats/json/json.js';
import { unique } from '../../util/collections.js';
import { count, list, quoted, words } from '../../util/words.js';
import { advised, beside, setAll, setFields, setTo } from '../edits.js';
import { invalidProcessor } from './rules.js';

// Whether a processor gives what its model takes, for the model types where the two must agree exactly.

/** Their processor counts an image's tokens from the patch size in processor_config.json. */
const LLAVA = words('llava llava_next llava_next_video vipllava video_llava');
/** They do not interpolate positions unless the caller asks. */
const FIXED_SIZE = [
  ...LLAVA,
  ...words('clip clip_vision_model chinese_clip siglip siglip_vision_model paligemma gemma3 git vit deit'),
  'vision-encoder-decoder',
];
/** Until then the model made room for an image by itself. */
const COUNTS_TOKENS = [fails('transformers', { since: '4.48', does: 'fails on the first image' })];
const FIXED_TOWERS = /^((chinese_)?clip|siglip|git)(_vision_model)?$|^(vit|deit)$/;
const FIXED_BINS = words('whisper qwen2_audio voxtral audio-spectrogram-transformer');
/** The token that a processor repeats for an image, unless the files name another. */
const IMAGE_TOKENS: readonly (readonly [readonly string[], string])[] = [
  [[...LLAVA, ...words('llava_onevision paligemma idefics2 idefics3 smolvlm')], '<image>'],
  [words('qwen2_vl qwen2_5_vl qwen3_vl qwen3_vl_moe qwen3_5 qwen3_5_moe'), '<|image_pad|>'],
  [['gemma3'], '<image_soft_token>'],
  [['mistral3'], '[IMG]'],
  [['mllama'], '<|image|>'],
];

/** These do not ask the tokenizer for its `image_token`. */
const OWN_IMAGE_TOKEN = /^(Idefics3|Pixtral)Processor$/;
/** These do not add the token where the tokenizer lacks it. */
const NEEDS_IMAGE_TOKEN = /^(Llava|Qwen2VL|Qwen2_5_VL|Qwen3VL)Processor$/;

function towerOf({ value }: Config, ...names: string[]): Section {
  const name = names.find((key) => asObject(value[key]));
  return name ? { key: [name], value: asObject(value[name]) ?? {} } : { key: [], value };
}

const placeOf = ({ file, key }: Preprocessor, name: string) => valueAt(file, ...key, name);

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

/** The settings with which a LLaVA processor counts as the model does. CLIP has a class token, and SigLIP has none. */
function countingOf(config: Config) {
  const tower = asString(towerOf(config, 'vision_config').value.model_type) ?? 'clip_vision_model';
  if (!/^(clip|siglip)_vision_model$/.test(tower)) return undefined;
  const strategy = typeOf(config) === 'vipllava' ? undefined : asString(config.value.vision_feature_select_strategy);
  return {
    num_additional_image_tokens: Number(tower.startsWith('clip')),
    vision_feature_select_strategy: strategy ?? 'default',
  };
}

function* tokenCount({ main }: Processor, config: Config, name: string): Iterable<Problem> {
  const wanted = countingOf(config);
  if (!main?.value.patch_size || !wanted) return;
  const isVideo = name.startsWith('Video');
  const defaults = {
    num_additional_image_tokens: Number(isVideo),
    vision_feature_select_strategy: isVideo && 'default',
  };
  const given: JsonObject = { ...defaults, ...main.value };
  if (isObject(given.num_additional_image_tokens) || Array.isArray(given.num_additional_image_tokens)) return;
  // The strategy "default" drops the first token.
  const beyondPatches = (settings: JsonObject): number =>
    Number(settings.num_additional_image_tokens) - Number(settings.vision_feature_select_strategy === 'default');
  const excess = beyondPatches(given) - beyondPatches(wanted);
  const wrong = Object.entries(wanted).filter(([key, value]) => given[key] !== value);
  const [key] = wrong[0] ?? [];
  if (!excess || !key) return;
  const state = key in main.value ? `is ${quoted(given[key])}` : 'is not set';
  yield {
    subject: 'image tokens',
    impacts: COUNTS_TOKENS,
    message: `${key} ${state}, and the processor counts ${count(Math.abs(excess), 'token')} too ${excess < 0 ? 'few' : 'many'} for an image`,
    ...advised(setAll(unsafeFix, main.file, main.key, Object.fromEntries(wrong))),
    at: key in main.value ? placeOf(main, key) : { file: main.file.path },
  };
}

/** The tokenizer takes a saved length as its `max_length`, which a processor passes on with every text. */
function* savedTruncation({ json, files, settings, settingsFile }: Tokenizer, config: Config): Iterable<Problem> {
  if (!json?.truncatesAt || !IMAGE_TOKENS.some(([types]) => types.includes(typeOf(config)))) return;
  yield {
    subject: 'truncation',
    impacts: [breaksSomeUses('own')],
    explains: [{ about: 'preprocessor' }],
    message: `tokenizer.json was saved with truncation at ${json.truncatesAt} tokens, so the processor fails on a prompt that an image makes longer`,
    help: 'set truncation to null, and remove any max_length from tokenizer_config.json',
    fix:
      files[0] &&
      unsafeFix(
        'set truncation to null',
        setKey(files[0], ['truncation'], null),
        ...('max_length' in settings ? [unsetKey(settingsFile, ['max_length'])] : []),
      ),
    at: files[0] && valueAt(files[0], 'truncation'),
  };
}

function* patchSize({ main, image, files }: Processor, config: Config): Iterable<Problem> {
  const wanted = fieldIn(towerOf(config, 'vision_config'), ['patch_size']);
  const isUnread = !main && files.some(({ name }) => name === 'processor_config.json');
  const size = main?.value.patch_size;
  if (!image || isUnread || !asObject(config.value.vision_config) || (wanted ? size === wanted.value : size)) return;
  const given = main ? `patch_size is ${quoted(size ?? null)}` : 'there is no processor_config.json';
  const fields = { patch_size: wanted?.value, ...countingOf(config) };
  const settings = JSON.stringify(fields).slice(1, -1);
  const fix = main
    ? setAll(unsafeFix, main.file, main.key, { patch_size: fields.patch_size })
    : unsafeFix('write processor_config.json', ...setFields(beside(image.file, 'processor_config.json'), [], fields));
  yield {
    subject: 'patch size',
    impacts: COUNTS_TOKENS,
    message: `${given}, but ${wanted ? `the model's ${fieldText(wanted)}, which the processor needs` : "the processor needs the tower's patch size"} to count the tokens of an image`,
    help: main
      ? `set it to ${wanted?.value ?? 'that of the tower'}`
      : `restore processor_config.json from the source model${wanted ? `, or write it with ${settings}` : ''}`,
    at: main ? placeOf(main, 'patch_size') : { file: image.file.path },
    fix: wanted && (main || countingOf(config)) && fix,
    lacks: main ? [] : ['processor_config.json'],
  };
}

function* imageToken(
  { main }: Processor,
  config: Config,
  { tokens, special }: Tokenizer,
  name: string,
): Iterable<Problem> {
  const usual = IMAGE_TOKENS.find(([types]) => types.includes(typeOf(config)))?.[1];
  const wanted = fieldIn({ key: [], value: config.value }, ['image_token_index', 'image_token_id']);
  const named = OWN_IMAGE_TOKEN.test(name) ? undefined : special.get('image_token');
  const text = named ?? asString(main?.value.image_token) ?? usual;
  if (!usual || !text || !wanted) return;
  const id = tokens.idOf(text);
  if (id === undefined && tokens.size !== undefined && NEEDS_IMAGE_TOKEN.test(name)) {
    yield {
      subject: 'image token',
      message: `the processor marks images with ${quoted(text)}, which is no token of the tokenizer, so the model finds no place for them`,
      help: 'restore the tokenizer that the model was trained with; that of its language model alone lacks this token',
      at: valueAt(config, ...wanted.key),
    };
  }
  if (id === undefined || id === wanted.value) return;
  yield {
    subject: 'image token',
    message: `${fieldText(wanted)}, but the processor marks images with ${quoted(text)}, id ${id}, so the model finds no place for them`,
    help: `set it to ${id}, or restore the tokenizer that the model was trained with`,
    fix: setTo(unsafeFix, config, wanted.key, id),
    at: valueAt(config, ...wanted.key),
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
