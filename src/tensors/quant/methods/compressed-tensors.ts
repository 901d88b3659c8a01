import {
  asCount,
  asObject,
  asString,
  asStrings,
  isObject,
  type JsonObject,
  type JsonPath,
} from '../../../formats/json/json.js';
import { anyOf, candidatesIn, type Matcher } from '../../../formats/patterns.js';
import { unique } from '../../../util/collections.js';
import { candidatesBySpelling, targetMatcher } from '../exclusions.js';
import type { ConfigPattern, Plan, Recipe, Selection } from '../types.js';

const BY_FORMAT = new Map([
  ['pack-quantized', 'ct-int-packed'],
  ['int-quantized', 'ct-8bit'],
  ['float-quantized', 'ct-8bit'],
  ['naive-quantized', 'ct-8bit'],
  ['mxfp8-quantized', 'ct-8bit'],
  ['nvfp4-pack-quantized', 'ct-nvfp4'],
  ['mxfp4-pack-quantized', 'ct-mxfp4'],
  ['mxfp6-pack-quantized', 'ct-mxfp6'],
  ['lut-b', 'ct-lut'],
  ['marlin-24', 'ct-marlin-24'],
  ['sparse-24-bitmask', 'ct-sparse-24'],
  ['sparse-bitmask', 'ct-sparse'],
]);
export const COMPRESSED_SCHEMES = ['ct-8bit', 'ct-mxfp4', 'ct-int-packed', 'ct-nvfp4', 'ct-mxfp6', 'ct-lut'];

const isClassName = (entry: string): boolean => /^[A-Z]\w*$/.test(entry);
const isStatic = (activations?: JsonObject): boolean => activations !== undefined && !activations.dynamic;

export const blockSizeOf = (value: unknown): number[] | undefined =>
  Array.isArray(value) && value.length === 2 && value.every(asCount) ? value : undefined;

export function recipeOf(group: JsonObject, defaultFormat: string, sparse: string[] = []): Recipe {
  const weights = asObject(group.weights) ?? {};
  const input = asObject(group.input_activations);
  const scheme = BY_FORMAT.get(asString(group.format) ?? defaultFormat);
  return {
    schemes: [...(scheme ? [scheme] : COMPRESSED_SCHEMES), ...sparse],
    bits: asCount(weights.num_bits),
    groupSize: /group$/.test(asString(weights.strategy) ?? 'group') ? asCount(weights.group_size) : undefined,
    blockSize: weights.strategy === 'block' ? blockSizeOf(weights.block_structure) : undefined,
    inputGroupSize: /group$/.test(asString(input?.strategy) ?? 'group') ? asCount(input?.group_size) : undefined,
    quantizesInputs: input !== undefined,
    isInteger: (asString(weights.type) ?? 'int').toLowerCase() === 'int',
    conditions: {
      asymmetric: weights.symmetric === false,
      actOrder: [true, 'group', 'dynamic'].includes(weights.actorder as string),
      staticInput: isStatic(input),
      asymmetricInput: isStatic(input) && input?.symmetric === false,
      globalInput: input?.strategy === 'tensor_group' && input.dynamic !== true,
      staticOutput: isStatic(asObject(group.output_activations)),
    },
  };
}

function readGroup(group: JsonObject, format: string, sparse: string[]) {
  const targets = asStrings(group.targets);
  // A dense group, or one for activations alone, keeps plain weights, with or without scales.
  const isPacked = isObject(group.weights) && (group.format ?? format) !== 'dense';
  return {
    isPacked,
    recipe: isPacked ? recipeOf(group, format, sparse) : { schemes: sparse },
    classes: targets.filter(isClassName),
    targets: targetMatcher(targets.filter((entry) => !isClassName(entry))),
    hasNames: !targets.every(isClassName),
    entries: targets,
  };
}

type Group = ReturnType<typeof readGroup>;

const isPattern = (entry: string): boolean => entry.startsWith('re:');

/** transformers looks for the word in a pattern, then for any target that is no pattern. */
const expertGroup = (groups: readonly Group[]): Group | undefined =>
  groups.find(({ entries }) => entries.some((entry) => isPattern(entry) && entry.includes('experts'))) ??
  groups.find(({ entries }) => !entries.every(isPattern)) ??
  groups[0];

