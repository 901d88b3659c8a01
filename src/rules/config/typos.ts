// A config takes any key, so a mistyped one is kept and never read.

import { isDeepStrictEqual } from 'node:util';
import { fieldNames } from '../../data/entry.js';
import type { Fields } from '../../data/fields.js';
import { commonConfig } from '../../data/libraries.js';
import { defineCheck, loadsWrong, safeFix, unsafeFix } from '../../engine/check.js';
import { type Comparison, comparisonOf } from '../../expect/compare.js';
import { catalogueOf } from '../../expect/model-class.js';
import { builtInConfig } from '../../facts/model-config.js';
import type { Section } from '../../formats/config.js';
import { sectionsOf } from '../../formats/config.js';
import { nearest } from '../../util/nearest.js';
import { nameList } from '../../util/ranges.js';
import { quoted, squeezed, words } from '../../util/words.js';
import { renaming } from '../edits.js';
import { acceptedBy, isMainOfTransformers, isNextVersion, keyText } from './accepted.js';
import { invalidConfig } from './rules.js';
import { configSections } from './sections.js';

/** No real config has more that are unknown, and each costs a search. */
const MAX_KEYS = 200;
const MAX_TYPOS = 3;
const MIN_LENGTH = 8;

const IN_ANY_CONFIG = ['torch_dtype', 'quantization_config', 'num_labels'];
const ROPE_FIELDS = ['rope_theta', 'rope_scaling', 'rope_parameters'];
const ROPE_SETTINGS = [
  'rope_type',
  'rope_theta',
  'original_max_position_embeddings',
  'partial_rotary_factor',
  'attention_factor',
  'beta_fast',
  'beta_slow',
];
/** Early releases wrote these into every config. */
const RETIRED = /^_|^eos_token_ids$/;

function namesRead(fields: Fields): string[] {
  return [
    ...(fields.entry ? fieldNames(fields.entry) : []),
    ...Object.values(commonConfig().kinds).flatMap((names) => words(names)),
    ...IN_ANY_CONFIG,
    ...(acceptedBy(fields).rope ? ROPE_FIELDS : []),
  ];
}

/** Each unknown key that is a near miss of a known one which is absent. */
function nearMisses({ value }: Section, known: readonly string[]): [name: string, meant: string][] {
  const absent = known.filter((name) => !Object.hasOwn(value, name) && squeezed(name).length >= MIN_LENGTH);
  return Object.keys(value)
    .filter((name) => !known.includes(name) && !RETIRED.test(name))
    .slice(0, MAX_KEYS)
    .flatMap((name) => {
      const meant = nearest(name, absent);
      return meant && !isNextVersion(name, meant) ? [[name, meant]] : [];
    });
}

/** The missing and mismatched tensors that would be right if a field had this value. */
function tensorsCuredBy(field: string, value: unknown, { gaps, missingKeys, mismatches }: Comparison): string[] {
  return [...gaps, ...missingKeys, ...mismatches].flatMap(({ cause, isCertain, tensors }) =>
    isCertain &&
    cause?.code === 'field' &&
    cause.setting.key.join('.') === field &&
    isDeepStrictEqual(cause.wanted, value)
      ? tensors
      : [],
  );
}

export const mistypedKeys = defineCheck({
  rule: invalidConfig,
  what: 'the keys of the config',
  impacts: [loadsWrong('transformers')],
  appliesTo: isMainOfTransformers,
  needs: { config: builtInConfig, sections: configSections, catalogue: catalogueOf },
  optional: { comparison: comparisonOf },
  *run({ config, sections, catalogue, comparison }) {
    const found = sectionsOf(config.value).flatMap((section) => {
      const fields = sections.find(({ key }) => String(key) === String(section.key));
      const isRope = !fields && section.key.some((step) => ROPE_FIELDS.includes(String(step)));
      const known = fields ? namesRead(fields) : isRope ? ROPE_SETTINGS : [];
      return nearMisses(section, known).map(([name, meant]) => ({
        ...section,
        name,
        meant,
        usual: fields?.setting(meant).value,
      }));
    });
    for (const { key, value, name, meant, usual } of found.slice(0, MAX_TYPOS)) {
      // A field of another family is left from a conversion, and is no typo.
      if (
        value[name] === null ||
        isDeepStrictEqual(value[name], usual) ||
        catalogue.search([JSON.stringify(name)]).length
      )
        continue;
      const tensors = comparison ? tensorsCuredBy([...key, meant].join('.'), value[name], comparison) : [];
      const isProven = tensors.length > 0;
      const effect = isProven ? `, and the default does not fit ${nameList(tensors, 2)}` : '';
      yield {
        subject: `${keyText([...key, meant])} mistyped`,
        unproven: !isProven,
        message: `the config has ${quoted(name)} and no ${meant}, so that setting is ignored${effect}`,
        help: `rename it to ${meant}`,
        fix: renaming(isProven ? safeFix : unsafeFix, config, [...key, name], meant),
        at: { file: config.path, key: [...key, name] },
        tensors,
        explains: isProven ? [{ about: 'missing', tensors }, { about: 'shape', tensors }, { about: 'size' }] : [],
      };
    }
  },
});
