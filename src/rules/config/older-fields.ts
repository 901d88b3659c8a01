import { memberOf } from '../../data/entry.js';
import { type TypeDifferences, typeDifferences } from '../../data/libraries.js';
import { defineCheck, type Impact, loadsWrong } from '../../engine/check.js';
import { builtInConfig } from '../../facts/model-config.js';
import { type Section, sectionsOf, textSection } from '../../formats/config.js';
import { asObject, asStrings, type JsonObject, type JsonPath } from '../../formats/json/json.js';
import { groupBy, unique } from '../../util/collections.js';
import { pythonJson, quoted, shorten } from '../../util/words.js';
import { AFTER_TYPE, BEFORE_5, impactIn, joined, olderCheck } from './older.js';
import { misreadRope } from './older-rope.js';

/** A field of a section that some releases refuse or misread. */
interface Mismatch {
  readonly field: JsonPath;
  readonly message: string;
  readonly impact: Impact;
  readonly help: string;
}

const LAYER_TYPES = ['full_attention', 'sliding_attention', 'chunked_attention', 'linear_attention'];
/** The types whose layers 5 renamed: the field, and the older name of each value. */
const OLDER_LAYERS: Readonly<Record<string, readonly [string, Readonly<Record<string, string>>]>> = {
  granitemoehybrid: ['layer_types', { linear_attention: 'mamba', full_attention: 'attention' }],
  zamba: ['layers_block_type', { linear_attention: 'mamba' }],
  zamba2: ['layers_block_type', { linear_attention: 'mamba' }],
};
/** In transformers 4 these default to a named backbone, which excludes a `backbone_config`. */
const NAMED_BACKBONE = /^((conditional_|deformable_|dab-)?detr|table-transformer|omdet-turbo)$/;
const UNNAMED_BACKBONE = { backbone: null, use_timm_backbone: false, use_pretrained_backbone: false };

const asFields = (fields: JsonObject): string =>
  shorten(
    Object.entries(fields)
      .map(([name, value]) => `"${name}": ${pythonJson(value)}`)
      .join(', '),
    600,
  );

/** Fields that these releases read under other names. */
function* renamedFields(section: Section, differences: TypeDifferences): Iterable<Mismatch> {
  const { value } = section;
  const { defaults = {}, renamed = {} } = differences;
  const rope = misreadRope(section, defaults);
  if (rope) {
    yield {
      field: ['rope_parameters'],
      message: 'older releases do not read rope_parameters',
      impact: impactIn(
        differences,
        `takes ${rope.name} as ${quoted(rope.read)} and encodes positions wrongly`,
        loadsWrong,
      ),
      help: `add ${asFields(rope.fields)} beside it`,
    };
  }
  for (const [newer, older] of Object.entries(renamed)) {
    if (!(newer in value) || older in value || value[newer] === defaults[older]) continue;
    yield {
      field: [newer],
      message: `older releases do not read ${newer}`,
      impact: impactIn(differences, `takes ${older} as ${defaults[older]}`, loadsWrong),
      help: `add ${asFields({ [older]: value[newer] })} beside it`,
    };
  }
}

/** Values in forms that came with transformers 5. No probe finds these. */
function* newerValues({ value }: Section): Iterable<Mismatch> {
  const type = String(value.model_type);
  const impact = impactIn(BEFORE_5, 'refuses the config');
  const [field = 'layer_types', older] = memberOf(OLDER_LAYERS, type) ?? [];
  const layers = asStrings(value[field]);
  const layer = layers.find((name) =>
    older ? Object.hasOwn(older, name) : layers.includes('sliding_attention') && !LAYER_TYPES.includes(name),
  );
  if (layer) {
    const names = Object.entries(older ?? {}).map(([newer, name]) => `"${name}" for "${newer}"`);
    yield {
      field: [field],
      message: `older releases have no layer type ${quoted(layer)} for this model`,
      impact: impactIn(BEFORE_5, 'fails on it'),
      help: older ? `write ${names.join(' and ')}` : 'require transformers 5',
    };
  }
  if (value.scale_decoder_outputs === false && value.tie_word_embeddings !== false) {
    yield {
      field: ['scale_decoder_outputs'],
      message: 'older releases do not read scale_decoder_outputs',
      impact: impactIn(BEFORE_5, 'scales the output and ties the head', loadsWrong),
      help: 'set tie_word_embeddings to false, with lm_head.weight stored',
    };
  }
  if (NAMED_BACKBONE.test(type) && value.backbone_config && !('use_timm_backbone' in value)) {
    const help = `add ${asFields(UNNAMED_BACKBONE)}, or export with transformers 4`;
    yield {
      field: ['backbone_config'],
      message: 'backbone_config conflicts with the default backbone of older releases',
      impact,
      help,
    };
  }
  if (type === 'dbrx' && asObject(value.ffn_config)?.hidden_size !== undefined) {
    const message = 'older releases do not take ffn_config.hidden_size';
    yield { field: ['ffn_config', 'hidden_size'], message, impact, help: 'remove it' };
  }
  for (const [name, field] of Object.entries(value)) {
    const float = [field]
      .flat()
      .map((item) => asObject(item)?.__float__)
      .find((item) => typeof item === 'string');
    if (!float) continue;
    yield {
      field: [name],
      message: `the number in ${name} is written as an object`,
      impact: impactIn(BEFORE_5, 'fails in use'),
      help: `write a bare ${shorten(float, 20)} in place of the object`,
    };
  }
}

export const olderFields = defineCheck({
  ...olderCheck,
  what: 'the fields of the config',
  needs: { config: builtInConfig },
  *run({ config }) {
    const text = textSection(config).value;
    for (const section of sectionsOf(config.value).filter(({ value }) => value === text || 'model_type' in value)) {
      const known = typeDifferences(section.value.model_type);
      // A language model's section may have a type of its own that is in no table.
      const all = known.length || section.value !== text ? known : [{ ...BEFORE_5, defaults: { rope_theta: null } }];
      const found = [
        ...all.flatMap((differences) => [...renamedFields(section, differences)]),
        ...newerValues(section),
      ];
      for (const [subject, alike] of groupBy(found, ({ field }) => [...section.key, ...field].join('.'))) {
        const [{ field, message }] = alike;
        yield {
          ...AFTER_TYPE,
          subject,
          impacts: joined(alike.map(({ impact }) => impact)),
          message,
          help: unique(alike.map(({ help }) => help)).join('; '),
          at: { file: config.path, key: [...section.key, ...field] },
        };
      }
    }
  },
});
