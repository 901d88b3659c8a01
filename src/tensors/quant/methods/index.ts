import { asObject, asStrings, type JsonObject } from '../../../formats/json/json.js';
import { squeezed } from '../../../util/words.js';
import { listedIn } from '../exclusions.js';
import type { Plan, Recipe } from '../types.js';
import { blockSizeOf, compressedTensors } from './compressed-tensors.js';
import { autoRound, gptq } from './gptq.js';
import { modelopt } from './modelopt.js';
import { quark } from './quark.js';
import {
  listAmong,
  lowerCase,
  type Method,
  patternsOf,
  schemesOf,
  selectionBy,
  skipList,
  UNCHECKED,
  UNKNOWN,
  widths,
} from './settings.js';

const SKIPS = 'modules_to_not_convert';
const PLAIN: Plan = { ...UNKNOWN, allowsPlain: true };

/** A method whose list of excluded modules, if it has one, is not compared with the tensors. */
const unlisted =
  (schemes: string[], rest?: Partial<Plan>): Method =>
  () => ({ recipe: { schemes }, ...rest });

/** The same, where transformers still compiles that list. */
const compiled =
  (schemes: string[], rest?: Partial<Plan>): Method =>
  (settings) => ({ recipe: { schemes }, patterns: patternsOf(settings, SKIPS), ...rest });

/** A method that has nothing but its schemes and a list of excluded modules. */
const listed =
  (schemes: string[], rest?: Partial<Plan>): Method =>
  (settings) => ({
    recipe: { schemes },
    ...skipList(settings, SKIPS),
    allowsPlain: settings.dequantize === true,
    ...rest,
  });

const bitsandbytes: Method = (settings) => {
  const is4bit = settings.load_in_4bit ?? settings._load_in_4bit;
  if (!is4bit && !(settings.load_in_8bit ?? settings._load_in_8bit)) return PLAIN;
  return {
    recipe: {
      schemes: [is4bit ? 'bnb-4bit' : 'bnb-8bit'],
      conditions: { doubleQuant: settings.bnb_4bit_use_double_quant === true },
    },
    ...skipList(settings, 'llm_int8_skip_modules'),
    selection: selectionBy(settings, 'llm_int8_skip_modules', !Array.isArray(settings.llm_int8_skip_modules)),
    convertsAll: true,
    convertsExperts: false,
  };
};

const awq: Method = (settings) => {
  const version = lowerCase(settings.version ?? settings.format, 'gemm');
  const scheme = version === 'gemm' ? 'awq' : version === 'marlin' ? 'awq-marlin' : 'awq-gemv';
  if (settings.backend === 'llm-awq' || version === 'llm-awq') return UNKNOWN;
  return {
    recipe: { schemes: [scheme], ...widths(settings) },
    ...skipList(settings, SKIPS),
    // It alone adds its list to the default one.
    convertsHead: false,
    selection: selectionBy(settings, SKIPS, true),
    convertsAll: true,
  };
};

/** Under FP8, routed experts may hold two 4-bit values a byte. */
export const expertBitsOf = (dtype: unknown): number | undefined => (dtype === 'fp4' ? 4 : undefined);

function fp8(settings: JsonObject): Plan {
  const { field, entries, aliases } = listAmong(settings, [SKIPS, 'ignored_layers', 'ignore']);
  const dequantizes = settings.dequantize === true;
  // transformers does not read "ignore", and no list at all when it dequantizes.
  const isRead = field !== 'ignore' && !dequantizes;
  return {
    recipe: {
      schemes: ['fp8', 'fp8-fused'],
      blockSize: blockSizeOf(settings.weight_block_size),
      conditions: { staticInput: settings.activation_scheme === 'static' },
    },
    exclusions: listedIn(field, entries, isRead ? 'patterns' : 'names', aliases),
    patterns: isRead ? patternsOf(settings, field) : [],
    convertsHead: isRead && Array.isArray(settings[field]),
    convertsAll: true,
    convertsExperts: true,
    expertBits: expertBitsOf(settings.expert_dtype),
    allowsPlain: dequantizes,
  };
}

