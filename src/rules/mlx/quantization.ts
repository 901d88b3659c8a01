// mlx-lm runs its own packed weights and repacks 4-bit AWQ. The tensors of other methods are names that it refuses.
import { memberOf } from '../../data/entry.js';
import { supports } from '../../data/releases.js';
import { defineCheck, safeFix, setKey } from '../../engine/check.js';
import { type Keys, mlxKeys } from '../../expect/mlx/keys.js';
import { type Learnt, mlxModel } from '../../expect/mlx/model.js';
import { packedAxes, packingOf } from '../../expect/mlx/shapes.js';
import { tensors } from '../../facts/basic.js';
import type { Config } from '../../formats/config.js';
import { asCount, asObject, type JsonObject } from '../../formats/json/json.js';
import type { Parameter, Tensors } from '../../tensors/model.js';
import { moduleName, tensorNames } from '../../tensors/parameters.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { count, quoted } from '../../util/words.js';
import { type InRelease, inEachRelease } from '../each-release.js';
import { labelsOf } from '../quant/facts.js';
import { quantConfigMismatch } from '../quant/rules.js';
import { mlxCheck } from './facts.js';

const FIELD = 'quantization';
const EXPLAINS = { stage: 'index', explains: [{ about: 'unexpected' }, { about: 'quantization' }] } as const;

const isOfMlx = ({ members }: Parameter): boolean => 'scales' in members && !('qweight' in members);

const foreignForms = ({ series }: Tensors) =>
  series.flatMap(({ forms }) => forms).filter(([first]) => !isOfMlx(first) && !first.scheme?.id.startsWith('mlx'));

/** The module has code of its own for some foreign forms, and that was not learnt. */
export const isUnpackedByType = ({ unpacks }: Learnt, tensors: Tensors): boolean =>
  Boolean(unpacks && foreignForms(tensors).length) || tensors.quantization?.method === 'bitnet';

function* foreignProblem(tensors: Tensors, keys: Keys, config: Config): Iterable<InRelease> {
  const { method, settings, file = config.path, key } = tensors.quantization ?? {};
  const isRepacked = (parameter: Parameter): boolean =>
    ['awq', 'gptq'].includes(method ?? '') &&
    file === config.path &&
    (settings?.bits ?? 4) === 4 &&
    Boolean(parameter.scheme?.id.startsWith('awq')) &&
    !keys.stacked.has(parameter);
  const refused = foreignForms(tensors).filter(([first]) => keys.wanted.has(first) && !isRepacked(first));
  if (!refused.length) return;
  yield {
    subject: 'mlx method',
    message: `${count(refused.flat().length, 'module is', 'modules are')} stored as ${labelsOf(refused)}, which mlx-lm cannot unpack in this model`,
    does: 'refuses the weights',
    help: 'quantize the unquantized model with mlx_lm.convert -q',
    at: { file, key },
    tensors: tensorNames(refused.flat()),
    ...EXPLAINS,
  };
}

/** What is wrong with a module under the settings that mlx-lm takes for it. */
function faultOf(parameter: Parameter, settings: unknown, inputs?: number): string | undefined {
  const { bits, group_size: size, mode = 'affine' } = asObject(settings) ?? {};
  const axes = packedAxes(parameter);
  if (!settings) return isOfMlx(parameter) ? 'no quantization, but the weights are packed' : undefined;
  if (!isOfMlx(parameter)) return 'a quantization, but there are no scales';
  if (mode !== 'affine' && 'biases' in parameter.members) return `the mode ${quoted(mode)}, but there are biases`;
  if (mode === 'affine' && parameter.members.scales?.layout?.dtype === 'U8')
    return 'the affine mode, but the scales are bytes';
  if (!axes || typeof bits !== 'number' || typeof size !== 'number') return undefined;
  const actual = inputs ? packingOf(parameter, inputs) : undefined;
  const said = `${bits} bits in groups of ${size}`;
  if (actual && (actual.bits !== bits || actual.group_size !== size))
    return `${said}, but the shapes give ${actual.bits} in groups of ${actual.group_size}`;
  return 32 * axes.words === bits * size * axes.groups ? undefined : `${said}, which the shapes do not fit`;
}

function* settingsProblems(tensors: Tensors, own: JsonObject, config: Config, infers: boolean, keys?: Keys) {
  const faults = tensors.series.flatMap(({ parameters }) =>
    parameters.flatMap((parameter) => {
      const entry = memberOf(own, moduleName(parameter));
      const isRead = keys ? keys.wanted.has(parameter) : isOfMlx(parameter);
      if (!isRead || (entry === undefined && (infers || !isOfMlx(parameter)))) return [];
      const fault = faultOf(
        parameter,
        entry === undefined || entry === true ? own : entry,
        keys?.wanted.get(parameter)?.at(-1),
      );
      return fault ? { parameter, fault, hasEntry: entry !== undefined } : [];
    }),
  );
  for (const [hasEntry, group] of groupBy(faults, (fault) => fault.hasEntry)) {
    const parameters = group.map(({ parameter }) => parameter);
    const module = moduleName(group[0].parameter);
    yield {
      subject: hasEntry ? 'mlx entries' : 'mlx bits',
      message: `for ${nameList(parameters.map(moduleName), 2)} the config gives ${group[0].fault}`,
      does: 'refuses the weights',
      help: `restore the ${FIELD} that the conversion wrote, with an entry for each module that differs`,
      at: { file: config.path, key: hasEntry ? [FIELD, module] : [FIELD] },
      tensors: tensorNames(parameters),
    };
  }
}

function* undeclaredProblem(tensors: Tensors | undefined, config: Config): Iterable<InRelease> {
  const twin = asObject(config.value.quantization_config);
  const packed = tensors?.series.flatMap(({ parameters }) => parameters.filter(isOfMlx)) ?? [];
  if (twin?.quant_method || !(packed.length || twin?.bits)) return;
  const isWhole = asCount(twin?.bits) && asCount(twin?.group_size);
  const copy = `copy quantization_config to ${FIELD}`;
  yield {
    subject: `mlx ${FIELD}`,
    message: twin
      ? `there is no ${FIELD}, and quantization_config has no quant_method`
      : `${count(packed.length, 'module is', 'modules are')} packed, but there is no ${FIELD}`,
    does: twin ? 'fails with a KeyError' : 'refuses the scales',
    help: isWhole ? copy : `restore the ${FIELD} that the conversion wrote`,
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
    const stateOf = (release: string) => ({
      ...model.inRelease(release),
      infers: supports('mlx-lm', 'quantization/bits-from-shapes', release),
    });
    return inEachRelease('mlx-lm', stateOf, function* ({ hasType, learnt, infers }) {
      const keys = keysOf(learnt);
      const absent = own ? ['bits', 'group_size'].filter((name) => !(name in own)) : [];
      if (!own) yield* undeclaredProblem(tensors, config);
      else if (absent[0] && hasType) {
        yield {
          subject: `mlx ${FIELD}`,
          message: `${FIELD} has no ${absent.join(' or ')}`,
          does: 'fails with a KeyError',
          help: `restore the ${FIELD} that the conversion wrote`,
          at: { file: config.path, key: [FIELD] },
        };
      } else if (tensors) yield* settingsProblems(tensors, own, config, infers, keys);
      if (tensors && learnt && keys && !isUnpackedByType(learnt, tensors)) yield* foreignProblem(tensors, keys, config);
      else if (learnt && asObject(config.value.quantization_config)?.quant_method && !own)
        yield { unread: 'whether it unpacks this method in this model is not known', isUnlearnt: true };
    });
  },
});
