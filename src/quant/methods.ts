import { unique } from '../base/collections.js';
import { asCount, asObject, asString, asStrings, type JsonObject } from '../formats/json/json.js';
import { blockSizeOf, COMPRESSED_SCHEMES, compressedTensors } from './compressed-tensors.js';
import { anySpelling, byModule, nameExclusions } from './exclusions.js';
import { type Matcher, pythonPattern, wildcard } from './patterns.js';
import type { Exclusions, Plan, Recipe } from './types.js';

type Method = (settings: JsonObject) => Plan;

const UNJUDGED: Recipe = { schemes: [] };
const UNKNOWN: Plan = { recipe: UNJUDGED };

const lowerCase = (value: unknown, fallback: string): string => (asString(value) ?? fallback).toLowerCase();

const entriesOf = (value: unknown): [string, JsonObject][] =>
  Object.entries(asObject(value) ?? {}).map(([key, own]) => [key, asObject(own) ?? {}]);

/** Only what the settings state, so that the result can be spread over a default. */
function widths(settings: JsonObject): Pick<Recipe, 'bits' | 'groupSize'> {
  const bits = asCount(settings.bits ?? settings.w_bit ?? settings.wbits);
  const size = settings.group_size ?? settings.q_group_size;
  const groupSize = size === -1 ? size : asCount(size);
  return { ...(bits && { bits }), ...(groupSize && { groupSize }) };
}

/** The first of the fields that is in use is the list; not every loader reads the others. */
function excluding(settings: JsonObject, ...fields: [string, ...string[]]): Exclusions {
  const field = fields.find((own) => Array.isArray(settings[own])) ?? fields[0];
  const aliases = fields.flatMap((own) => (own === field ? [] : asStrings(settings[own])));
  return nameExclusions(field, asStrings(settings[field]), aliases);
}

/** A method that has nothing but its schemes and, perhaps, a list of excluded modules. */
const simple =
  (schemes: string[], field?: string, rest?: Partial<Plan>): Method =>
  (settings) => ({
    recipe: { schemes },
    exclusions: field ? excluding(settings, field) : undefined,
    allowsPlain: settings.dequantize === true,
    ...rest,
  });

const bitsandbytes: Method = (settings) => {
  const is4bit = settings.load_in_4bit ?? settings._load_in_4bit;
  if (!is4bit && !(settings.load_in_8bit ?? settings._load_in_8bit)) return { ...UNKNOWN, allowsPlain: true };
  return {
    recipe: {
      schemes: [is4bit ? 'bnb-4bit' : 'bnb-8bit'],
      conditions: { doubleQuant: settings.bnb_4bit_use_double_quant === true },
    },
    exclusions: excluding(settings, 'llm_int8_skip_modules'),
    convertsAll: true,
    convertsExperts: false,
  };
};

const gptq: Method = (settings) => {
  const format = settings.is_marlin_format
    ? 'marlin'
    : lowerCase(settings.checkpoint_format ?? settings.format, 'gptq');
  const schemes = { gptq: ['gptq'], gptq_v2: ['gptq'], marlin: ['marlin'], marlin_24: ['marlin-24'] }[format];
  if (!Array.isArray(schemes)) return UNKNOWN;
  const recipeWith = (own: JsonObject): Recipe => ({
    schemes,
    ...widths(settings),
    ...widths(own),
    conditions: { actOrder: (own.desc_act ?? settings.desc_act) === true || undefined },
  });
  const dynamic = entriesOf(settings.dynamic).map(([key, own]) => ({
    skips: key.startsWith('-:'),
    matches: pythonPattern(key.replace(/^[-+]:/, '')),
    recipe: recipeWith(own),
  }));
  const isSkipped = anySpelling(dynamic.filter(({ skips }) => skips).map(({ matches }) => matches));
  const inBlock = asStrings([settings.modules_in_block_to_quantize].flat(2));
  const isOmitted = (module: string): boolean =>
    inBlock.length > 0 && /\.\d+\./.test(module) && !inBlock.some((entry) => module.includes(entry));
  const overrides = dynamic
    .filter(({ skips }) => !skips)
    .map(({ matches, recipe }) => ({ matches: anySpelling([matches]), recipe }));
  const firstMatch = (module: string) => dynamic.find(({ matches }) => matches(module));
  const listed = excluding(settings, 'modules_to_not_convert');
  return {
    recipe: recipeWith({}),
    convertsLayers: true,
    overrideFor: overrides.length
      ? (module) => (firstMatch(module) ?? overrides.find(({ matches }) => matches(module)))?.recipe
      : undefined,
    exclusions: {
      field: 'dynamic',
      covers: (module) => isSkipped(module) || isOmitted(module) || listed.covers(module),
      demands(module) {
        if (isOmitted(module)) return 'modules_in_block_to_quantize omits';
        return firstMatch(module)?.skips ? 'dynamic skips' : undefined;
      },
      entryFor: (module) => `"-:${module}$": {}`,
    },
  };
};

