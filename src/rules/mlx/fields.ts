// The raw config goes into a dataclass, so transformers' defaults and aliases play no part.

import type { Fields } from '../../data/fields.js';
import type { MlxType } from '../../data/mlx-lm.js';
import { defineCheck, safeFix, valueAt } from '../../engine/check.js';
import { mlxKeys } from '../../expect/mlx/keys.js';
import { type MlxModel, mlxModel } from '../../expect/mlx/model.js';
import { isSameActivation, MIN_WIDE_WINDOW, usedWindow, usualHeadDim } from '../../expect/model-settings.js';
import { tensors } from '../../facts/basic.js';
import { asCount, valueIn } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { agree, list, quoted, words } from '../../util/words.js';
import type { InRelease } from '../each-release.js';
import { ifNamed, inMlx, isOfOtherPackage, mlxCheck } from './facts.js';
import { fullRope, scales, setField, transformersValue, valuesOf } from './values.js';

/** Their tensors show whether the value was the right one. */
const IS_SIZE = /size|dim|rank|heads|layers|experts$|bias/;

const isAbsentIn = ({ config }: MlxModel, path: string): boolean =>
  valueIn(config.value, path.split('.')) === undefined;

function absentFields(paths: readonly string[], model: MlxModel): InRelease[] {
  const { config } = model;
  // The check of the rope says what a scaling must be.
  const isScaled = model.text && scales(fullRope(model.text));
  const absent = paths.filter((path) => isAbsentIn(model, path) && !(isScaled && path.endsWith('rope_scaling')));
  if (!absent.length) return [];
  const values = absent.map((path) => (model.isForeign ? undefined : transformersValue(model, path)));
  const settings = list(
    absent.map((path, i) => `${path} to ${values[i] === undefined ? "the source model's value" : quoted(values[i])}`),
    5,
  );
  const edits = absent.map((path, i) => setField(model, path.split('.'), values[i]));
  return [
    {
      subject: 'mlx fields',
      items: absent,
      message: `${list(absent, 5)} ${agree(absent.length, 'is', 'are')} absent`,
      does: `cannot build the model: it has no default for ${agree(absent.length, 'it', 'them')}`,
      help: `set ${settings}`,
      at: { file: config.path },
      fix: values.includes(undefined) ? undefined : safeFix(`set ${settings}`, ...edits),
    },
  ];
}

/** A default of null switches a part off, such as `shared_experts`. That matters only to a model that stores it. */
const isPartStored = (path: string, tensors?: Tensors): boolean =>
  Boolean(tensors?.series.some(({ template }) => template.includes(`.${path.replace(/^(.*\.)?(n|num)_/, '')}.`)));

function* otherDefaults({ defaults = {} }: MlxType, model: MlxModel, tensors?: Tensors): Iterable<InRelease> {
  for (const [path, own] of Object.entries(defaults)) {
    const value = isAbsentIn(model, path) ? transformersValue(model, path) : undefined;
    if (value === undefined || value === own || (own === null && !isPartStored(path, tensors))) continue;
    const help = `set ${path} to ${quoted(value)}`;
    yield {
      subject: `mlx ${path}`,
      effect: IS_SIZE.test(path) ? 'fails' : 'loads-wrong',
      // Converting folds some multipliers into the weights, and they are not read again.
      unproven: model.isOwn && path.includes('multiplier'),
      message: `${path} is absent, where transformers takes ${quoted(value)}`,
      does: `takes ${quoted(own)}`,
      help,
      at: { file: model.config.path, key: path.split('.') },
      fix: safeFix(help, setField(model, path.split('.'), value)),
    };
  }
}

function* mistypedFields({ mistyped = [] }: MlxType, model: MlxModel): Iterable<InRelease> {
  for (const [path = '', kind] of mistyped.map(words)) {
    const key = path.split('.');
    const stated = valueIn(model.config.value, key);
    if (kind === 'null' ? stated !== null : !asCount(stated)) continue;
    const value = transformersValue(model, path);
    const title = `set ${path} to ${value === undefined ? 'its value in the published model' : quoted(value)}`;
    yield {
      subject: `mlx ${path}`,
      message: `${path} is ${quoted(stated)}, as transformers saves it`,
      does: 'cannot build the model',
      help: title,
      at: valueAt(model.config, ...key),
      fix: value === undefined || value === stated ? undefined : safeFix(title, setField(model, key, value)),
    };
  }
}

function* unfollowed({ fixed = {} }: MlxType, { config }: MlxModel, text: Fields): Iterable<InRelease> {
  for (const [name, { is, isNot, fails }] of Object.entries(fixed)) {
    const { key, value } = text.setting(name);
    const isSo = () => {
      if (name === 'sliding_window') return usedWindow(valuesOf(text)) !== undefined;
      if (name === 'head_dim') return typeof value === 'number' && value !== usualHeadDim(valuesOf(text));
      return isNot ? typeof value === 'string' && !isSameActivation(value, isNot) : value === is;
    };
    if (!isSo()) continue;
    const isFar = name === 'sliding_window' && Number(value) >= MIN_WIDE_WINDOW;
    yield {
      subject: `mlx ${name}`,
      effect: isFar ? 'some-uses' : fails ? 'fails' : 'loads-wrong',
      message: `${key.join('.')} is ${quoted(value)}, which this type does not follow in MLX`,
      does: isFar ? 'computes longer inputs wrong' : fails ? 'fails' : 'loads the model wrong',
      help: 'the weights depend on it, so do not edit it: run the model with another loader',
      at: valueAt(config, ...key),
    };
  }
}

export const fieldsInMlx = defineCheck({
  ...mlxCheck,
  what: 'the fields that mlx-lm needs and follows',
  needs: { model: mlxModel, keysOf: mlxKeys, isOfOtherPackage },
  optional: { tensors },
  run({ model, keysOf, isOfOtherPackage, tensors }) {
    const outcomes = inMlx(model, function* ({ learnt, unlearnt }) {
      yield* absentFields((learnt ?? unlearnt)?.needs ?? [], model);
      if (!learnt || !model.text || model.isForeign) return;
      yield* mistypedFields(learnt, model);
      const keys = keysOf(learnt);
      const hasShapes = [...(keys?.wanted.keys() ?? [])].some(({ members }) => members.weight?.layout);
      for (const problem of [...otherDefaults(learnt, model, tensors), ...unfollowed(learnt, model, model.text)]) {
        // MLX loaded what it wrote, and its users know of a wide window.
        if (problem.effect === 'fails' && (keys?.fitOwnReading || (model.isOwn && !hasShapes))) continue;
        if (problem.effect !== 'some-uses' || !model.isOwn) yield problem;
      }
    });
    return ifNamed(isOfOtherPackage, outcomes);
  },
});
