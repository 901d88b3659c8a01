// transformers 5 saves `rope_parameters`, and most modules read only `rope_theta` and `rope_scaling`.
import { memberOf } from '../../data/entry.js';
import type { Fields } from '../../data/fields.js';
import type { MlxRope } from '../../data/mlx-lm.js';
import { defineCheck, safeFix } from '../../engine/check.js';
import { type MlxModel, mlxModel } from '../../expect/mlx/model.js';
import { asObject } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import type { InRelease } from '../each-release.js';
import { ifNamed, inMlx, isOfOtherPackage, mlxCheck } from './facts.js';
import { fullRope, kindOf, ropeBase, scales, setField } from './values.js';

function* baseProblem(rope: MlxRope, text: Fields, model: MlxModel): Iterable<InRelease> {
  const [base, old] = [ropeBase(text), text.setting('rope_theta')];
  const isNew = rope.base[0] === 'rope_parameters';
  const stated = rope.base.map((key) => (key === 'rope_theta' ? old.stated : fullRope(text)?.rope_theta));
  const taken = stated.find((value) => typeof value === 'number') ?? rope.default;
  if (typeof base !== 'number' || taken === base || (taken === undefined && !rope.needsBase && isNew)) return;
  const key = isNew ? [...text.key, 'rope_parameters'] : old.key;
  const value = isNew
    ? { rope_type: 'default', ...asObject(text.setting('rope_scaling').stated), ...fullRope(text), rope_theta: base }
    : base;
  const help = `set ${key.join('.')} to ${quoted(value)}`;
  const isStated = stated.some((one) => typeof one === 'number');
  yield {
    subject: 'mlx rope_theta',
    effect: taken === undefined && rope.needsBase ? 'fails' : 'loads-wrong',
    // Where the two spellings disagree, nothing says which is meant.
    unproven: isStated || (taken === undefined && !rope.needsBase),
    message: `the rope base is ${base} for transformers, but mlx-lm reads it from ${rope.base.join(' or ')}`,
    does: taken === undefined && rope.needsBase ? 'cannot build the model' : `takes ${taken ?? 'its default'}`,
    help,
    at: { file: model.config.path, key: fullRope(text) ? text.setting('rope_parameters').key : key },
    fix: isStated ? undefined : safeFix(help, setField(model, key, value)),
  };
}

function* scalingProblem(rope: MlxRope, text: Fields, model: MlxModel): Iterable<InRelease> {
  const [older, newer] = [text.setting('rope_scaling'), text.setting('rope_parameters')];
  const [old, parameters] = [asObject(older.stated), fullRope(text)];
  const settings = [old, parameters].find(scales);
  if (!settings && !rope.kinds?.default) return;
  const kind = kindOf(settings);
  const problem = {
    subject: 'mlx rope_scaling',
    at: { file: model.config.path, key: settings === old ? older.key : newer.key },
  };
  const outcome = memberOf(rope.kinds, kind);
  if (outcome) {
    return yield {
      ...problem,
      effect: outcome === 'fails' ? 'fails' : 'loads-wrong',
      message: `the rope scaling is ${quoted(kind)}, which this type does not follow in MLX`,
      does: outcome === 'fails' ? 'fails' : 'loads the model wrong',
      help: 'if the model was trained with this setting, run it with another loader',
    };
  }
  const read = rope.scaling.find((key) => scales(key === 'rope_scaling' ? old : parameters));
  if (read === 'rope_parameters' || (read && (!rope.namedBy || old?.[rope.namedBy]))) return;
  const { rope_theta, ...scaling } = settings ?? {};
  const [key = '', base] = [rope.scaling[0], ropeBase(text)];
  const value = { ...scaling, rope_type: kind, ...(rope.namedBy === 'type' && { type: kind }) };
  // In transformers 5, rope_scaling takes the place of rope_parameters, so the base must lie beside it.
  const edits =
    key === 'rope_scaling'
      ? [setField(model, older.key, value), setField(model, [...text.key, 'rope_theta'], base)]
      : [setField(model, newer.key, { ...parameters, ...value, rope_theta: base })];
  const help = read
    ? `add "${rope.namedBy}": ${quoted(kind)} to rope_scaling`
    : `copy the scaling to ${key}, with rope_theta`;
  yield {
    ...problem,
    // A dynamic scaling starts only past the trained length.
    effect: kind === 'dynamic' ? 'some-uses' : 'loads-wrong',
    message: `the ${quoted(kind)} rope scaling is not in ${key}${read ? `.${rope.namedBy}` : ''}`,
    does: read ? 'fails or leaves it out' : 'leaves it out',
    help,
    fix: typeof base === 'number' ? safeFix(help, ...edits) : undefined,
  };
}

export const ropeInMlx = defineCheck({
  ...mlxCheck,
  what: 'the rope settings that mlx-lm reads',
  needs: { model: mlxModel, isOfOtherPackage },
  run: ({ model, isOfOtherPackage }) =>
    ifNamed(
      isOfOtherPackage,
      inMlx(model, function* ({ learnt }) {
        const { text, isForeign } = model;
        if (!learnt?.rope || !text || isForeign) return;
        // A base that the dataclass needs is among the absent fields.
        const isListed = learnt.needs?.some((path) => /rope_(theta|parameters)$/.test(path));
        if (!isListed) yield* baseProblem(learnt.rope, text, model);
        yield* scalingProblem(learnt.rope, text, model);
      }),
    ),
});
