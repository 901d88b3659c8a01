import { typeDifferences } from '../../data/libraries.js';
import { defineCheck, loadsWrong } from '../../engine/check.js';
import { tensors } from '../../facts/basic.js';
import type { Fact } from '../../facts/context.js';
import { builtInConfig } from '../../facts/model-config.js';
import { architectureOf, textSection } from '../../formats/config.js';
import type { VersionRange } from '../../util/versions.js';
import { AFTER_TYPE, BEFORE_5, impactIn, intersection, joined, olderCheck } from './older.js';

/** transformers 5 ties by the top-level flag, and 4 by that of the language model's section. These are the releases that differ. */
const misreading: Fact<VersionRange[] | undefined> = async ({ ask }) => {
  const config = await ask(builtInConfig);
  const wanted = config?.value.tie_word_embeddings;
  if (!config || typeof wanted !== 'boolean' || !/Generation|CausalLM/.test(architectureOf(config) ?? ''))
    return undefined;
  const { key, value } = textSection(config);
  const ranges = typeDifferences(value.model_type)
    .filter(({ isUntied }) => (value.tie_word_embeddings ?? !isUntied) !== wanted)
    .flatMap((differences) => intersection(differences, BEFORE_5) ?? []);
  return key.length && ranges.length ? ranges : undefined;
};

export const olderTying = defineCheck({
  ...olderCheck,
  what: 'the tying of the head',
  needs: { config: builtInConfig, misreading, tensors },
  *run({ config, misreading, tensors }) {
    const isTied = config.value.tie_word_embeddings;
    if (isTied === tensors.series.some(({ template }) => /(^|\.)lm_head\.weight$/.test(template))) return;
    const place = textSection(config).key.join('.');
    const does = isTied ? 'leaves the head random' : 'puts the embedding in place of the stored head';
    yield {
      ...AFTER_TYPE,
      subject: 'tie_word_embeddings',
      impacts: joined(misreading.map((range) => impactIn(range, does, loadsWrong))),
      message: `tie_word_embeddings is ${isTied} at the top but not in ${place}, where older releases read it`,
      help: `set it to ${isTied} in ${place} too`,
      at: { file: config.path, key: ['tie_word_embeddings'] },
    };
  },
});
