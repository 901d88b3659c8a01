import type { Config } from '../../folder/facts.js';
import { fieldIn, sectionsOf, textSection } from '../../formats/config.js';
import { asObject, isObject } from '../../formats/json/json.js';
import type { Block } from '../../tensors/model.js';
import { stackLength } from '../../tensors/parameters.js';

// Where the width or resolution changes, or a position bias is shared.
const OCCASIONAL =
  /(^|[._])(down|up)(_?sampl|$)|shortcut|skip|residual|identity|resize|merg|relative_attention|rel_attn/i;
// The embedding's norm serves a first layer, and a last one of two streams finishes only the image's.
const ABSENT_IN_FIRST = /^(attn_norm|pre_ln|pre_norm)$/;
const ABSENT_IN_LAST = /context|add_out/;
const KEYS_AND_VALUES = /\.[kv]_(proj|norm)$/;

/** Architecture search describes each layer's parts, and marks those that it took out. */
export function partsLeftOut(config: Config | undefined, layer: number): 'all' | 'some' | undefined {
  const layers = config?.value.block_configs;
  const parts = Object.values((Array.isArray(layers) && asObject(layers[layer])) || {}).filter(isObject);
  const absent = parts.filter((part) => part.no_op === true).length;
  return absent ? (absent === parts.length ? 'all' : 'some') : undefined;
}

/** Whether sound models go without this module in this block. */
export function isByDesign({ number, stack }: Block, module: string, config?: Config): boolean {
  const fromEnd = stack ? stackLength(stack) - number : 0;
  const sharing = (config && fieldIn(textSection(config), ['num_kv_shared_layers'])?.value) ?? 0;
  return (
    OCCASIONAL.test(module) ||
    partsLeftOut(config, number) !== undefined ||
    (number === 0 && ABSENT_IN_FIRST.test(module)) ||
    (fromEnd === 1 && ABSENT_IN_LAST.test(module)) ||
    (fromEnd <= sharing && KEYS_AND_VALUES.test(module))
  );
}

/**
 * Whether a config names exactly these layers: in a list of layer numbers, or by a value that only they have
 * in a list, or a string, with one item a layer.
 */
export function isSetApart(config: Config | undefined, blocks: readonly Block[]): boolean {
  const stack = blocks[0]?.stack;
  if (!config || !stack) return false;
  if (blocks.every(({ number }) => partsLeftOut(config, number))) return true;
  const numbers = new Set(blocks.map(({ number }) => number));
  const depth = stackLength(stack);
  return sectionsOf(config.value).some(({ value }) =>
    Object.entries(value).some(([name, field]) => {
      const items = typeof field === 'string' && /pattern/.test(name) ? [...field] : field;
      if (!Array.isArray(items)) return false;
      if (/layer/.test(name) && items.length === numbers.size && items.every((item) => numbers.has(item))) return true;
      if (items.length !== depth) return false;
      const labels = items.map((item) => JSON.stringify(item));
      const own = new Set(labels.filter((_, i) => numbers.has(i)));
      return labels.every((label, i) => numbers.has(i) || !own.has(label));
    }),
  );
}
