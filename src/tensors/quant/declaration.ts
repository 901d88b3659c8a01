import { type Config, textSection } from '../../formats/config.js';
import {
  asObject,
  asString,
  type JsonObject,
  type JsonPath,
  type JsonText,
  objectIn,
} from '../../formats/json/json.js';
import { expertBitsOf, planFor, usualSpelling } from './methods/index.js';
import type { Quantization } from './types.js';

/** Read when `config.json` declares nothing. */
export const SIDECAR_CONFIG = /^(quantize_config|quant_config|quantization_config|hf_quant_config)\.json$/;
/** These select a method by being there. */
export const MARKER_FILE = /^(quant_model_description.*|quanto_qmap)\.json$/;

function methodOf(settings: JsonObject): string {
  const named = asString(settings.quant_method ?? settings.method);
  if (named) return usualSpelling(named.replace(/^(bitsandbytes|modelopt)_.*/i, '$1'));
  if ('load_in_4bit' in settings || 'load_in_8bit' in settings) return 'bitsandbytes';
  if ('quant_algo' in settings) return 'modelopt';
  if ('zero_point' in settings || 'w_bit' in settings) return 'awq';
  if ('desc_act' in settings || 'damp_percent' in settings) return 'gptq';
  return 'bits' in settings && 'group_size' in settings ? 'mlx' : 'unnamed';
}

function declare(file: string, key: JsonPath, value: unknown, method?: string): Quantization | undefined {
  const settings = asObject(value);
  if (!settings || !Object.keys(settings).length) return undefined;
  method ??= methodOf(settings);
  return { ...planFor(method, settings), method, file, key, settings };
}

export function declaredInConfig(config: Config): Quantization | undefined {
  const { path, value } = config;
  const text = textSection(config);
  const declared =
    (asObject(value.quantization)?.bits ? declare(path, ['quantization'], value.quantization, 'mlx') : undefined) ??
    declare(path, ['quantization_config'], value.quantization_config) ??
    declare(path, [...text.key, 'quantization_config'], text.value.quantization_config) ??
    declare(path, ['compression_config'], value.compression_config);
  if (declared?.method !== 'fp8' || 'expert_dtype' in declared.settings) return declared;
  // DeepSeek-V4 has the field beside the others, and for vLLM its default is FP4.
  const isV4 = /^deepseek_v4/.test(asString(value.model_type) ?? '');
  return { ...declared, expertBits: expertBitsOf(text.value.expert_dtype ?? value.expert_dtype ?? (isV4 && 'fp4')) };
}

export function declaredInSidecar(file: { name: string; path: string; json?: JsonText }): Quantization | undefined {
  const { name, path } = file;
  const value = objectIn(file);
  if (name.startsWith('hf_')) return declare(path, ['quantization'], value?.quantization, 'modelopt');
  // MLX has no sidecar, so bits and a group size alone are AutoGPTQ's.
  return value && declare(path, [], value, methodOf(value).replace('mlx', 'gptq'));
}

export function declaredByMarker(name: string, path: string): Quantization {
  const method = name.startsWith('quanto') ? 'quanto' : 'ascend';
  return { ...planFor(method, {}), method, file: path, key: [], settings: {} };
}
