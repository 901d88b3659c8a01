import { defineCheck, fails, type Outcome } from '../../engine/check.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Tensors } from '../../tensors/model.js';
import { tensorNames } from '../../tensors/parameters.js';
import { declaredSchemes } from '../../tensors/quant/members.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { nameOf } from '../../util/paths.js';
import { formsOf, labelsOf, loaderOf, NEEDS, undecidedSkip, unknownFormSkip } from './facts.js';
import { undeclaring } from './fixes.js';
import { quantConfigMismatch } from './rules.js';

function overPlainWeights(tensors: Tensors, quantization: Quantization, config: Config, loader: string): Outcome {
  const { file, key, method } = quantization;
  if (
    tensors.series.some(({ template }) =>
      /experts\.\D\w*[._](weight_)?(scales?|packed)|_quantizer\.|\.quantized_/.test(template),
    )
  )
    return unknownFormSkip(quantization);
  const isIgnored = quantization.followsTensors || file !== config.path;
  return {
    subject: 'plain',
    unproven: isIgnored,
    message: `${nameOf(file)} declares ${method} quantization, but no module has its packed weights or scales, so ${isIgnored ? 'a loader that goes by it' : loader} fails or computes garbage`,
    help: 'remove the quantization config if the weights were merged or converted; otherwise export again',
    fix: file === config.path ? undeclaring(tensors, config, key) : undefined,
    at: { file, key },
  };
}

/** A config over plain weights, or over those of another scheme. */
export const declaredScheme = defineCheck({
  rule: quantConfigMismatch,
  what: 'the quantization scheme',
  impacts: [fails('own')],
  needs: NEEDS,
  *run({ checkpoint, tensors, config }) {
    const { quantization } = tensors;
    if (!quantization?.recipe.schemes.length) return;
    const { file, key, method, undecided, allowsPlain } = quantization;
    if (undecided) yield undecidedSkip(undecided);
    const [forms, schemes] = [formsOf(tensors), declaredSchemes(quantization)];
    if (!forms.length && !allowsPlain)
      yield overPlainWeights(tensors, quantization, config, loaderOf(checkpoint, quantization));
    if (!forms.length || forms.some(([{ scheme }]) => schemes.includes(scheme?.id ?? ''))) return;
    yield {
      subject: 'scheme',
      message: `${nameOf(file)} declares ${method} quantization, but the tensors are ${labelsOf(forms)}, which that config does not describe`,
      help: 'restore the quantization config that was saved with these weights',
      at: { file, key },
      tensors: tensorNames(forms.flat()),
    };
  },
});