const awq: Method = (settings) => {
  const version = lowerCase(settings.version ?? settings.format, 'gemm');
  const scheme = version === 'gemm' ? 'awq' : version === 'marlin' ? 'awq-marlin' : 'awq-gemv';
  if (settings.backend === 'llm-awq' || version === 'llm-awq') return UNKNOWN;
  return {
    recipe: { schemes: [scheme], ...widths(settings) },
    exclusions: excluding(settings, 'modules_to_not_convert'),
    convertsAll: true,
  };
};

const autoRound: Method = (settings) => {
  const format = lowerCase(settings.packing_format ?? settings.backend, 'auto_round');
  const isInteger = lowerCase(settings.data_type, 'int').startsWith('int');
  const packedInts = /awq/.test(format) ? ['awq'] : /^auto_round$|gptq/.test(format) && isInteger ? ['gptq'] : [];
  const recipeWith = (own: JsonObject): Recipe => {
    const compressed = lowerCase(own.data_type ?? settings.data_type, '').startsWith('nv')
      ? ['ct-nvfp4']
      : COMPRESSED_SCHEMES;
    return { schemes: /llm_compressor/.test(format) ? compressed : packedInts, ...widths(settings), ...widths(own) };
  };
  const extras = entriesOf(settings.extra_config).map(([key, own]) => ({ key, recipe: recipeWith(own) }));
  const byName = byModule(extras.map((extra) => [extra.key, extra.recipe]));
  const patterns = extras.flatMap(({ key, recipe }): [Matcher, Recipe][] => {
    if (/[^\w.]/.test(key)) return [[anySpelling([pythonPattern(`.*(?:${key.replace(/^\*/, '')})`)]), recipe]];
    // A name with no layer number stands for that module in every layer.
    return /\.\d/.test(key) ? [] : [[(module) => `${module}.`.includes(`.${key}.`), recipe]];
  });
  const floats = nameExclusions(
    'extra_config',
    extras.filter((own) => (own.recipe.bits ?? 0) >= 16).map(({ key }) => key),
  );
  const overrideFor = (module: string) => byName(module) ?? patterns.find(([matches]) => matches(module))?.[1];
  const blocks = asStrings([settings.block_name_to_quantize].flat(2)).flatMap((names) => names.split(','));
  const inBlocks = nameExclusions('block_name_to_quantize', blocks);
  return {
    recipe: recipeWith({}),
    overrideFor: extras.length ? overrideFor : undefined,
    otherSchemes: unique(extras.flatMap(({ recipe }) => recipe.schemes)),
    exclusions: {
      ...floats,
      entryFor: (module) => `"${module}": {"bits": 16}`,
      covers: (module) =>
        floats.covers(module) ||
        (overrideFor(module)?.bits ?? 0) >= 16 ||
        (blocks.length > 0 && !inBlocks.covers(module)),
    },
  };
};

const fp8: Method = (settings) => ({
  recipe: {
    schemes: ['fp8', 'fp8-fused'],
    blockSize: blockSizeOf(settings.weight_block_size),
    conditions: { staticInput: settings.activation_scheme === 'static' },
  },
  exclusions: excluding(settings, 'modules_to_not_convert', 'ignored_layers', 'ignore'),
  convertsAll: true,
  convertsExperts: true,
  allowsPlain: settings.dequantize === true,
});

function modeloptRecipe({ quant_algo, group_size }: JsonObject): Recipe {
  const algorithm = lowerCase(quant_algo, '');
  if (algorithm.includes('nvfp4'))
    return { schemes: ['modelopt-nvfp4', 'modelopt-fused'], groupSize: asCount(group_size) };
  if (algorithm === 'w4a8_awq') return { schemes: ['modelopt-w4a8', 'modelopt-fused'] };
  if (algorithm === 'mixed_precision') return { schemes: ['scaled', 'fp8', 'modelopt-w4a8', 'modelopt-fused'] };
  return { schemes: /fp8|w8a|w4a16_awq/.test(algorithm) ? ['scaled', 'modelopt-fused'] : [] };
}

const schemesOf = (entries: readonly (readonly [unknown, Recipe])[]): string[] =>
  unique(entries.flatMap(([, { schemes }]) => schemes));

