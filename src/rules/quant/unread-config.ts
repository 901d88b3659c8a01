// Quantization configs that the loader stops at, or passes over, before it looks at a tensor.

import type { Problem } from '../../engine/problem.js';
import { fails } from '../../engine/problem.js';
import type { Checkpoint, Config } from '../../facts/checkpoint.js';
import { hasRemoteCode, textSection } from '../../formats/config.js';
import { asObject, asString } from '../../formats/json/json.js';
import { pythonRefuses } from '../../formats/patterns.js';
import type { Tensors } from '../../tensors/model.js';
import { isInTransformers } from '../../tensors/quant/methods/index.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { agree, list, quoted } from '../../util/words.js';

const FIELD = 'quantization_config';

function withoutSettings(config: Config, loader: string, isPacked: boolean): Problem {
  const value = config.value[FIELD];
  // transformers 5 takes an empty one for none where it has a text model's config to look in instead.
  const isOnly4 =
    value === null || (loader === 'transformers' && asObject(value) && textSection(config).key.length > 0 && !isPacked);
  return {
    subject: 'no settings',
    severity: isOnly4 ? 'warning' : undefined,
    impacts: isOnly4 ? [fails('transformers', { before: '5.0', isAdvisory: value !== null })] : undefined,
    message: `${FIELD} is ${quoted(value)}, which names no quant_method, so ${isOnly4 ? 'transformers 4.57' : loader} fails`,
    help: isPacked ? `restore the ${FIELD} that the quantizer wrote` : `remove ${FIELD}`,
    at: { file: config.path, key: [FIELD] },
  };
}

/** A `quantization_config` from which the loader cannot tell the method. */
export function unreadDeclaration(config: Config, { loader }: Checkpoint, tensors: Tensors): Problem | undefined {
  if (loader !== 'transformers' && loader !== 'diffusers') return undefined;
  const { quantization, series } = tensors;
  const isPacked = series.some(({ forms }) => forms.length);
  if (quantization?.file !== config.path) {
    // Only transformers 4 fails on null, so that counts only where it is the target.
    const isRefusedNull = config.value[FIELD] === null && loader === 'transformers' && !isPacked;
    return config.value[FIELD] != null || isRefusedNull ? withoutSettings(config, loader, isPacked) : undefined;
  }

  const { file, key, method, settings } = quantization;
  const written = settings.quant_method;
  const isForLoader = isInTransformers(method) || method === 'unnamed';
  if (key.at(-1) !== FIELD || !isForLoader || settings.load_in_4bit || settings.load_in_8bit) return undefined;
  if (written == null) {
    return {
      subject: 'no method',
      // The model's code may take the field for itself.
      severity: hasRemoteCode(config) ? 'warning' : undefined,
      message: `${FIELD} has no quant_method, so ${loader} fails`,
      help:
        isPacked && method !== 'unnamed'
          ? `add "quant_method": "${method}"`
          : `add the quantizer’s quant_method, or remove ${FIELD} if the weights are plain`,
      at: { file, key },
    };
  }
  if (written === method || !isPacked || method === 'unnamed' || /^bitsandbytes_[48]bit$/.test(asString(written) ?? ''))
    return undefined;
  const outcome =
    loader === 'diffusers' ? 'fails' : 'takes the packed weights for plain ones, and leaves their modules random';
  return {
    subject: 'method spelling',
    message: `quant_method is ${quoted(written)}, which ${loader} does not know in that spelling, so it ${outcome}`,
    help: `write "${method}"`,
    at: { file, key: [...key, 'quant_method'], on: 'value' },
  };
}

/** Entries that the loader compiles as patterns, and cannot. */
export function* refusedPatterns({ file, key, patterns = [] }: Quantization): Iterable<Problem> {
  const refused = patterns.filter(({ source }) => pythonRefuses(source));
  const [first] = refused;
  if (!first) return;
  const sources = refused.map(({ source }) => quoted(source));
  // The usual slip is a shell wildcard.
  const meant = first.source.replaceAll('.', '\\.').replace(/\*+/g, '.*');
  const isWildcard = /^[\w.*-]+$/.test(first.source);
  yield {
    subject: 'refused pattern',
    message: `${list(sources, 2)} in ${first.key[0]} ${agree(sources.length, 'is no regular expression', 'are no regular expressions')} that Python accepts, so the loader fails when it matches the modules`,
    help: isWildcard
      ? `write it as a pattern, such as ${JSON.stringify(`${meant}$`)}`
      : 'mend the pattern, or name the modules in full',
    at: { file, key: [...key, ...first.key], on: typeof first.key.at(-1) === 'number' ? 'value' : 'key' },
  };
}
