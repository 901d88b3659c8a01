import { getOrInsert, groupBy } from '../util/collections.js';
import type { Series, Tensors } from './model.js';

/** A series, or any name with `*` for its numbers. */
type Named = Pick<Series, 'template'>;

export interface Rename<Item = Series> {
  readonly from: string;
  readonly to: string;
  /** Each series before, with the same one after. */
  readonly pairs: readonly (readonly [Item, Item])[];
}

/** Experts that were numbered and are now stacked into one tensor, or the reverse. */
export interface Restacked {
  readonly before: readonly Series[];
  readonly after: readonly Series[];
  readonly isFused: boolean;
}

export interface NameComparison {
  /** Series that kept their name. */
  readonly kept: readonly (readonly [Series, Series])[];
  readonly renames: readonly Rename[];
  readonly restacked?: Restacked;
  readonly vanished: readonly Series[];
  readonly appeared: readonly Series[];
}

/** Bounds the search, which tries each missing name against each new one that ends alike. */
const MAX_CANDIDATES = 200;
const MAX_RENAMES = 20;

/** The segments in which two names differ, once their common end is set aside. Both keep their final dot. */
export function differingStarts(before: string, after: string): [string, string] {
  const [a, b] = [before.split('.'), after.split('.')];
  while (a.length && a.at(-1) === b.at(-1)) {
    a.pop();
    b.pop();
  }
  return [a.map((segment) => `${segment}.`).join(''), b.map((segment) => `${segment}.`).join('')];
}

const ending = ({ template }: Named, segments: number): string => template.split('.').slice(-segments).join('.');

/** Finds the series that end like a given one. Where very many do, a longer ending picks among them. */
function byEnding<Item extends Named>(series: readonly Item[], segments = 2): (like: Item) => readonly Item[] {
  const groups = groupBy(series, (item) => ending(item, segments));
  const narrowed = new Map<readonly Item[], (like: Item) => readonly Item[]>();
  return (like) => {
    const group = groups.get(ending(like, segments)) ?? [];
    return group.length > MAX_CANDIDATES
      ? getOrInsert(narrowed, group, () => byEnding(group, segments + 1))(like)
      : group;
  };
}

/** How many modules lie under a prefix. One of a layer, such as `layers.*.mlp`, counts once whatever it holds. */
function modulesUnder(prefix: string, series: readonly Named[]): number {
  const rests = series.flatMap(({ template }) => (template.startsWith(prefix) ? [template.slice(prefix.length)] : []));
  return new Set(rests.map((rest) => /^(.*?\*\.)?[^.]*/s.exec(rest)?.[0])).size;
}

/** The change of prefix that explains the most missing names. */
function bestRename<Item extends Named>(
  vanished: readonly Item[],
  appeared: readonly Item[],
): Rename<Item> | undefined {
  const candidatesFor = byEnding(appeared);
  const renames = new Map<string, { from: string; to: string; pairs: [Item, Item][] }>();
  for (const before of vanished) {
    for (const after of candidatesFor(before)) {
      const [from, to] = differingStarts(before.template, after.template);
      if (from.split('*').length !== to.split('*').length) continue;
      getOrInsert(renames, `${from}\0${to}`, () => ({ from, to, pairs: [] })).pairs.push([before, after]);
    }
  }
  // Two models share a few endings by chance, but a real rename takes most of what had the prefix, or has it now.
  const isCredible = ({ from, to, pairs }: Rename<Item>): boolean => {
    const moved = pairs.map(([before]) => before);
    return modulesUnder(from, moved) * 2 > Math.min(modulesUnder(from, vanished), modulesUnder(to, appeared));
  };
  return [...renames.values()]
    .sort((a, b) => b.pairs.length - a.pairs.length)
    .slice(0, MAX_CANDIDATES)
    .find(isCredible);
}

function restackedExperts(vanished: readonly Series[], appeared: readonly Series[]): Restacked | undefined {
  const [numbered, fused] = [/(?<!shared_)experts?[._]\*\./, /(?<!shared_)experts\.(?!\*)/];
  const matching = (series: readonly Series[], pattern: RegExp) =>
    series.filter(({ template }) => pattern.test(template));
  for (const isFused of [true, false]) {
    const [old, fresh] = isFused ? [numbered, fused] : [fused, numbered];
    const [before, after] = [matching(vanished, old), matching(appeared, fresh)];
    if (before.length && after.length && !matching(appeared, old).length) return { before, after, isFused };
  }
  return undefined;
}

function without<Item>(series: readonly Item[], taken: readonly Item[] = []): Item[] {
  const set = new Set(taken);
  return series.filter((item) => !set.has(item));
}

/** The changes of prefix that turn missing names into new ones, and the names that are left on either side. */
export function findRenames<Item extends Named>(missing: readonly Item[], fresh: readonly Item[]) {
  let [vanished, appeared] = [missing, fresh];
  const renames: Rename<Item>[] = [];
  while (renames.length < MAX_RENAMES) {
    const rename = bestRename(vanished, appeared);
    if (!rename) break;
    renames.push(rename);
    const renamed = rename.pairs.flat();
    vanished = without(vanished, renamed);
    appeared = without(appeared, renamed);
  }
  return { renames, vanished, appeared };
}

/** Matches the series of two checkpoints by name, then as fused or split experts, then by a change of prefix. */
export function compareNames(before: Tensors, after: Tensors): NameComparison {
  const unmatched = new Map(after.series.map((series) => [series.template, series]));
  const kept: [Series, Series][] = [];
  let vanished = before.series.filter((series) => {
    const same = unmatched.get(series.template);
    if (same) kept.push([series, same]);
    return !unmatched.delete(series.template);
  });
  let appeared = [...unmatched.values()];
  const restacked = restackedExperts(vanished, appeared);
  vanished = without(vanished, restacked?.before);
  appeared = without(appeared, restacked?.after);
  return { kept, restacked, ...findRenames(vanished, appeared) };
}

/** Gives the longest start of a name, with its final dot, that one of `names` has too. */
export function sharedStartWith(names: Iterable<string>): (name: string) => string {
  const starts = new Set<string>();
  const parent = (start: string): string => start.slice(0, start.slice(0, -1).lastIndexOf('.') + 1);
  const longest = (name: string, onMiss?: (start: string) => void): string => {
    let start = name.slice(0, name.lastIndexOf('.') + 1);
    for (; start && !starts.has(start); start = parent(start)) onMiss?.(start);
    return start;
  };
  for (const name of names) longest(name, (start) => starts.add(start));
  return (name) => longest(name);
}

/** Names a whole layer, expert or tower once, as `model.visual.*`, where `others` has nothing of it. Largest first. */
export function wholeParts(names: readonly string[], others: Iterable<string>): string[] {
  const sharedStart = sharedStartWith(others);
  const parts = groupBy(names, (name) => {
    const dot = name.indexOf('.', sharedStart(name).length);
    return dot < 0 ? name : `${name.slice(0, dot)}.*`;
  });
  return [...parts]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([part, members]) => (members.length > 1 ? part : members[0]));
}