const modelopt: Method = (settings) => {
  const layers = entriesOf(settings.quantized_layers).map(([module, own]) => [module, modeloptRecipe(own)] as const);
  const overrideFor = byModule(layers);
  const listed = excluding(settings, 'exclude_modules', 'ignore');
  const isMixed = lowerCase(settings.quant_algo, '') === 'mixed_precision';
  return {
    recipe: modeloptRecipe(settings),
    overrideFor: layers.length ? overrideFor : undefined,
    otherSchemes: schemesOf(layers),
    exclusions: isMixed ? { ...listed, covers: (module) => !overrideFor(module) || listed.covers(module) } : listed,
    convertsAll: true,
    convertsExperts: true,
    allowsPlain: !settings.quant_algo,
  };
};

const mlx: Method = (settings) => {
  // An override with no mode is affine, whatever the global mode is.
  const recipeOf = (own: JsonObject): Recipe => ({
    schemes: [lowerCase(own.mode, 'affine') === 'affine' ? 'mlx' : 'mlx-float'],
    ...widths(own),
  });
  const overrides = Object.entries(settings)
    .filter(([, own]) => own === false || asObject(own))
    .map(([module, own]) => [module, own ? recipeOf(own as JsonObject) : UNJUDGED] as const);
  // The keys are MLX's own module paths, and it tries no other spelling.
  const exact = new Map(overrides);
  return {
    recipe: recipeOf(settings),
    overrideFor: exact.size ? (module) => exact.get(module) : undefined,
    otherSchemes: schemesOf(overrides),
    followsTensors: true,
  };
};

function quarkRecipe({ weight, input_tensors }: JsonObject): Recipe {
  if (weight === null) return UNJUDGED;
  const [weights, input] = [asObject(weight), asObject(input_tensors)];
  return {
    schemes: ['scaled'],
    conditions: {
      staticInput: input?.is_dynamic === false || undefined,
      asymmetric: (weights?.symmetric === false && /^u?int/.test(lowerCase(weights.dtype, ''))) || undefined,
    },
  };
}

const quark: Method = (settings) => {
  const layers = entriesOf(settings.layer_quant_config).map(
    ([key, own]) => [anySpelling([wildcard(key)]), quarkRecipe(own)] as const,
  );
  const global = quarkRecipe(asObject(settings.global_quant_config) ?? {});
  // Files do not record classes, so settings by class leave open what any module has.
  const isOpen = entriesOf(settings.layer_type_quant_config).length > 0 || (global === UNJUDGED && layers.length > 0);
  return {
    recipe: isOpen ? { schemes: ['scaled'] } : global,
    overrideFor: layers.length ? (module) => layers.find(([matches]) => matches(module))?.[1] : undefined,
    otherSchemes: ['modelopt-fused'],
    exclusions: isOpen ? undefined : excluding(settings, 'exclude'),
    allowsPlain: global === UNJUDGED,
  };
};

const aqlm: Method = (settings) => ({
  recipe: { schemes: ['aqlm'] },
  exclusions: { ...excluding(settings, 'linear_weights_not_to_quantize'), entryFor: (module) => `${module}.weight` },
});

const bitnet: Method = (settings) =>
  settings.quantization_mode === 'online'
    ? { ...UNKNOWN, allowsPlain: true }
    : simple(['scaled'], 'modules_to_not_convert')(settings);

/** By `quant_method`. */
const METHODS = new Map<string, Method>(
  Object.entries({
    bitsandbytes,
    gptq,
    awq,
    'auto-round': autoRound,
    'intel/auto-round': autoRound,
    'compressed-tensors': compressedTensors,
    fp8,
    mxfp8: fp8,
    modelopt,
    mlx,
    bitnet,
    fbgemm_fp8: simple(['scaled', 'fbgemm-fused'], 'modules_to_not_convert'),
    mxfp4: simple(['mxfp4', 'mxfp4-openai'], 'modules_to_not_convert'),
    exl2: simple(['exl2'], undefined, { followsTensors: true }),
    exl3: simple(['exl3'], undefined, { followsTensors: true }),
    hqq: simple(['hqq'], undefined, { followsTensors: true }),
    quanto: simple(['quanto-8bit', 'quanto-4bit'], undefined, { allowsPlain: true }),
    torchao: simple(['torchao'], undefined, { allowsPlain: true }),
    aqlm,
    eetq: simple(['eetq'], 'modules_to_not_convert'),
    quark,
    metal: simple(['metal'], 'modules_to_not_convert'),
    gemma: simple(['scaled', 'gemma-embedding']),
    ascend: simple(['ascend-static', 'ascend-dynamic', 'scaled']),
  } satisfies Record<string, Method>),
);

export const planFor = (method: string, settings: JsonObject): Plan => METHODS.get(method)?.(settings) ?? UNKNOWN;
