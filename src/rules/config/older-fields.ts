import { type TypeDifferences, typeDifferences } from '../../data/libraries.js';
import type { Problem } from '../../engine/problem.js';
import type { Config } from '../../facts/checkpoint.js';
import { type Section, sectionsOf, textSection } from '../../formats/config.js';
import { asObject, asStrings, type JsonObject, type JsonPath } from '../../formats/json/json.js';
import { pythonJson, quoted, shorten } from '../../util/words.js';
import { misreadRope } from './older-rope.js';

/** A field of a section, what 4.57 does with it, and the mend. */
type Mismatch = readonly [field: JsonPath, effect: string, help: string];

const LAYER_TYPES = ['full_attention', 'sliding_attention', 'chunked_attention', 'linear_attention'];
/** The types whose layers 5 renamed: the field, and the older name of each value. */
const OLDER_LAYERS: Readonly<Record<string, readonly [string, Readonly<Record<string, string>>]>> = {
  granitemoehybrid: ['layer_types', { linear_attention: 'mamba', full_attention: 'attention' }],
  zamba: ['layers_block_type', { linear_attention: 'mamba' }],
  zamba2: ['layers_block_type', { linear_attention: 'mamba' }],
};
/** In 4.57 these default to a named backbone, which excludes a `backbone_config`. */
const NAMED_BACKBONE = /^((conditional_|deformable_|dab-)?detr|table-transformer|omdet-turbo)$/;
const UNNAMED_BACKBONE = { backbone: null, use_timm_backbone: false, use_pretrained_backbone: false };

const asFields = (fields: JsonObject): string =>
  shorten(
    Object.entries(fields)
      .map(([name, value]) => `"${name}": ${pythonJson(value)}`)
      .join(', '),
    600,
  );

function* mismatchesIn(section: Section, { defaults = {}, renamed = {} }: TypeDifferences): Iterable<Mismatch> {
  const { value } = section;
  const type = String(value.model_type);
  const rope = misreadRope(section, defaults);
  if (rope) {
    const effect = `does not read rope_parameters and takes ${rope.name} as ${quoted(rope.read)}, so positions are encoded wrongly`;
    yield [['rope_parameters'], effect, `add ${asFields(rope.fields)} beside it`];
  }
  for (const [newer, older] of Object.entries(renamed)) {
    if (!(newer in value) || older in value || value[newer] === defaults[older]) continue;
    yield [
      [newer],
      `does not read ${newer} and takes ${older} as ${defaults[older]}`,
      `add ${asFields({ [older]: value[newer] })} beside it`,
    ];
  }
  const [field = 'layer_types', older] = (Object.hasOwn(OLDER_LAYERS, type) && OLDER_LAYERS[type]) || [];
  const layers = asStrings(value[field]);
  const isForeign = (name: string): boolean =>
    older ? Object.hasOwn(older, name) : layers.includes('sliding_attention') && !LAYER_TYPES.includes(name);
  const layer = layers.find(isForeign);
  if (layer) {
    const names = Object.entries(older ?? {}).map(([newer, name]) => `"${name}" for "${newer}"`);
    yield [
      [field],
      `has no layer type ${quoted(layer)} for this model, and fails`,
      older ? `write ${names.join(' and ')}` : 'require transformers 5',
    ];
  }
  if (value.scale_decoder_outputs === false && value.tie_word_embeddings !== false) {
    const effect = 'does not read scale_decoder_outputs, so it scales the output and ties the head';
    yield [['scale_decoder_outputs'], effect, 'set tie_word_embeddings to false, with lm_head.weight stored'];
  }
  if (NAMED_BACKBONE.test(type) && value.backbone_config && !('use_timm_backbone' in value)) {
    const effect = 'refuses a backbone_config beside its default backbone';
    yield [['backbone_config'], effect, `add ${asFields(UNNAMED_BACKBONE)}, or export with transformers 4`];
  }
  if (type === 'dbrx' && asObject(value.ffn_config)?.hidden_size !== undefined) {
    yield [['ffn_config', 'hidden_size'], 'refuses ffn_config.hidden_size', 'remove it'];
  }
  for (const [name, field] of Object.entries(value)) {
    const float = [field]
      .flat()
      .map((item) => asObject(item)?.__float__)
      .find((item) => typeof item === 'string');
    if (float)
      yield [
        [name],
        `reads the number in ${name} as an object, and fails in use`,
        `write a bare ${shorten(float, 20)} in place of the object`,
      ];
  }
}

/** 5 ties by the top-level flag, and 4.57 by that of the language model's section. */
function* tieMismatches(config: Config, hasHead: boolean | undefined): Iterable<Mismatch> {
  const text = textSection(config);
  const wanted = config.value.tie_word_embeddings;
  const type = typeDifferences(text.value.model_type)[0];
  if (!text.key.length || typeof wanted !== 'boolean' || !type) return;
  const read = text.value.tie_word_embeddings ?? !type.isUntied;
  if (read === wanted || hasHead !== !wanted) return;
  const place = text.key.join('.');
  const effect = wanted ? 'leaves the head random' : 'puts the embedding in place of the stored head';
  yield [
    ['tie_word_embeddings'],
    `takes tie_word_embeddings from ${place}, where it is ${read}, and ${effect}`,
    `set it to ${wanted} in ${place} too`,
  ];
}

/** The section whose `model_type` 4.57 looks up and does not have. */
export function unknownSection(section: Section): Section | undefined {
  const type = typeDifferences(section.value.model_type)[0];
  if (!type) return typeof section.value.model_type === 'string' ? section : undefined;
  return (type.anyTypeIn ?? [])
    .map((name) => unknownSection({ key: [...section.key, name], value: asObject(section.value[name]) ?? {} }))
    .find(Boolean);
}

/** `hasHead` is unknown where the tensors are, or the model has no head. */
export function* configProblems(config: Config, hasHead: boolean | undefined): Iterable<Problem> {
  const text = textSection(config).value;
  const mismatches = sectionsOf(config.value).flatMap((section) => {
    // A language model's section may have a type of its own that is in no table.
    const type =
      typeDifferences(section.value.model_type)[0] ??
      (section.value === text ? { defaults: { rope_theta: null } } : {});
    const isModel = section.value === text || 'model_type' in section.value;
    return isModel
      ? [...mismatchesIn(section, type)].map(([field, ...rest]): Mismatch => [[...section.key, ...field], ...rest])
      : [];
  });
  for (const [key, effect, help] of [...mismatches, ...tieMismatches(config, hasHead)]) {
    yield { subject: key.join('.'), message: `transformers 4.57 ${effect}`, help, at: { file: config.path, key } };
  }
}
