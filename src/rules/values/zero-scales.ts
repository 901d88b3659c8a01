import { defineCheck } from '../../engine/check.js';
import * as basic from '../../facts/basic.js';
import type { TensorValues } from '../../sources/scan/tally.js';
import type { Tensors } from '../../tensors/model.js';
import { groupBy, namesOf, sumOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { count, digits } from '../../util/words.js';
import { placeOf, zerosCheck } from './facts.js';

const SCALE = /(scales?|scale_inv|scale_2|scale_factors|absmax|SCB|qscale_\w+)$/;
/** A setting of HQQ. */
const NO_SCALE = 'quant_scale';
const ACTIVATION = /(^|[._])(input|output|activation|act)(_|$)/;
/** Their quantizers keep the scale of a group of zeros above zero. */
const NEVER_ZERO = /^(gptq|awq|ct-int-packed|ct-8bit|fp8|fp8-block)$/;

export const isAllZero = ({ counts, units }: TensorValues): boolean => counts.zero === units;

/** Blocks that hold values, and scales that cancel them. */
export const hasCancelledBlocks = (tensor: TensorValues): boolean => isAllZero(tensor) && tensor.counts.cancelled > 0;

type ScaleKind = 'weights' | 'activations' | 'some';

function* suspects(scanned: readonly TensorValues[], tensors?: Tensors): Iterable<[ScaleKind, TensorValues]> {
  for (const tensor of scanned) if (hasCancelledBlocks(tensor)) yield ['weights', tensor];
  const byName = new Map(scanned.filter(({ counts }) => counts.zero).map((tensor) => [tensor.name, tensor]));
  for (const { scheme, members } of tensors?.series.flatMap(({ forms }) => forms.flat()) ?? []) {
    const payload = byName.get(members[String(scheme?.required[0])]?.name ?? '');
    // A matrix of zeros has no other scale.
    if (payload && isAllZero(payload)) continue;
    for (const [member, { name }] of Object.entries(members)) {
      const tensor = byName.get(name);
      if (!tensor || !SCALE.test(member) || member === NO_SCALE) continue;
      if (isAllZero(tensor)) yield [ACTIVATION.test(member) ? 'activations' : 'weights', tensor];
      else if (NEVER_ZERO.test(scheme?.id ?? '') && /^(B?F16|F32)$/.test(tensor.layout.dtype)) yield ['some', tensor];
    }
  }
}

export const zeroScales = defineCheck({
  ...zerosCheck,
  what: 'quantization scales of zero',
  optional: { named: basic.tensors },
  *run({ zeros: { intact, skips }, named }) {
    yield* skips;
    for (const [kind, found] of groupBy(suspects(intact, named), ([kind]) => kind)) {
      const tensors = found.map(([, tensor]) => tensor);
      const names = nameList(namesOf(tensors), 2);
      const zeros = sumOf(tensors, ({ counts }) => counts.zero);
      const messages = {
        weights: `every quantization scale in ${names} is zero, so the weights dequantize to zeros or NaN`,
        activations: `the activation scale in ${names} is zero, as when calibration never reached a module; a loader that divides by it computes NaN`,
        some: `${digits(zeros)} of the ${count(
          sumOf(tensors, ({ units }) => units),
          'quantization scale',
        )} in ${names} ${zeros > 1 ? 'are' : 'is'} zero, so those groups of weights dequantize to zeros`,
      };
      yield {
        subject: `scales: ${kind}`,
        unproven: kind !== 'weights',
        message: messages[kind],
        help: 'quantize again from sound weights, with calibration data that reaches every module',
        at: placeOf(found[0][1], named),
        tensors: namesOf(tensors),
      };
    }
  },
});
