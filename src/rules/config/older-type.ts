import { typeDifferences, typeFeature } from '../../data/libraries.js';
import { releasesWith } from '../../data/releases.js';
import { defineCheck, fails, valueAt } from '../../engine/check.js';
import { builtInConfig } from '../../facts/model-config.js';
import type { Section } from '../../formats/config.js';
import { asObject } from '../../formats/json/json.js';
import { groupBy } from '../../util/collections.js';
import { intersection, type VersionRange } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { BEFORE_5, impactIn, joined, olderCheck, releasesBefore } from '../older.js';

/** A lone tower, such as a pipeline's text encoder, is loaded by its class, which came with the whole model. */
function typeLookedUp({ key }: Section, type: string): string {
  const whole = type.replace(/_(text|vision)_model$/, '');
  return !key.length && releasesWith('transformers', typeFeature(whole)) ? whole : type;
}

/** The sections whose `model_type` some of these releases look up and do not have. */
function* missingTypes(section: Section, releases: VersionRange = {}): Iterable<Section & { range: VersionRange }> {
  const type = section.value.model_type;
  if (typeof type !== 'string') return;
  // A type that no probed release has may be newer than the data, but transformers 4 gets no more types.
  const feature = typeFeature(typeLookedUp(section, type));
  const lacking = releasesWith('transformers', feature) ? releasesBefore(feature) : BEFORE_5;
  const range = lacking && intersection(lacking, releases);
  if (range) yield { ...section, range };
  for (const nested of typeDifferences(type, 'anyTypeIn')) {
    const within = intersection(nested, releases);
    for (const name of within ? nested.value : [])
      yield* missingTypes({ key: [...section.key, name], value: asObject(section.value[name]) ?? {} }, within);
  }
}

export const olderType = defineCheck({
  ...olderCheck,
  what: 'the model type',
  needs: { config: builtInConfig },
  *run({ config }) {
    const found = [...missingTypes({ key: [], value: config.value })];
    for (const [subject, places] of groupBy(found, ({ key }) => [...key, 'model_type'].join('.'))) {
      const [{ key, value }] = places;
      const impacts = joined(places.map(({ range }) => impactIn(range, 'cannot load the model')));
      yield {
        subject,
        impacts,
        message: `older releases have no model type ${quoted(value.model_type)}`,
        help: 'require a release of transformers that has it, or publish the code with an auto_map',
        at: valueAt(config, ...key, 'model_type'),
        explains: [{ about: 'target' }],
      };
    }
  },
});

export const droppedType = defineCheck({
  ...olderCheck,
  what: 'the model type',
  impacts: [fails('transformers')],
  needs: { config: builtInConfig },
  *run({ config }) {
    const type = config.value.model_type;
    const since = releasesWith('transformers', typeFeature(type))?.before;
    if (!since || asObject(config.value.auto_map)?.AutoConfig) return;
    yield {
      subject: 'model_type removed',
      impacts: [impactIn({ since }, 'cannot load the model')],
      message: `the model type ${quoted(type)} was removed`,
      help: `require transformers<${since} and name such a release as the target, or publish the code with an auto_map`,
      at: valueAt(config, 'model_type'),
    };
  },
});
