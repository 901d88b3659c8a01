import { converterData } from '../../data/converter.js';
import { defineCheck, unsafeFix, unsetKey } from '../../engine/check.js';
import { type Converted, converted, untried } from '../../expect/convert/converted.js';
import { quantizationOf, tensorFates } from '../../expect/convert/names.js';
import { tensors } from '../../facts/basic.js';
import { asObject, type JsonObject } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { quoted } from '../../util/words.js';
import { CONVERTER, convertCheck } from './facts.js';

const SCALED_FORMATS = ['float-quantized', 'int-quantized', 'naive-quantized'];

function inCompressedTensors({ format, config_groups }: JsonObject): string | undefined {
  const groups = Object.values(asObject(config_groups) ?? {}).map(asObject);
  const isFp4 = (one: unknown): boolean => one === 'nvfp4-pack-quantized';
  if (isFp4(format) || (format === 'mixed-precision' && groups.every((group) => isFp4(group?.format))))
    return undefined;
  if (groups.length !== 1) return `compressed-tensors with ${groups.length} config groups`;
  const { strategy, type = 'int' } = asObject(groups[0]?.weights) ?? {};
  const named = `the format ${quoted(format)} of compressed-tensors`;
  if (format !== 'pack-quantized' && !SCALED_FORMATS.includes(String(format))) return named;
  const strategies = format === 'pack-quantized' ? ['group'] : ['channel', 'block'];
  if (!strategies.includes(String(strategy))) return `${named} with the strategy ${quoted(strategy)}`;
  return format === 'pack-quantized' && type !== 'int' ? `${named} with the type ${quoted(type)}` : undefined;
}

function inGptq({ bits }: JsonObject, stored?: Tensors): string | undefined {
  const packed = stored?.series.flatMap(({ forms }) => forms.filter(([{ members }]) => members.qweight)) ?? [];
  if (packed.length && bits === 3) return '3-bit GPTQ';
  return packed.some(([{ members }]) => !members.g_idx) ? 'GPTQ without g_idx' : undefined;
}

/** What the converter cannot dequantize. */
function unreadable(model: Converted, stored?: Tensors): string | undefined {
  const settings = quantizationOf(model);
  const { quant_method: method } = settings;
  if (method === 'compressed-tensors') return inCompressedTensors(settings);
  if (method === 'gptq') return inGptq(settings, stored);
  const isKept = method === 'mxfp4' && model.facts.architecture === 'gpt-oss';
  if (method == null || isKept || converterData().methods.includes(String(method))) return undefined;
  return `the quant_method ${quoted(method)}`;
}

const isPlain = ({ series }: Tensors): boolean =>
  series.every(({ forms, parameters: [first] }) => {
    const dtype = first?.members.weight?.layout?.dtype;
    return !forms.length && (!first?.members.weight || /^(BF16|F16|F32)$/.test(dtype ?? ''));
  });

export const quantizationInConverter = defineCheck({
  ...convertCheck,
  what: 'converting quantized weights for llama.cpp',
  needs: { converted },
  optional: { stored: tensors, tensorFates },
  *run({ converted, stored, tensorFates }) {
    const { config, text, facts } = converted;
    const form = unreadable(converted, stored);
    if (!form) {
      if (facts.tried && !tensorFates) yield untried('this format was not tried');
      return;
    }
    const key = [...('quantization_config' in text.value ? text.key : []), 'quantization_config'];
    const isStale = stored && isPlain(stored);
    yield {
      subject: 'converter quantization',
      message: `${CONVERTER} cannot dequantize ${form}${isStale ? ', which the config declares over plain weights' : ''}`,
      help: isStale
        ? 'remove quantization_config'
        : 'convert the unquantized model, and quantize that with llama-quantize',
      at: { file: config.path, key },
      fix: isStale ? unsafeFix('remove quantization_config', unsetKey(config, key)) : undefined,
      explains: [{ about: 'quantization' }],
    };
  },
});
