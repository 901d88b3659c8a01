// Which tensors the converter has a name for.

import { type ConverterClass, converterData } from '../../data/converter.js';
import { memberOf } from '../../data/entry.js';
import type { Fact } from '../../facts/context.js';
import { asObject, asString, type JsonObject } from '../../formats/json/json.js';
import { withoutBlockNumbers } from '../../tensors/parameters.js';
import { getOrInsert } from '../../util/collections.js';
import { words } from '../../util/words.js';
import { type Converted, converted } from './converted.js';

/** `own`: the class has code for such a name, and what that does was not learnt. */
export type Fate = 'mapped' | 'dropped' | 'refused' | 'own';

/** By `quant_method`, the suffixes that dequantizing turns into `weight` or takes away. */
const DEQUANTIZED: Readonly<Record<string, RegExp>> = {
  bitnet: /\.weight_scale$/,
  fp8: /(\.weight)?_scale_inv$|[._]activation_scale$|\.qscale_(weight|act)$/,
  gptq: /\.(qweight|qzeros|scales|g_idx)$/,
  'compressed-tensors': /\.weight_(scale|packed|shape)$/,
};
/** Only the packed format has its zero points read. */
const PACKED = /\.weight_(scale|packed|shape|zero_point)$/;

export const quantizationOf = ({ stated }: Converted): JsonObject => asObject(stated('quantization_config')) ?? {};

/** Every class leaves it out, as it does a vision tower. */
export const isDropped = (name: string): boolean => new RegExp(converterData().dropped).test(name);

function fateFinder(facts: ConverterClass, dequantized?: RegExp): (name: string) => Fate {
  const { architecture, takes = [], refuses = [], handles = [] } = facts;
  const { spellings, tensors } = converterData();
  const spelt = new Set(words(tensors[architecture]).flatMap((tensor) => words(spellings[tensor])));
  const isMapped = (name: string): boolean => takes.includes(name) || spelt.has(name.replace(/\.(weight|bias)$/, ''));

  function fateOf(stored: string): Fate {
    if (isDropped(stored)) return 'dropped';
    const name = stored.replaceAll('language_model.', '').replace(/e_score_correction_bias$/, 'e_score_correction');
    const plain = dequantized ? [name.replace(dequantized, '.weight'), name.replace(dequantized, '')] : [];
    if (refuses.includes(name)) return 'refused';
    if ([name, stored, ...plain].some(isMapped)) return 'mapped';
    return !facts.isStrict || handles.some((part) => name.includes(part)) ? 'own' : 'refused';
  }

  const fates = new Map<string, Fate>();
  return (name) => getOrInsert(fates, withoutBlockNumbers(name), fateOf);
}

/** Absent for a class that was not tried, and under a quantization whose tensors were not. */
export const tensorFates: Fact<((name: string) => Fate) | undefined> = async ({ ask, folder }) => {
  const model = await ask(converted);
  if (!model?.facts.tried || folder.names.includes('hf_quant_config.json')) return undefined;
  const { quant_method: method, format } = quantizationOf(model);
  const dequantized = format === 'pack-quantized' ? PACKED : memberOf(DEQUANTIZED, asString(method) ?? '');
  const isTried = !method || (dequantized && !/nvfp4|mixed/.test(String(format)));
  return isTried ? fateFinder(model.facts, dequantized) : undefined;
};
