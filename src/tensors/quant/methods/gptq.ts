// GPTQ, and auto-round, which mostly writes the same tensors.

import { asString, asStrings, type JsonObject } from '../../../formats/json/json.js';
import { anyOf, candidatesIn, literalSource, pythonPattern } from '../../../formats/patterns.js';
import { unique } from '../../../util/collections.js';
import { textFinder } from '../entries.js';
import { anyReading, anySpelling, byModule, candidatesBySpelling, listedIn } from '../exclusions.js';
import type { Recipe } from '../types.js';
import { COMPRESSED_SCHEMES } from './compressed-tensors.js';
import { entriesOf, lowerCase, type Method, UNKNOWN, widths } from './settings.js';

/** Where optimum looks for the layers, unless `block_name_to_quantize` names them. */
const USUAL_LAYERS = /^((transformer\.)?h|(model\.)?(decoder\.)?layers|(gpt_neox|model\.language_model)\.layers)\./;

export const gptq: Method = (settings) => {
  const format = settings.is_marlin_format
    ? 'marlin'
    : lowerCase(settings.checkpoint_format ?? settings.format, 'gptq');
  const schemes = { gptq: ['gptq'], gptq_v2: ['gptq'], marlin: ['marlin'], marlin_24: ['marlin-24'] }[format];
  if (!Array.isArray(schemes)) return UNKNOWN;
  const recipeWith = (override: JsonObject): Recipe => ({
    schemes,
    ...widths(settings),
    ...widths(override),
    conditions: { actOrder: (override.desc_act ?? settings.desc_act) === true || undefined },
  });
  const dynamic = entriesOf(settings.dynamic).map(([name, override]) => {
    const source = name.replace(/^[-+]:/, '');
    const skips = name.startsWith('-:');
    return { source, key: ['dynamic', name], skips, matches: pythonPattern(source), recipe: recipeWith(override) };
  });
  const isSkipped = anySpelling(dynamic.filter(({ skips }) => skips).map(({ matches }) => matches));
  const inBlock = asStrings([settings.modules_in_block_to_quantize].flat(2));
  const blockEntries = textFinder(inBlock);
  const isOmitted = (module: string): boolean =>
    inBlock.length > 0 && /\.\d+\./.test(module) && !blockEntries.partOf(module);
  const overrides = dynamic
    .filter(({ skips }) => !skips)
    .map(({ matches, recipe }) => ({ matches: anySpelling([matches]), sources: matches.sources, recipe }));
  const overridesFor = candidatesBySpelling(overrides, ({ sources }) => sources);
  const entriesFor = candidatesIn(dynamic, ({ matches }) => matches.sources);
  const firstMatch = (module: string) => entriesFor(module).find(({ matches }) => matches(module));
  const isListed = anyReading(asStrings(settings.modules_to_not_convert));
  const layers = asString(settings.block_name_to_quantize);
  const isInLayers = (module: string): boolean => (layers ? module.startsWith(layers) : USUAL_LAYERS.test(module));
  return {
    recipe: recipeWith({}),
    convertsLayers: true,
    selection: {
      field: 'modules_in_block_to_quantize',
      converts: (module, kind) => kind === 'Linear' && isInLayers(module) && !isOmitted(module),
    },
    // GPTQModel reads them with PCRE, which has more escapes.
    patterns: dynamic.filter(({ source }) => !/\\[a-z]/i.test(source)),
    overrideFor: overrides.length
      ? (module) => (firstMatch(module) ?? overridesFor(module).find(({ matches }) => matches(module)))?.recipe
      : undefined,
    exclusions: {
      field: 'dynamic',
      isObject: true,
      covers: anyOf([isOmitted, isListed, isSkipped]),
      demands(module) {
        if (isOmitted(module)) return 'modules_in_block_to_quantize';
        return firstMatch(module)?.skips ? 'dynamic' : undefined;
      },
      entryFor: (module) => `"-:${module}$": {}`,
    },
  };
};

export const autoRound: Method = (settings) => {
  const format = lowerCase(settings.packing_format ?? settings.backend, 'auto_round');
  const isInteger = lowerCase(settings.data_type, 'int').startsWith('int');
  const packedInts = /awq/.test(format) ? ['awq'] : /^auto_round$|gptq/.test(format) && isInteger ? ['gptq'] : [];
  const recipeWith = (override: JsonObject): Recipe => {
    const compressed = lowerCase(override.data_type ?? settings.data_type, '').startsWith('nv')
      ? ['ct-nvfp4']
      : COMPRESSED_SCHEMES;
    return {
      schemes: /llm_compressor/.test(format) ? compressed : packedInts,
      ...widths(settings),
      ...widths(override),
    };
  };
  const extras = entriesOf(settings.extra_config).map(([key, override]) => ({ key, recipe: recipeWith(override) }));
  const byName = byModule(extras.map((extra) => [extra.key, extra.recipe]));
  const patterns = extras.flatMap(({ key, recipe }) => {
    if (/[^\w.]/.test(key)) {
      const pattern = pythonPattern(`.*(?:${key.replace(/^\*/, '')})`);
      return { matches: anySpelling([pattern]), sources: pattern.sources, recipe };
    }
    // A name with no layer number stands for that module in every layer.
    const matches = (module: string): boolean => `${module}.`.includes(`.${key}.`);
    return /\.\d/.test(key) ? [] : { matches, sources: [literalSource(`.${key}`)], recipe };
  });
  const patternsFor = candidatesBySpelling(patterns, ({ sources }) => sources);
  const floats = listedIn(
    'extra_config',
    extras.filter(({ recipe }) => (recipe.bits ?? 0) >= 16).map(({ key }) => key),
  );
  const overrideFor = (module: string) =>
    byName(module) ?? patternsFor(module).find(({ matches }) => matches(module))?.recipe;
  const blocks = asStrings([settings.block_name_to_quantize].flat(2)).flatMap((names) => names.split(','));
  const isInBlocks = anyReading(blocks);
  return {
    recipe: recipeWith({}),
    overrideFor: extras.length ? overrideFor : undefined,
    otherSchemes: unique(extras.flatMap(({ recipe }) => recipe.schemes)),
    exclusions: {
      ...floats,
      isObject: true,
      entryFor: (module) => `"${module}": {"bits": 16}`,
      covers: anyOf([
        floats.covers,
        (module) => (overrideFor(module)?.bits ?? 0) >= 16,
        (module) => blocks.length > 0 && !isInBlocks(module),
      ]),
    },
  };
};
