// A module's entry in `quantization` must fit its tensors. So must the top-level settings, unless the release infers them.
import { memberOf } from '../../data/entry.js';
import { supports } from '../../data/releases.js';
import { defineCheck } from '../../engine/check.js';
import { type Keys, mlxKeys } from '../../expect/mlx/keys.js';
import { mlxModel } from '../../expect/mlx/model.js';
import { packedAxes, packingOf } from '../../expect/mlx/shapes.js';
import { headers, tensors } from '../../facts/basic.js';
import type { Fact } from '../../facts/context.js';
import type { Config } from '../../formats/config.js';
import { asObject, type JsonObject } from '../../formats/json/json.js';
import type { Parameter, Tensors } from '../../tensors/model.js';
import { moduleName, tensorNames } from '../../tensors/parameters.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { quoted } from '../../util/words.js';
import { inEachRelease } from '../each-release.js';
import { quantConfigMismatch } from '../quant/rules.js';
import { mlxCheck } from './facts.js';
import { FIELD, isOfMlx } from './quantization.js';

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

const settings: Fact<JsonObject | undefined> = ({ facts }) => asObject(facts.config?.value[FIELD]);

export const bitsInMlx = defineCheck({
  ...mlxCheck,
  rule: quantConfigMismatch,
  what: 'the bits of packed weights',
  needs: { settings, model: mlxModel, keysOf: mlxKeys, tensors, headers },
  run: ({ settings, model, keysOf, tensors }) =>
    inEachRelease(
      'mlx-lm',
      (release) => ({
        learnt: model.inRelease(release).learnt,
        infers: supports('mlx-lm', 'quantization/bits-from-shapes', release),
      }),
      ({ learnt, infers }) => settingsProblems(tensors, settings, model.config, infers, keysOf(learnt)),
    ),
});
