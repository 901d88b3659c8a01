import { type TimmOutline, timmArchitectures, timmOutline } from '../../data/timm.js';
import { defineFolderCheck, fails, safeFix, unsafeFix, valueAt } from '../../engine/check.js';
import { config, tensors } from '../../facts/basic.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { isTimmConfig } from '../../facts/other-libraries.js';
import { asCount, asObject, asString, type JsonObject } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { mistypedFrom } from '../../util/nearest.js';
import { quoted } from '../../util/words.js';
import { setTo } from '../edits.js';
import { invalidConfig } from './rules.js';

const timmConfig: Fact<Config | undefined> = async ({ ask }) => {
  const found = await ask(config);
  return found && isTimmConfig(found.value) ? found : undefined;
};

/** Arguments that rename no module. Any other, such as `stem_type`, may. */
const PLAIN_ARGUMENT = /^(num_classes|in_chans|global_pool|img_size|drop\w*)$/;
const RESTORE = 'restore the config.json that was saved with the weights';

/** Pooling by concatenation or by attention widens the classifier, or adds layers. */
const isRepooled = ({ model_args: args }: JsonObject): boolean =>
  !['avg', 'max', 'token', undefined].includes(asString(asObject(args)?.global_pool));

/** How the weights differ from an architecture. `saved` describes the model that they came from. */
function misfitOf({ first, classifier, width, matrices }: TimmOutline, { byName }: Tensors, saved: JsonObject) {
  const weightOf = (module: unknown) => byName.get(`${asString([module].flat()[0])}.weight`);
  // timm converts the names of some original releases, so a name that is merely absent proves nothing.
  for (const [own, other] of [
    [first, weightOf(saved.first_conv)],
    [classifier, weightOf(saved.classifier)],
  ] as const)
    if (own && other && !weightOf(own))
      return { text: `${own}.weight, but the weights have ${quoted(other.name)} in its place` };
  const [, stored] = weightOf(classifier)?.layout?.shape ?? [];
  if (!width || !stored) return undefined;
  if (stored !== width) return { text: `a classifier of width ${width}, but that of the weights is ${stored}` };
  const found = [...byName.values()].filter(
    ({ name, layout }) => name.endsWith('.weight') && layout && layout.shape.length > 1,
  );
  return found.length === matrices
    ? undefined
    : { text: `${matrices} matrices and convolutions, but the weights have ${found.length}`, unproven: true };
}

export const timmArchitecture = defineFolderCheck({
  rule: invalidConfig,
  what: 'the architecture of the timm model',
  impacts: [fails('any')],
  needs: { config: timmConfig },
  optional: { tensors },
  *run({ config, tensors }) {
    const { value } = config;
    // A tag may follow the name.
    const [architecture = ''] = asString(value.architecture)?.split('.') ?? [];
    const at = valueAt(config, 'architecture');
    const outline = timmOutline(architecture);
    if (!outline) {
      const meant = mistypedFrom(architecture, timmArchitectures());
      return yield {
        subject: 'architecture',
        unproven: !meant,
        message: `architecture is ${quoted(architecture)}, which is not among those of timm that shard-lint knows, so create_model fails unless a newer timm or other code registers it`,
        help: meant ? `write "${meant}"` : 'check the name against timm.list_models()',
        fix: meant
          ? setTo(safeFix, config, ['architecture'], String(value.architecture).replace(architecture, meant))
          : undefined,
        at,
      };
    }
    if (!tensors) return yield { unread: 'the names of its tensors were not read' };
    const args = asObject(value.model_args) ?? {};
    const saved = asObject(value.pretrained_cfg) ?? value;
    const isPlain = Object.keys(args).every((name) => PLAIN_ARGUMENT.test(name)) && !isRepooled(value);
    const misfit = isPlain ? misfitOf(outline, tensors, saved) : undefined;
    if (misfit)
      return yield {
        subject: 'architecture',
        unproven: misfit.unproven,
        message: `architecture is ${quoted(architecture)}, which has ${misfit.text}, so timm ${misfit.unproven ? 'may fail' : 'fails'} to load them`,
        help: `${RESTORE}, or name the architecture that was trained`,
        at,
      };
    const classes = asCount(value.num_classes ?? saved.num_classes);
    const [rows] = tensors.byName.get(`${outline.classifier}.weight`)?.layout?.shape ?? [];
    // timm makes a new classifier where the two differ.
    const isResized = 'num_classes' in args && args.num_classes !== classes;
    if (classes && rows && !isResized && rows !== classes + (asCount(saved.label_offset) ?? 0))
      yield {
        subject: 'num_classes',
        message: `num_classes is ${classes}, but ${outline.classifier}.weight has ${rows} rows, so timm fails with "size mismatch"`,
        help: `${RESTORE}, or set num_classes to ${rows}`,
        fix: saved.label_offset || 'num_classes' in args ? undefined : setTo(unsafeFix, config, ['num_classes'], rows),
        at: valueAt(config, 'num_classes'),
      };
    yield { what: 'the other tensors of the timm model', unread: 'the catalogue does not cover timm' };
  },
});