const mlx: Method = (settings) => {
  // An override with no mode is affine, whatever the global mode is.
  const recipeOf = (override: JsonObject): Recipe => ({
    schemes: [lowerCase(override.mode, 'affine') === 'affine' ? 'mlx' : 'mlx-float'],
    ...widths(override),
  });
  const overrides = Object.entries(settings)
    .filter(([, override]) => override === false || asObject(override))
    .map(([module, override]) => [module, override ? recipeOf(override as JsonObject) : UNCHECKED] as const);
  // The keys are MLX's own module paths, and it tries no other spelling.
  const exact = new Map(overrides);
  return {
    recipe: recipeOf(settings),
    overrideFor: exact.size ? (module) => exact.get(module) : undefined,
    otherSchemes: schemesOf(overrides),
    followsTensors: true,
  };
};

const aqlm: Method = (settings) => {
  const field = 'linear_weights_not_to_quantize';
  return {
    recipe: { schemes: ['aqlm'] },
    exclusions: { ...listedIn(field, asStrings(settings[field])), entryFor: (module) => `${module}.weight` },
    patterns: patternsOf(settings, field),
  };
};

const bitnet: Method = (settings) => (settings.quantization_mode === 'online' ? PLAIN : listed(['scaled'])(settings));

const fourOverSix: Method = (settings) =>
  settings.keep_master_weights === true ? PLAIN : { recipe: { schemes: ['fouroversix'] } };

const fpQuant: Method = (settings) =>
  settings.store_master_weights === true
    ? PLAIN
    : { recipe: { schemes: [settings.pseudoquantization === true ? 'fp-quant-pseudo' : 'fp-quant'] } };

/** By `quant_method`, as transformers spells it. */
const IN_TRANSFORMERS = new Map<string, Method>(
  Object.entries({
    aqlm,
    'auto-round': autoRound,
    awq,
    bitnet,
    bitsandbytes,
    'compressed-tensors': compressedTensors,
    eetq: listed(['eetq']),
    fbgemm_fp8: listed(['scaled', 'fbgemm-fused']),
    fouroversix: fourOverSix,
    fp8,
    fp_quant: fpQuant,
    gemma: compiled(['scaled', 'gemma-embedding']),
    gptq,
    higgs: listed(['higgs']),
    hqq: unlisted(['hqq'], { followsTensors: true }),
    metal: listed(['metal']),
    // It converts only the experts.
    mxfp4: listed(['mxfp4', 'mxfp4-openai'], { convertsHead: false }),
    mxfp8: fp8,
    // Other servers take this name for the NVFP4 of ModelOpt and of compressed-tensors.
    nvfp4: unlisted(['nvfp4'], { otherSchemes: ['modelopt-nvfp4', 'modelopt-fused', 'ct-nvfp4'] }),
    quanto: compiled(['quanto-8bit', 'quanto-4bit'], { allowsPlain: true }),
    quark,
    sinq: compiled(['sinq']),
    spqr: listed(['spqr']),
    torchao: compiled(['torchao', 'torchao-tiled'], { allowsPlain: true }),
    vptq: listed(['vptq']),
  } satisfies Record<string, Method>),
);

/** The methods that only other loaders have. */
const ELSEWHERE = new Map<string, Method>(
  Object.entries({
    ascend: unlisted(['ascend-static', 'ascend-dynamic', 'scaled']),
    exl2: unlisted(['exl2'], { followsTensors: true }),
    exl3: unlisted(['exl3'], { followsTensors: true }),
    'intel/auto-round': autoRound,
    mlx,
    modelopt,
  } satisfies Record<string, Method>),
);

export const isInTransformers = (method: string): boolean => IN_TRANSFORMERS.has(method);

/** The method that a name stands for, whatever its case and its dashes. */
export const usualSpelling = (name: string): string =>
  [...IN_TRANSFORMERS.keys()].find((method) => squeezed(method) === squeezed(name)) ?? name.toLowerCase();

export const planFor = (method: string, settings: JsonObject): Plan =>
  (IN_TRANSFORMERS.get(method) ?? ELSEWHERE.get(method))?.(settings) ?? UNKNOWN;
