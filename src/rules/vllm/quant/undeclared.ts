import { defineCheck, safeFix, setKey } from '../../../engine/check.js';
import { config, tensors } from '../../../facts/basic.js';
import { type Config, sectionsOf } from '../../../formats/config.js';
import type { Parameter } from '../../../tensors/model.js';
import { hasFloatPayload } from '../../../tensors/quant/members.js';
import type { Quantization } from '../../../tensors/quant/types.js';
import { nameOf } from '../../../util/paths.js';
import { count } from '../../../util/words.js';
import { type InRelease, inEachRelease } from '../../each-release.js';
import { formsOf, labelsOf } from '../../quant/facts.js';
import { quantConfigMismatch } from '../../quant/rules.js';
import { readsCheckpoint, vllmCheck } from '../facts.js';
import { declaredToVllm } from './declared.js';
import { quantizedModel } from './layers.js';
import { aboutModules } from './mismatches.js';

function cure(
  packed: readonly Parameter[],
  { path }: Config,
  unread?: Quantization,
): Pick<InRelease, 'help' | 'effect' | 'fix'> {
  if (packed.every(hasFloatPayload)) return { help: 'remove the scales if the weights were dequantized' };
  if (!unread) return { help: 'restore the quantization_config that the quantizer wrote' };
  const { file, method, settings } = unread;
  if (file === path) return { help: 'add the quantizer’s quant_method to quantization_config' };
  const help = `copy ${nameOf(file)} into config.json as quantization_config, with its quant_method`;
  // AWQ's file has other keys than its section of the config.
  const fix =
    method === 'gptq'
      ? safeFix(help, setKey({ path }, ['quantization_config'], { ...settings, quant_method: method }))
      : undefined;
  const isFoundByFlag = /^(gptq quantize|awq quant(ize)?)_config\.json$/.test(`${method} ${nameOf(file)}`);
  return isFoundByFlag
    ? { effect: 'some-uses', help: `serve it with --quantization ${method}, or ${help}`, fix }
    : { help };
}

/** Packed weights or scales, and no quantization config that vLLM finds. */
export const undeclaredInVllm = defineCheck({
  ...vllmCheck,
  rule: quantConfigMismatch,
  what: 'packed weights against the config, in vLLM',
  needs: { readsCheckpoint, config, tensors, modelIn: quantizedModel },
  *run({ config, tensors, modelIn }) {
    const forms = formsOf(tensors);
    if (!forms.length || declaredToVllm(tensors)) return;
    // The config class of a multimodal model may pass on the settings of a part.
    const mayBeNested = sectionsOf(config.value).some(({ key, value }) => key.length > 0 && value.quantization_config);
    yield* inEachRelease(
      'vllm',
      (release) => ({ model: modelIn(release) }),
      function* ({ model }) {
        if (!model)
          return yield { unread: 'shard-lint has no data on the layers of this class there', isUnlearnt: true };
        const packed = model.layers.flatMap(({ parameters }) => parameters.filter(({ scheme }) => scheme));
        if (!packed.length) return;
        yield {
          subject: 'vllm undeclared',
          ...aboutModules(packed),
          explains: [{ about: 'quantization' }],
          unproven: mayBeNested,
          message: `${count(packed.length, 'module is', 'modules are')} stored as ${labelsOf(forms)}, but config.json names no quant_method`,
          does: 'builds plain layers and has no place for those tensors',
          at: { file: config.path },
          ...cure(packed, config, tensors.quantization),
        };
      },
    );
  },
});
