import { defineCheck } from '../../../engine/check.js';
import { headers } from '../../../facts/basic.js';
import type { Parameter } from '../../../tensors/model.js';
import { moduleName, tensorNames } from '../../../tensors/parameters.js';
import { groupBy } from '../../../util/collections.js';
import { nameList } from '../../../util/ranges.js';
import { type InRelease, inEachRelease } from '../../each-release.js';
import { readsCheckpoint, vllmCheck } from '../facts.js';
import { type Build, builds } from './built.js';
import { type Declared, declared } from './declared.js';
import { unpackAs } from './faults.js';
import { type Layer, waysStored } from './layers.js';
import type { Storage } from './methods/method.js';

interface Remainder {
  readonly unit: 'groups' | 'blocks';
  readonly parameter: Parameter;
  readonly width: number;
  readonly size: number;
}

/** For experts under GPTQ and AWQ it has a fallback with smaller groups. */
const needsWholeGroups = ({ kind }: Layer, { schemes: [scheme] }: Storage): boolean =>
  scheme === 'ct-int-packed' || (kind !== 'experts' && (scheme === 'gptq' || scheme === 'awq'));

/** The rows of a piece must end where a block does if another piece follows it. */
function isFollowed(parameter: Parameter, { kind, pieces }: Layer): boolean {
  const last = moduleName(parameter).split('.').at(-1) ?? '';
  return (kind === 'experts' ? pieces.slice(0, 1) : pieces.slice(0, -1)).includes(last);
}

function remainders(layer: Layer, storage: Storage): Remainder[] {
  const { groupSize = -1, blockSize: [rows = 0] = [] } = storage;
  return waysStored(layer).flatMap((parameter): Remainder | [] => {
    const [outputs = 0, inputs = 0] = (parameter.scheme && unpackAs(parameter, storage).shape) ?? [];
    if (needsWholeGroups(layer, storage) && groupSize > 0 && inputs % groupSize)
      return { unit: 'groups', parameter, width: inputs, size: groupSize };
    return rows && outputs % rows && isFollowed(parameter, layer)
      ? { unit: 'blocks', parameter, width: outputs, size: rows }
      : [];
  });
}

function* undivided({ layers }: Build, { file, key }: Declared): Iterable<InRelease> {
  const found = [...layers].flatMap(([layer, built]) => (typeof built === 'object' ? remainders(layer, built) : []));
  for (const [unit, alike] of groupBy(found, (remainder) => remainder.unit)) {
    const [{ width, size }] = alike;
    const parameters = alike.map(({ parameter }) => parameter);
    const modules = nameList(parameters.map(moduleName), 2);
    yield {
      subject: `vllm ${unit}`,
      message: `${unit} of ${size} do not divide the ${width} ${unit === 'groups' ? 'inputs' : 'outputs'} of ${modules}`,
      does: 'fails to load it',
      help: `quantize again with ${unit === 'groups' ? `a group size that divides ${width}` : 'one scale a channel'}, or leave those layers out`,
      at: { file, key },
      tensors: tensorNames(parameters),
      explains: [{ about: 'quantization' }],
    };
  }
}

/** Widths that groups or blocks do not divide. Quantizers round up, and vLLM does not. */
export const groupWidths = defineCheck({
  ...vllmCheck,
  what: 'the widths of quantized layers in vLLM',
  needs: { readsCheckpoint, declared, builds, headers },
  run: ({ declared: quantization, builds: attemptIn }) =>
    inEachRelease(
      'vllm',
      (release) => ({ build: attemptIn(release).build }),
      ({ build }) => (build ? undivided(build, quantization) : []),
    ),
});