function selectionOf(groups: readonly Group[], ignore: readonly string[], isIgnored: Matcher): Selection {
  const classes = new Set(groups.flatMap((group) => group.classes));
  const hasOtherClass = [...classes].some((name) => name !== 'Linear' && name !== 'Embedding');
  const isNamed = anyOf(groups.map(({ targets }) => targets.strictly));
  const ignoredClasses = new Set(ignore.filter(isClassName));
  return {
    field: 'ignore',
    converts(module, kind) {
      if (ignoredClasses.has(kind) || isIgnored(module)) return false;
      return classes.has(kind) || isNamed(module) || (hasOtherClass ? undefined : false);
    },
  };
}

const patternsIn = (list: unknown, key: JsonPath): ConfigPattern[] =>
  (Array.isArray(list) ? list : []).flatMap((entry, i) =>
    asString(entry)?.startsWith('re:') ? [{ source: entry.slice(3), key: [...key, i] }] : [],
  );

export function compressedTensors(settings: JsonObject): Plan {
  const format = asString(settings.format) ?? 'dense';
  const sparsity = BY_FORMAT.get(asString(asObject(settings.sparsity_config)?.format) ?? '');
  const sparse = sparsity ? [sparsity] : [];
  const groups = Object.values(asObject(settings.config_groups) ?? {})
    .filter(isObject)
    .map((group) => readGroup(group, format, sparse));
  const packed = groups.filter(({ isPacked }) => isPacked);
  const isKnown = BY_FORMAT.has(format) || format === 'mixed-precision';
  if (!isKnown || !packed.length)
    return { recipe: { schemes: sparse }, allowsPlain: !sparsity && (isKnown || format === 'dense') };

  const schemes = unique(packed.flatMap(({ recipe }) => recipe.schemes));
  const named = groups.filter(({ hasNames }) => hasNames);
  // Files do not record classes, so a module that no name picks has a recipe only if one group alone can be meant.
  const [fallback, ...rivals] = packed.length > 1 ? packed.filter(({ classes }) => classes.length) : packed;
  const isDecompressed = settings.quantization_status === 'decompressed';
  const open = { schemes: isDecompressed ? [...schemes, 'ct-decompressed'] : schemes };
  const strictCandidates = candidatesIn(named, ({ targets }) => targets.strictly.sources);
  const looseCandidates = candidatesBySpelling(named, ({ targets }) => targets.loosely.sources);
  const overrideFor = (module: string): Recipe | undefined => {
    const strictly = strictCandidates(module).filter(({ targets }) => targets.strictly(module));
    const [first, second] = strictly.length
      ? strictly
      : looseCandidates(module).filter(({ targets }) => targets.loosely(module));
    return second ? open : first?.recipe;
  };
  // Early versions left the status at "frozen" over packed weights, so either kind may be stored.
  const isUnfinished = (settings.quantization_status ?? 'compressed') !== 'compressed';
  const ignore = asStrings(settings.ignore);
  const ignored = targetMatcher(ignore);
  const isTargeted = packed.some(({ classes }) => classes.length)
    ? () => true
    : anyOf(packed.map(({ targets }) => targets.strictly));
  const convertsAll = packed.some(({ classes }) => classes.includes('Linear'));
  return {
    recipe: fallback && !rivals.length && !isDecompressed ? fallback.recipe : open,
    overrideFor: groups.length > 1 && named.length ? overrideFor : undefined,
    otherSchemes: isUnfinished ? [...schemes, 'ct-8bit', 'scaled', 'ct-decompressed'] : schemes,
    allowsPlain: isUnfinished,
    convertsAll,
    convertsHead: convertsAll,
    // Sparsity has targets of its own, and a group that is not packed takes modules from those that are.
    selection: sparsity || packed.length < groups.length ? undefined : selectionOf(packed, ignore, ignored.strictly),
    expertRecipe: expertGroup(groups)?.recipe,
    patterns: [
      ...patternsIn(settings.ignore, ['ignore']),
      ...Object.entries(asObject(settings.config_groups) ?? {}).flatMap(([name, group]) =>
        patternsIn(asObject(group)?.targets, ['config_groups', name, 'targets']),
      ),
    ],
    exclusions: {
      field: 'ignore',
      covers: anyOf([
        ignored.loosely,
        (module) => !isTargeted(module),
        ...groups.filter(({ isPacked }) => !isPacked).map(({ targets }) => targets.strictly),
      ]),
      demands: ignore.length && !sparsity ? (module) => (ignored.strictly(module) ? 'ignore' : undefined) : undefined,
    },
  };
}
