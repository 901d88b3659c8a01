// mlx-lm runs its own packed weights and repacks 4-bit AWQ. The tensors of other methods are names that it refuses.

import { supports } from '../../data/releases.js';
import { defineCheck, safeFix, setKey, unsafeFix } from '../../engine/check.js';
import { type Keys, mlxKeys } from '../../expect/mlx/keys.js';
import { type Learnt, mlxModel } from '../../expect/mlx/model.js';
import { tensors } from '../../facts/basic.js';
import type { Config } from '../../formats/config.js';
import { asCount, asObject } from '../../formats/json/json.js';
import type { Parameter, Tensors } from '../../tensors/model.js';
import { tensorNames } from '../../tensors/parameters.js';
import type { Version } from '../../util/versions.js';
import { count } from '../../util/words.js';
import { type InRelease, inEachRelease } from '../each-release.js';
import { advised, removal } from '../edits.js';
import { labelsOf } from '../quant/facts.js';
import { quantConfigMismatch } from '../quant/rules.js';
import { mlxCheck } from './facts.js';

export const FIELD = 'quantization';
const REPACKED = ['awq', 'gptq'];
const PACKED_FORMAT = /^(nvfp4-|mxfp4-)?pack-quantized$/;
const EXPLAINS = { stage: 'index', explains: [{ about: 'unexpected' }, { about: 'quantization' }] } as const;

export const isOfMlx = ({ members }: Parameter): boolean => 'scales' in members && !('qweight' in members);

const foreignForms = ({ series }: Tensors) =>
  series.flatMap(({ forms }) => forms).filter(([first]) => !isOfMlx(first) && !first.scheme?.id.startsWith('mlx'));

/** The module has code of its own for some foreign forms, and that was not learnt. */
export const isUnpackedByType = ({ unpacks }: Learnt, tensors: Tensors): boolean =>
  Boolean(unpacks && foreignForms(tensors).length) || tensors.quantization?.method === 'bitnet';

function* foreignProblem(tensors: Tensors, keys: Keys, config: Config): Iterable<InRelease> {
  const { method, settings, file = config.path, key } = tensors.quantization ?? {};
  const isRepacked = (parameter: Parameter): boolean =>
    REPACKED.includes(method ?? '') &&
    file === config.path &&
    (settings?.bits ?? 4) === 4 &&
    Boolean(parameter.scheme?.id.startsWith('awq')) &&
    !keys.stacked.has(parameter);
  const refused = foreignForms(tensors).filter(([first]) => keys.wanted.has(first) && !isRepacked(first));
  if (!refused.length) return;
  yield {
    subject: 'mlx method',
    message: `${count(refused.flat().length, 'module is', 'modules are')} stored as ${labelsOf(refused)}`,
    does: 'refuses the weights: it cannot unpack that in this model',
    help: 'quantize the unquantized model with mlx_lm.convert -q',
    at: { file, key },
    tensors: tensorNames(refused.flat()),
    ...EXPLAINS,
  };
}

function* staleProblem(tensors: Tensors, config: Config, takesAnyFormat: boolean): Iterable<InRelease> {
  const { method = '', settings, file, key } = tensors.quantization ?? {};
  // Repacking takes the dtype of the model from the packed weights.
  const isRepacked = REPACKED.includes(method);
  const isRefused = method === 'compressed-tensors' && !takesAnyFormat && !PACKED_FORMAT.test(String(settings?.format));
  if (!(isRepacked || isRefused) || file !== config.path || !key || tensors.series.some(({ forms }) => forms.length))
    return;
  yield {
    subject: 'mlx method',
    message: `the config declares ${method}, but no module is packed`,
    does: isRepacked ? 'fails with an UnboundLocalError' : 'refuses its format',
    ...advised(removal(unsafeFix, config, key)),
    at: { file, key },
    ...EXPLAINS,
  };
}

function* undeclaredProblem(tensors: Tensors | undefined, config: Config): Iterable<InRelease> {
  const twin = asObject(config.value.quantization_config);
  const packed = tensors?.series.flatMap(({ parameters }) => parameters.filter(isOfMlx)) ?? [];
  // Another tool's packed weights have a finding of their own.
  const isRead = Object.keys(twin ?? {}).length > 0 && !(tensors && foreignForms(tensors).length);
  if (twin?.quant_method || !(packed.length || isRead)) return;
  const other =
    packed.length || twin?.bits ? `restore the ${FIELD} that the conversion wrote` : 'remove quantization_config';
  const isWhole = asCount(twin?.bits) && asCount(twin?.group_size);
  const copy = `copy quantization_config to ${FIELD}`;
  yield {
    subject: `mlx ${FIELD}`,
    message: twin
      ? `there is no ${FIELD}, and quantization_config has no quant_method`
      : `${count(packed.length, 'module is', 'modules are')} packed, but there is no ${FIELD}`,
    does: twin ? 'fails with a KeyError' : 'refuses the scales',
    help: isWhole ? copy : other,
    at: { file: config.path, key: twin && ['quantization_config'] },
    fix: isWhole ? safeFix(copy, setKey(config, [FIELD], twin)) : undefined,
    ...EXPLAINS,
  };
}

export const quantizationInMlx = defineCheck({
  ...mlxCheck,
  rule: quantConfigMismatch,
  what: 'the quantization in mlx-lm',
  needs: { model: mlxModel, keysOf: mlxKeys },
  optional: { tensors },
  run({ model, keysOf, tensors }) {
    const { config } = model;
    const own = asObject(config.value[FIELD]);
    const stateOf = (release: Version) => ({
      ...model.inRelease(release),
      takesAnyFormat: supports('mlx-lm', 'quantization/any-compressed-format', release),
    });
    return inEachRelease('mlx-lm', stateOf, function* ({ hasType, learnt, takesAnyFormat }) {
      const keys = keysOf(learnt);
      const absent = own ? ['bits', 'group_size'].filter((name) => !(name in own)) : [];
      if (!own && tensors && hasType) yield* staleProblem(tensors, config, takesAnyFormat);
      if (!own) yield* undeclaredProblem(tensors, config);
      else if (absent[0] && hasType) {
        yield {
          subject: `mlx ${FIELD}`,
          message: `${FIELD} has no ${absent.join(' or ')}`,
          does: 'fails with a KeyError',
          help: `restore the ${FIELD} that the conversion wrote`,
          at: { file: config.path, key: [FIELD] },
        };
      }
      if (tensors && learnt && keys && !isUnpackedByType(learnt, tensors)) yield* foreignProblem(tensors, keys, config);
      else if (learnt && asObject(config.value.quantization_config)?.quant_method && !own)
        yield { unread: 'whether it unpacks this method in this model is not known', isUnlearnt: true };
    });
  },
});
