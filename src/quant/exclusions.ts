import { unique } from '../base/collections.js';
import { type Matcher, pythonPattern, wildcardOrPattern } from './patterns.js';
import type { Exclusions } from './types.js';

// Configs hold the names that a model has in memory, where loaders add, drop or swap these segments.
const MOVABLE = /(?<=^|\.)(model|language_model|backbone)\.|(?<=tower\.)vision_model\./g;

/** What is left of a name however the loader spells it. */
export const bare = (name: string): string => name.replace(MOVABLE, '').replace('block_sparse_moe', 'mlp');

/** The module that vLLM or transformers 5 merges this one into. */
const merged = (module: string): string =>
  module
    .replace(/\.[qkv]_proj$/, '.qkv_proj')
    .replace(/\.(gate|up)_proj$/, '.gate_up_proj')
    .replace(/\.experts\.\d+/, '.experts');

const spellings = (module: string): string[] =>
  unique([
    module,
    `model.${module}`,
    bare(module),
    `model.${bare(module)}`,
    `model.language_model.${bare(module)}`,
    `language_model.model.${bare(module)}`,
  ]);

export const anySpelling =
  (matchers: readonly Matcher[]): Matcher =>
  (module) =>
    matchers.length > 0 && spellings(module).some((name) => matchers.some((matches) => matches(name)));

/** The first answer for the module itself or, failing that, for a module that contains it. */
function nearest<Value>(module: string, answerFor: (name: string) => Value | undefined): Value | undefined {
  for (let end = module.length; end > 0; end = module.lastIndexOf('.', end - 1)) {
    const answer = answerFor(module.slice(0, end));
    if (answer) return answer;
  }
  return undefined;
}

/** Looks up what a config says of a module, or of one that contains it, under any spelling. */
export function byModule<Value>(entries: readonly (readonly [string, Value])[]): (module: string) => Value | undefined {
  const exact = new Map(entries);
  const respelled = new Map(entries.map(([name, value]) => [bare(name), value]));
  return (module) =>
    exact.get(module) ?? respelled.get(bare(merged(module))) ?? nearest(bare(module), (name) => respelled.get(name));
}

/** A list that loaders read in different ways: as names, substrings, wildcards or patterns. */
export function nameExclusions(field: string, entries: readonly string[], aliases: readonly string[] = []): Exclusions {
  const all = [...entries, ...aliases];
  const exact = new Set(entries);
  const isNamed = byModule(all.map((entry) => [entry, true]));
  const substrings = all.map(bare).filter(Boolean);
  const isPatterned = anySpelling(all.filter((entry) => /[^\w.-]/.test(entry)).map(wildcardOrPattern));
  return {
    field,
    covers(module) {
      if (isNamed(module)) return true;
      const [names, whole] = [`${module} ${bare(module)}.weight`, merged(module)];
      return substrings.some((entry) => names.includes(entry) || whole.endsWith(entry)) || isPatterned(module);
    },
    demands: exact.size
      ? (module) =>
          exact.has(module.slice(module.lastIndexOf('.') + 1)) || nearest(module, (name) => exact.has(name))
            ? `${field} excludes`
            : undefined
      : undefined,
  };
}

/** compressed-tensors entries: an exact name, or `re:` and a pattern. A class name matches nothing here. */
export function targetMatcher(entries: readonly string[]): { strictly: Matcher; loosely: Matcher } {
  const patterns = entries.filter((entry) => entry.startsWith('re:')).map((entry) => pythonPattern(entry.slice(3)));
  const exact = new Set(entries);
  const isNamed = byModule(entries.map((entry) => [entry, true]));
  const isPatterned = anySpelling(patterns);
  return {
    strictly: (module) => exact.has(module) || patterns.some((matches) => matches(module)),
    loosely: (module) =>
      Boolean(isNamed(module) || nearest(module, (name) => exact.has(name))) ||
      isPatterned(module) ||
      isPatterned(merged(module)),
  };
}
