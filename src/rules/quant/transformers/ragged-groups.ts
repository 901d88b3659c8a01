import { defineCheck } from '../../../engine/check.js';
import { moduleName, tensorNames } from '../../../tensors/parameters.js';
import { groupBy } from '../../../util/collections.js';
import { nameList } from '../../../util/ranges.js';
import {
  AFTER_MISMATCHES,
  ELSEWHERE,
  match,
  parametersOf,
  quantization,
  refuses,
  sizesOf,
  transformersCheck,
} from './facts.js';

/** The quantizer rounds a last group up, and compressed-tensors cannot run one. A ragged block of weights is fine. */
export const raggedGroups = defineCheck({
  ...transformersCheck,
  what: 'the widths of quantized modules',
  needs: { quantization, match },
  *run({ quantization: { method, file, key }, match: { placements } }) {
    if (method !== 'compressed-tensors') return;
    const ragged = placements.flatMap((placement) => {
      const [{ scheme, recipe }] = placement.stored.parameters;
      if (!scheme || !recipe || placement.destination.rule) return [];
      const width = sizesOf(placement)[1] ?? 0;
      const size = [recipe.groupSize, recipe.inputGroupSize].find((one = 0) => one > 0 && width % one);
      return size ? { placement, width, size, of: size === recipe.groupSize ? 'weights' : 'activations' } : [];
    });
    for (const [of, alike] of groupBy(ragged, (one) => one.of)) {
      const [{ width, size }] = alike;
      const parameters = parametersOf(alike.map(({ placement }) => placement));
      yield {
        ...AFTER_MISMATCHES,
        subject: `ragged ${of}`,
        impacts: [refuses('fails in the first forward pass')],
        message: `${of} are quantized in groups of ${size}, which do not divide the ${width} inputs of ${nameList(parameters.map(moduleName), 2)}`,
        help: `quantize again with one scale a channel, or with those modules in ignore; ${ELSEWHERE}`,
        at: { file, key: [...key, 'config_groups'] },
        tensors: tensorNames(parameters),
      };
    }
  },
});
