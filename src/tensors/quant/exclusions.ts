import { anyOf, candidatesIn, literalSource, type Matcher, pythonPattern } from '../../formats/patterns.js';
import { unique } from '../../util/collections.js';
import { isPlainName, narrowestReading, textFinder, widestReading } from './entries.js';
import type { Exclusions, Syntax } from './types.js';

type Finder = ReturnType<typeof textFinder>;

// Configs hold the names that a model has in memory, where loaders add, drop or swap these segments.
const MOVABLE = /(?<=^|\.)(model|language_model|backbone)\.|(?<=tower\.)vision_model\./g;

/** What is left of a name however the loader spells it. */
const bare = (name: string): string => name.replace(MOVABLE, '').replace('block_sparse_moe', 'mlp');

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

export function anySpelling(matchers: readonly Matcher[]): Matcher {
  if (!matchers.length) return () => false;
  const matches = anyOf(matchers);
  return (module) => anyOf(spellings(module).map((name) => () => matches(name)))(module);
}

/** As `candidatesIn`, for rows that match any spelling of a module, or the module that it is merged into. */
export function candidatesBySpelling<Row>(rows: readonly Row[], sourcesOf: (row: Row) => Matcher['sources']) {
  const candidatesFor = candidatesIn(rows, sourcesOf);
  return (module: string) =>
    candidatesFor(
      unique([module, merged(module)])
        .flatMap(spellings)
        .join(' '),
    );
}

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

/** Whether a list covers a module under any reading: as names, substrings, wildcards or patterns. */
export function anyReading(entries: readonly string[]): Matcher {
  const isNamed = byModule(entries.map((entry) => [entry, true]));
  const texts = entries.map(bare);
  // Most lists are never asked about more than their names.
  let finders: { entries: Finder; patternStarts: Finder } | undefined;
  const isPatterned = anySpelling(entries.filter((entry) => !isPlainName(entry)).map(widestReading));
  return (module) => {
    if (isNamed(module)) return true;
    finders ??= {
      entries: textFinder(texts),
      // As a pattern, the final dot of "model.layers.1." also matches the zero of layer 10.
      patternStarts: textFinder(entries.filter((entry) => entry.endsWith('.')).map((entry) => entry.slice(0, -1))),
    };
    return (
      finders.entries.partOf(`${module} ${bare(module)}.weight ${merged(module)}`) ||
      finders.patternStarts.startOf(module) ||
      isPatterned(module)
    );
  };
}

/** The list in `field`, which the method's loader reads in `syntax`. Only some loaders read the `aliases`. */
export function listedIn(
  field: string,
  entries: readonly string[],
  syntax: Syntax = 'names',
  aliases: readonly string[] = [],
): Exclusions {
  const exact = new Set(entries);
  const special = entries.filter((entry) => !isPlainName(entry));
  const isPatterned = anyOf(syntax === 'names' ? [] : special.map((entry) => narrowestReading(entry, syntax)));
  const isExcluded = (module: string): boolean =>
    exact.has(module.slice(module.lastIndexOf('.') + 1)) ||
    nearest(module, (name) => exact.has(name)) ||
    isPatterned(module);
  return {
    field,
    covers: anyReading([...entries, ...aliases]),
    demands: exact.size ? (module) => (isExcluded(module) ? field : undefined) : undefined,
  };
}

/** compressed-tensors entries: an exact name, or `re:` and a pattern. A class name matches nothing here. */
export function targetMatcher(entries: readonly string[]): { strictly: Matcher; loosely: Matcher } {
  const patterns = entries.filter((entry) => entry.startsWith('re:')).map((entry) => pythonPattern(entry.slice(3)));
  const exact = new Set(entries);
  const isNamed = byModule(entries.map((entry) => [entry, true]));
  const isPatterned = anySpelling(patterns);
  const strictly = anyOf([(module) => exact.has(module), ...patterns]);
  const loosely = anyOf([
    (module) => Boolean(isNamed(module) || nearest(module, (name) => exact.has(name))),
    isPatterned,
    (module) => merged(module) !== module && isPatterned(merged(module)),
  ]);
  const sourcesFor = (names: readonly string[]) => ({
    sources: [...names.map(literalSource), ...patterns.flatMap(({ sources = [] }) => sources)],
  });
  return {
    strictly: Object.assign(strictly, sourcesFor(entries)),
    loosely: Object.assign(loosely, sourcesFor(unique([...entries, ...entries.map(bare)]))),
  };
}
