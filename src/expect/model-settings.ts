// What some settings come to in transformers, for the engines that do not follow them.
import { asCount } from '../formats/json/json.js';

/** The value that transformers takes for a field of the language model. */
export type ValueOf = (field: string) => unknown;

/** A window this wide shows only in long texts, and widely used models such as Mistral and Phi-3 have one. */
export const MIN_WIDE_WINDOW = 1024;

/** What `head_dim` is where nothing says otherwise. */
export function usualHeadDim(value: ValueOf): number | undefined {
  const [width, heads] = [asCount(value('hidden_size')), asCount(value('num_attention_heads'))];
  return width && heads ? Math.floor(width / heads) : undefined;
}

/** The sliding window, if an input can be longer. */
export function reachedWindow(value: ValueOf): number | undefined {
  const window = asCount(value('sliding_window'));
  return window && window < (asCount(value('max_position_embeddings')) ?? Infinity) ? window : undefined;
}

/** The same, if some layer has it. */
export function usedWindow(value: ValueOf): number | undefined {
  const kinds = value('layer_types');
  const isInSomeLayer = Array.isArray(kinds)
    ? kinds.includes('sliding_attention')
    : (asCount(value('max_window_layers')) ?? 0) < (asCount(value('num_hidden_layers')) ?? Infinity);
  return isInSomeLayer && value('use_sliding_window') !== false ? reachedWindow(value) : undefined;
}

/** The forms of GELU differ by less than quantizing does. */
const familyOf = (name: unknown): string =>
  String(name)
    .replace(/.*gelu.*/, 'gelu')
    .replace('swish', 'silu');

export const isSameActivation = (one: unknown, other: unknown): boolean => familyOf(one) === familyOf(other);
