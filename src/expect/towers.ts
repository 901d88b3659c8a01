import type { Config } from '../folder/facts.js';
import { DEPTH_FIELDS, fieldIn, sectionsOf } from '../formats/config.js';
import type { JsonPath } from '../formats/json/json.js';

/** Each nested config that declares a tower, and what the names of that tower's tensors contain. */
const TOWERS = new Map([
  ['vision_config', /vis|image|img|vit|vpm|vq|clip|sam_|siglip|pixel/i],
  ['audio_config', /audio|speech|sound|apm|whisper/i],
  ['talker_config', /talker/],
  ['token2wav_config', /token2wav/],
]);

export function declaredTowers(config: Config): { key: JsonPath; names: RegExp; depth?: number }[] {
  return sectionsOf(config.value).flatMap((section) => {
    const names = TOWERS.get(String(section.key.at(-1)));
    const depth = fieldIn(section, [...DEPTH_FIELDS, 'depth', 'encoder_layers'])?.value;
    const isFilledIn = section.value.model_type || depth || section.value.hidden_size;
    const isOff = String(section.key.at(-1)).startsWith('t') && config.value.enable_audio_output === false;
    return names && isFilledIn && !isOff ? [{ key: section.key, names, depth }] : [];
  });
}
