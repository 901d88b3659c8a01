import { asObject } from '../formats/json/json.js';
import { unlessUnreadable } from '../util/errors.js';
import type { Facts } from './checkpoint.js';
import type { ModelFolder } from './model-folder.js';
import { MODEL_CARD } from './roles.js';
import { readStrictText } from './strict-text.js';

const CARD_OF_MLX = /^\uFEFF?---\r?\n(?:(?!---).*\r?\n){0,200}?library_name: *["']?mlx["']? *\r?$/m;

/** Whether MLX wrote a checkpoint. Behind pointers no header says so, but the card that `mlx_lm.convert` writes does. */
export async function isWrittenByMlx({ config, headers, tensors }: Partial<Facts>, folder: ModelFolder) {
  const { bits, mode, quant_method: method } = asObject(config?.value.quantization_config) ?? {};
  const hasOwnSettings = asObject(config?.value.quantization)?.bits || (bits && mode === 'affine' && !method);
  if (hasOwnSettings || tensors?.series.some(({ key }) => key.includes('.switch_mlp.'))) return true;
  if (headers?.[0] || !folder.names.includes(MODEL_CARD)) return headers?.[0]?.header.metadata?.format === 'mlx';
  return CARD_OF_MLX.test((await readStrictText(folder, MODEL_CARD).catch(unlessUnreadable))?.text ?? '');
}
