import { defineCheck, fails, loadsWrong, type Problem, safeFix, unsafeFix } from '../../engine/check.js';
import type { Checkpoint, Config } from '../../facts/checkpoint.js';
import { hasRemoteCode, textSection } from '../../formats/config.js';
import { asObject, asString } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { isInTransformers } from '../../tensors/quant/methods/index.js';
import { quoted } from '../../util/words.js';
import { removal, setTo } from '../edits.js';
import { NEEDS } from './facts.js';
import { undeclaring } from './fixes.js';
import { quantConfigMismatch } from './rules.js';

const FIELD = 'quantization_config';

function withoutSettings(
  config: Config,
  loader: 'transformers' | 'diffusers',
  tensors: Tensors,
  isPacked: boolean,
): Problem {
  const value = config.value[FIELD];
  // transformers 5 takes an empty one for none where it has a text model's config to look in instead.
  const isOlderOnly =
    value === null || (loader === 'transformers' && asObject(value) && textSection(config).key.length > 0 && !isPacked);
  return {
    subject: 'no settings',
    impacts: [fails(loader, { does: 'fails', ...(isOlderOnly && { before: '5.0', isAdvisory: value !== null }) })],
    message: `${FIELD} is ${quoted(value)}, which names no quant_method`,
    help: isPacked ? `restore the ${FIELD} that the quantizer wrote` : `remove ${FIELD}`,
    fix: value === null ? removal(safeFix, config, [FIELD]) : undeclaring(tensors, config, [FIELD]),
    at: { file: config.path, key: [FIELD] },
  };
}

/** A `quantization_config` from which the loader cannot tell the method. */
export function methodProblem(config: Config, { loader }: Checkpoint, tensors: Tensors): Problem | undefined {
  if (loader !== 'transformers' && loader !== 'diffusers') return undefined;
  const { quantization, series } = tensors;
  const isPacked = series.some(({ forms }) => forms.length);
  if (quantization?.file !== config.path) {
    // Only transformers 4 fails on null, and null is common, so that is reported only for such a target.
    const isRefusedNull = config.value[FIELD] === null && loader === 'transformers' && !isPacked;
    return config.value[FIELD] != null || isRefusedNull
      ? withoutSettings(config, loader, tensors, isPacked)
      : undefined;
  }

  const { file, key, method, settings } = quantization;
  const written = settings.quant_method;
  const isForLoader = isInTransformers(method) || method === 'unnamed';
  if (key.at(-1) !== FIELD || !isForLoader || settings.load_in_4bit || settings.load_in_8bit) return undefined;
  if (written == null) {
    return {
      subject: 'no method',
      // The model's code may take the field for itself.
      unproven: hasRemoteCode(config),
      message: `${FIELD} has no quant_method, so ${loader} fails`,
      help:
        isPacked && method !== 'unnamed'
          ? `add "quant_method": "${method}"`
          : `add the quantizer’s quant_method, or remove ${FIELD} if the weights are plain`,
      fix:
        isPacked && method !== 'unnamed'
          ? setTo(unsafeFix, config, [...key, 'quant_method'], method)
          : undeclaring(tensors, config, key),
      at: { file, key },
    };
  }
  if (written === method || !isPacked || method === 'unnamed' || /^bitsandbytes_[48]bit$/.test(asString(written) ?? ''))
    return undefined;
  const outcome =
    loader === 'diffusers' ? 'fails' : 'takes the packed weights for plain ones, and leaves their modules random';
  return {
    subject: 'method spelling',
    impacts: [loader === 'diffusers' ? fails(loader) : loadsWrong(loader)],
    message: `quant_method is ${quoted(written)}, which ${loader} does not know in that spelling, so it ${outcome}`,
    help: `write "${method}"`,
    fix: setTo(safeFix, config, [...key, 'quant_method'], method),
    at: { file, key: [...key, 'quant_method'], on: 'value' },
  };
}

export const quantMethod = defineCheck({
  rule: quantConfigMismatch,
  what: 'the quantization method',
  impacts: [fails('own')],
  needs: NEEDS,
  *run({ config, checkpoint, tensors }) {
    const problem = methodProblem(config, checkpoint, tensors);
    if (problem) yield problem;
  },
});
