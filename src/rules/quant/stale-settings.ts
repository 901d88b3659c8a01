import {
  breaksSomeUses,
  defineCheck,
  fails,
  type Impact,
  loadsWrong,
  type Problem,
  unsafeFix,
} from '../../engine/check.js';
import { asObject, asString } from '../../formats/json/json.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { unique } from '../../util/collections.js';
import { setTo } from '../edits.js';
import { ADVISORY_BEFORE_5 } from '../older.js';
import { formsOf, schemeCheck } from './facts.js';

/** ModelOpt's algorithms that quantize activations to NVFP4 with a calibrated scale. */
const STATIC_NVFP4 = /^nvfp4/i;

/** Weight-only exports from before W4A16_NVFP4 existed say so in other fields. */
export function isWeightOnly({ config_groups, with_input_scale }: Quantization['settings']): boolean {
  const inputs = Object.values(asObject(config_groups) ?? {}).map((group) =>
    asObject(asObject(group)?.input_activations),
  );
  return with_input_scale === false || (inputs.length > 0 && inputs.every((input) => !input || input.dynamic === true));
}

/** Settings that one loader goes by and another does not, or that only cost accuracy. */
export const staleSettings = defineCheck({
  ...schemeCheck,
  what: 'the quantization settings',
  impacts: [loadsWrong('own')],
  *run({ tensors, declared }) {
    const { file, key, method, settings } = declared.quantization;
    const members = unique(formsOf(tensors).flatMap(([first]) => Object.keys(first.members)));
    const stale = (field: string, message: string, help: string, impact?: Impact): Problem => ({
      subject: field,
      impacts: impact && [impact],
      unproven: true,
      message: `${field} is ${message}`,
      help,
      at: { file, key: [...key, field] },
    });
    const set = (field: string, value: unknown) => setTo(unsafeFix, { path: file }, [...key, field], value);
    const type = asString(settings.bnb_4bit_quant_type);
    const stored = members.find((member) => member.includes('bitsandbytes__'))?.slice(-3);
    if (stored && (type === 'nf4' || type === 'fp4') && type !== stored) {
      const message = `${type}, but the weights are ${stored}`;
      const impact = fails('transformers', { ...ADVISORY_BEFORE_5, does: 'fails' });
      yield {
        ...stale('bnb_4bit_quant_type', message, `set it to "${stored}"`, impact),
        unproven: false,
        fix: set('bnb_4bit_quant_type', stored),
      };
    }
    if (settings.bnb_4bit_use_double_quant === false && members.includes('weight.nested_absmax')) {
      const message = 'false, but the weights have nested scales';
      const impact = loadsWrong('transformers', { ...ADVISORY_BEFORE_5, does: 'leaves those out' });
      const field = 'bnb_4bit_use_double_quant';
      yield { ...stale(field, message, 'set it to true', impact), fix: set(field, true) };
    }
    const algorithm = method === 'modelopt' ? (asString(settings.quant_algo) ?? '') : '';
    if (
      STATIC_NVFP4.test(algorithm) &&
      !isWeightOnly(settings) &&
      !members.some((name) => name.endsWith('input_scale'))
    ) {
      const message = `${algorithm}, which scales activations, but no module has input_scale; a loader that goes by it fails or uses an unset scale`;
      yield stale(
        'quant_algo',
        message,
        'export again with calibration, or set it to "W4A16_NVFP4" if only the weights are quantized',
      );
    }
    if (method === 'nvfp4') {
      const message = 'nvfp4, which is only for quantizing in from_pretrained';
      const impact = fails('transformers', { isAdvisory: true, does: 'refuses a folder that was saved with it' });
      yield stale(
        'quant_method',
        message,
        'publish the float weights, or export with ModelOpt or llm-compressor',
        impact,
      );
    }
    const cache = method === 'compressed-tensors' ? asObject(settings.kv_cache_scheme) : undefined;
    const isCalibrated =
      members.includes('output_scale') ||
      tensors.series.some(({ key, parameters }) => /(k|kv)_scale$/.test(key) || parameters[0]?.members.output_scale);
    if (cache && !cache.dynamic && !isCalibrated) {
      const message = 'set, but no layer has k_scale or v_scale, so the cache is quantized without calibration';
      yield stale('kv_cache_scheme', message, 'export again, or remove kv_cache_scheme', breaksSomeUses('own'));
    }
  },
});
