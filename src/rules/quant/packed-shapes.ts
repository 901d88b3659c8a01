import { defineCheck } from '../../engine/check.js';
import * as basic from '../../facts/basic.js';
import { hasRemoteCode } from '../../formats/config.js';
import type { Form } from '../../tensors/model.js';
import { moduleName, tensorNames } from '../../tensors/parameters.js';
import { unpackAll } from '../../tensors/quant/members.js';
import type { Contradiction } from '../../tensors/quant/types.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { shapeText } from '../../util/words.js';
import { schemeCheck } from './facts.js';

export function contradictionText(contradiction: Contradiction): string {
  if ('found' in contradiction) {
    const { code, said, found } = contradiction;
    const setting = code === 'bits' ? `${said} bits` : `group size ${said}`;
    return `the config says ${setting}, but the shapes give ${Math.round(found * 100) / 100}`;
  }
  const [payload, scale] = [contradiction.payload, contradiction.scale].map(
    ({ member, shape }) => `${member} ${shapeText(shape)}`,
  );
  if (!('said' in contradiction)) {
    return contradiction.code === 'pair'
      ? `${payload} and ${scale} do not fit each other`
      : `${payload} does not have ${contradiction.scale.shape[1]} columns, as scales has`;
  }
  const { bits, groupSize, blockSize = [] } = contradiction.said;
  const groups = bits ? `${bits} bits in groups of ${groupSize}` : `group size ${groupSize}`;
  const setting = contradiction.code === 'blocks' ? `blocks of ${shapeText(blockSize)}` : groups;
  return `the config says ${setting}, which ${payload} and ${scale} do not fit`;
}

const contradictionsIn = (forms: readonly Form[]) =>
  forms
    .flatMap(unpackAll)
    .flatMap(({ actual: { contradiction }, parameters }) => (contradiction ? [{ parameters, contradiction }] : []));

export const packedShapes = defineCheck({
  ...schemeCheck,
  what: 'the shapes of packed weights',
  needs: { ...schemeCheck.needs, headers: basic.headers },
  *run({ declared: { forms, quantization }, config }) {
    for (const [code, group] of groupBy(contradictionsIn(forms), ({ contradiction }) => contradiction.code)) {
      const parameters = group.flatMap((alike) => alike.parameters);
      yield {
        subject: `shapes: ${code}`,
        unproven: code === 'blocks' && hasRemoteCode(config),
        message: `${nameList(parameters.map(moduleName), 2)}: ${contradictionText(group[0].contradiction)}, so the weights cannot be unpacked`,
        help: 'restore the settings that the quantizer used, with an override for each module that differs',
        at: { file: quantization.file, key: quantization.key },
        tensors: tensorNames(parameters),
      };
    }
  },
});
