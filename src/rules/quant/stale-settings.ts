import type { Problem } from '../../engine/problem.js';
import { asObject, asString } from '../../formats/json/json.js';
import type { Form, Tensors } from '../../tensors/model.js';
import { moduleName } from '../../tensors/parameters.js';
import { bare } from '../../tensors/quant/exclusions.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { count } from '../../util/words.js';

/** ModelOpt's algorithms that quantize activations to NVFP4 with a calibrated scale. */
const STATIC_NVFP4 = /^nvfp4/i;

/** Weight-only exports from before W4A16_NVFP4 existed say so in other fields. */
function isWeightOnly({ config_groups, with_input_scale }: Quantization['settings']): boolean {
  const inputs = Object.values(asObject(config_groups) ?? {}).map((group) =>
    asObject(asObject(group)?.input_activations),
  );
  return with_input_scale === false || (inputs.length > 0 && inputs.every((input) => !input || input.dynamic === true));
}

/** Settings that one loader goes by and another does not, or that only cost accuracy. */
export function* staleSettings({ series }: Tensors, { file, key, method, settings }: Quantization): Iterable<Problem> {
  const members = unique(series.flatMap(({ forms }) => forms).flatMap(([first]) => Object.keys(first.members)));
  const stale = (field: string, message: string, help: string): Problem => ({
    subject: field,
    severity: 'warning',
    message: `${field} is ${message}`,
    help,
    at: { file, key: [...key, field] },
  });
  const type = asString(settings.bnb_4bit_quant_type);
  const stored = members.find((member) => member.includes('bitsandbytes__'))?.slice(-3);
  if (stored && (type === 'nf4' || type === 'fp4') && type !== stored) {
    const message = `${type}, but the weights are ${stored}; transformers 4.57 fails on that, and 5 loads it`;
    yield { ...stale('bnb_4bit_quant_type', message, `set it to "${stored}"`), failsIn4: true };
  }
  if (settings.bnb_4bit_use_double_quant === false && members.includes('weight.nested_absmax')) {
    const message =
      'false, but the weights have nested scales; transformers 4.57 collects only the tensors that the config implies';
    yield stale('bnb_4bit_use_double_quant', message, 'set it to true');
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
    const message =
      'nvfp4, with which transformers 5.17 quantizes while loading; it refuses a folder that was saved so';
    yield stale('quant_method', message, 'publish the float weights, or export with ModelOpt or llm-compressor');
  }
  const cache = method === 'compressed-tensors' ? asObject(settings.kv_cache_scheme) : undefined;
  const isCalibrated =
    members.includes('output_scale') ||
    series.some(({ key, parameters }) => /(k|kv)_scale$/.test(key) || parameters[0]?.members.output_scale);
  if (cache && !cache.dynamic && !isCalibrated) {
    const message = 'set, but no layer has k_scale or v_scale, so the cache is quantized without calibration';
    yield stale('kv_cache_scheme', message, 'export again, or remove kv_cache_scheme');
  }
}

/** MLX overrides that name a packed module, but in a spelling that MLX does not look up. */
export function* misspelledOverrides(forms: readonly Form[], { file, key, settings }: Quantization): Iterable<Problem> {
  const keys = Object.keys(settings).filter((name) => asObject(settings[name]));
  const modules = new Set(keys.length ? forms.flat().map(moduleName) : []);
  const byBareName = new Map(
    [...modules].filter((name) => !Object.hasOwn(settings, name)).map((name) => [bare(name), name]),
  );
  const wrong = keys.filter((name) => !modules.has(name) && byBareName.has(bare(name)));
  const [first] = wrong;
  if (first === undefined) return;
  yield {
    subject: 'override names',
    severity: 'warning',
    message: `no module has the name of ${count(wrong.length, 'override')}: ${nameList(wrong, 2)}; MLX applies the default bits instead`,
    help: `use the names that the tensors have, such as ${byBareName.get(bare(first))}`,
    at: { file, key: [...key, first] },
  };
}
