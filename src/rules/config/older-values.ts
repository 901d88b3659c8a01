// Values that some releases do not take in a field that they know.
import { type NameKind, releasesWithoutName, typeDifferences } from '../../data/libraries.js';
import { loadsWrong, safeFix, setKey, unsetKey } from '../../engine/check.js';
import { asObject, asString, asStrings } from '../../formats/json/json.js';
import { intersection, type VersionRange } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { advised, asFields } from '../edits.js';
import { BEFORE_5, havingType, impactIn } from '../older.js';
import { type Mismatch, type Place, requireAfter } from './older-mismatch.js';

const ACTIVATION_FIELDS = ['hidden_act', 'hidden_activation', 'activation_function'];
/** From this release an unknown quantization method is skipped, and no longer refused. */
const SKIPS_METHODS = '4.49';
/** Older releases default to a named backbone, which excludes a `backbone_config`. */
const UNNAMED_BACKBONE = { backbone: null, use_timm_backbone: false, use_pretrained_backbone: false };

export function* renamedLayers({ value, key, config }: Place): Iterable<Mismatch> {
  const field = 'layer_types' in value ? 'layer_types' : 'layers_block_type';
  const layers = asStrings(value[field]);
  for (const range of typeDifferences(value.model_type, 'layers')) {
    const renamed = Object.entries(range.value).filter(([name]) => layers.includes(name));
    if (!renamed[0]) continue;
    const title = `write ${renamed.map(([newer, older]) => `"${older}" for "${newer}"`).join(' and ')}`;
    const edits = renamed.flatMap(([newer, older]) =>
      layers.flatMap((name, i) => (name === newer ? setKey(config, [...key, field, i], older) : [])),
    );
    yield {
      field: [field],
      message: `older releases have no layer type ${quoted(renamed[0][0])} for this model`,
      impacts: [impactIn(range, 'fails on it')],
      ...advised(safeFix(title, ...edits)),
    };
  }
}

export function* newerNames({ value, key, config }: Place): Iterable<Mismatch> {
  const lacking = (kind: NameKind, name: unknown): VersionRange[] =>
    havingType(config.value.model_type, releasesWithoutName(kind, asString(name) ?? ''));
  for (const field of ACTIVATION_FIELDS.filter((name) => name in value)) {
    const ranges = lacking('activation', value[field]);
    yield {
      field: [field],
      message: `older releases have no activation ${quoted(value[field])}`,
      impacts: ranges.map((range) => impactIn(range, 'cannot build the model')),
      help: requireAfter(ranges),
    };
  }
  const method = asObject(value.quantization_config)?.quant_method;
  if (key.length || !method) return;
  const ranges = lacking('quantization', method);
  const within = (part: VersionRange) => ranges.flatMap((range) => intersection(range, part) ?? []);
  yield {
    field: ['quantization_config', 'quant_method'],
    message: `older releases have no quantization method ${quoted(method)}`,
    impacts: [
      ...within({ before: SKIPS_METHODS }).map((range) => impactIn(range, 'refuses the config')),
      ...within({ since: SKIPS_METHODS }).map((range) => impactIn(range, 'takes the weights as plain', loadsWrong)),
    ],
    help: requireAfter(ranges),
  };
}

export function* refusedValues({ value, key, config }: Place): Iterable<Mismatch> {
  const refusing = (cause: string, type = value.model_type) =>
    typeDifferences(type, 'refuses')
      .filter((range) => range.value === cause)
      .map((range) => impactIn(range, 'refuses the config'));
  if (asObject(value.rope_parameters)?.rope_type === 'axial') {
    // Some towers are built only as a part of their model.
    const own = refusing('axial');
    yield {
      field: ['rope_parameters', 'rope_type'],
      message: 'older releases have no rope type "axial"',
      impacts: own.length ? own : refusing('axial', config.value.model_type),
      ...advised(
        safeFix(
          'write "default", which newer releases take as "axial"',
          setKey(config, [...key, 'rope_parameters', 'rope_type'], 'default'),
        ),
      ),
    };
  }
  if (value.backbone_config && !('use_timm_backbone' in value)) {
    yield {
      field: ['backbone_config'],
      message: 'backbone_config conflicts with the default backbone of older releases',
      impacts: refusing('backbone'),
      help: `add ${asFields(UNNAMED_BACKBONE)}, or export with the older release`,
    };
  }
  if (value.tie_word_embeddings === true) {
    const impacts = refusing('tied');
    yield {
      field: ['tie_word_embeddings'],
      message: `older releases do not take tie_word_embeddings for ${value.model_type}`,
      impacts,
      help: `${requireAfter(impacts)}, or export with the older release`,
    };
  }
}

/** No probe finds these. */
export function* newerForms({ value, key, config }: Place): Iterable<Mismatch> {
  const type = asString(value.model_type) ?? '';
  const in4 = (does: string) => havingType(config.value.model_type, [BEFORE_5]).map((part) => impactIn(part, does));
  if (type === 'dbrx' && asObject(value.ffn_config)?.hidden_size !== undefined) {
    const message = 'older releases do not take ffn_config.hidden_size';
    const field = ['ffn_config', 'hidden_size'];
    const fix = safeFix('remove ffn_config.hidden_size', unsetKey(config, [...key, ...field]));
    yield { field, message, impacts: in4('refuses the config'), ...advised(fix) };
  }
  for (const [name, field] of Object.entries(value)) {
    const floats = [field].flat().flatMap((item, i) => {
      const text = asString(asObject(item)?.__float__) ?? '';
      return /^(-?Infinity|NaN)$/.test(text) ? { text, at: Array.isArray(field) ? [name, i] : [name] } : [];
    });
    if (!floats[0]) continue;
    const edits = floats.map(({ text, at }) => setKey(config, [...key, ...at], Number(text)));
    yield {
      field: [name],
      message: `the number in ${name} is written as an object`,
      impacts: in4('fails in use'),
      ...advised(safeFix(`write a bare ${floats[0].text} in place of the object`, ...edits)),
    };
  }
}
