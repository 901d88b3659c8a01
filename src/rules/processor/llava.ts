// The settings from which a LLaVA processor counts the tokens of an image.
import { fails, type Problem, unsafeFix } from '../../engine/check.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Processor } from '../../facts/processor.js';
import { fieldIn, fieldText, typeOf } from '../../formats/config.js';
import { asObject, asString, isObject, type JsonObject } from '../../formats/json/json.js';
import { count, quoted, words } from '../../util/words.js';
import { advised, beside, setAll, setFields } from '../edits.js';
import { impactIn } from '../older.js';
import { placeOf, towerOf } from './places.js';

/** Their processor counts an image's tokens from the patch size in processor_config.json. */
export const LLAVA = words('llava llava_next llava_next_video vipllava video_llava');
/** Until then the model made room for an image by itself. */
const COUNTS_TOKENS = [fails('transformers', { since: '4.48', does: 'fails on the first image' })];
/** Their LLaVA processors take no settings, and refuse any. */
export const refusesSettings = () => impactIn({ before: '4.43' }, 'cannot load the processor');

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

export function* tokenCount({ main }: Processor, config: Config, name: string): Iterable<Problem> {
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

export function* patchSize({ main, image, files }: Processor, config: Config): Iterable<Problem> {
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
    fix: wanted &&
      (main || countingOf(config)) && { ...fix, breaks: main?.value.patch_size ? [] : [refusesSettings()] },
    lacks: main ? [] : ['processor_config.json'],
  };
}
