import { defineCheck, loadsWrong, setKey, unsafeFix } from '../../engine/check.js';
import { hasForeignCode } from '../../expect/model-class.js';
import { tensorNames } from '../../tensors/parameters.js';
import { hasFloatPayload } from '../../tensors/quant/members.js';
import { nameOf } from '../../util/paths.js';
import { count } from '../../util/words.js';
import { formsOf, labelsOf, NEEDS } from './facts.js';
import { methodProblem } from './quant-method.js';
import { quantConfigMismatch } from './rules.js';

/** Packed weights for which config.json has no `quantization_config`. */
export const undeclaredWeights = defineCheck({
  rule: quantConfigMismatch,
  what: 'packed weights against the config',
  impacts: [loadsWrong('own')],
  needs: NEEDS,
  *run({ tensors, config, checkpoint }) {
    const [{ loader }, sidecar] = [checkpoint, tensors.quantization];
    if (sidecar?.file === config.path || methodProblem(config, checkpoint, tensors)) return;
    const dependent = formsOf(tensors).filter(([{ scheme }]) => !scheme?.isSelfDescribing);
    const hasCustomScheme = Object.keys(config.value).some(
      (name) => /quant/.test(name) && name !== 'quantization_config' && config.value[name],
    );
    // ModelOpt, msModelSlim and quanto have loaders of their own, which read the sidecar.
    if (!dependent.length || loader === 'other' || hasCustomScheme || (sidecar && !/gptq|awq/.test(sidecar.method)))
      return;
    const packed = dependent.flat();
    // Dequantizing can leave the scales behind. Only bitsandbytes packs values into floats.
    const isDequantized = dependent.every(([first]) => hasFloatPayload(first) && first.scheme?.id !== 'bnb-4bit');
    if (isDequantized) {
      return yield {
        subject: 'undeclared',
        unproven: true,
        message: `${count(packed.length, 'module has', 'modules have')} float weights and quantization scales, but config.json has no quantization_config, so ${loader} leaves the scales out`,
        help: 'remove the scales if the weights were dequantized; otherwise restore the quantization_config',
        at: { file: config.path },
        tensors: tensorNames(packed),
      };
    }
    yield {
      subject: 'undeclared',
      unproven: Boolean(sidecar) || hasForeignCode(config),
      message: `${count(packed.length, 'module is', 'modules are')} stored as ${labelsOf(dependent)}, but config.json has no quantization_config, so ${loader} takes them for plain weights`,
      help: sidecar
        ? `copy ${nameOf(sidecar.file)} into it, as quantization_config`
        : 'restore the quantization_config that the quantizer wrote',
      // AutoAWQ's file has other names for its fields.
      fix:
        sidecar?.method === 'gptq'
          ? unsafeFix(
              `copy ${nameOf(sidecar.file)} into config.json`,
              setKey(config, ['quantization_config'], { ...sidecar.settings, quant_method: 'gptq' }),
            )
          : undefined,
      at: { file: config.path },
      tensors: tensorNames(packed),
    };
  },
});
