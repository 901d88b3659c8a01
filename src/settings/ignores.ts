import type { Finding } from '../engine/report.js';
import { getOrInsert } from '../util/collections.js';
import { lookupOf, pathGlob, tensorGlob } from './globs.js';

export interface IgnoreEntry {
  readonly rule?: string;
  readonly path?: string;
  readonly subject?: string;
  readonly tensor?: string | readonly string[];
  readonly items?: readonly string[];
  readonly severity?: 'warning';
  readonly reason: string;
}

/** It marks the entries that `shard-lint baseline` may remove. */
export const BASELINE_REASON = 'baseline';

/** What an entry can name of a finding. */
export type Ignorable = Pick<Finding, 'rule' | 'file' | 'tensors' | 'subject' | 'items' | 'severity'>;

/** A finding has outgrown an entry once it is an error where that says `warning`, or has an item that it does not list. */
function isWithin({ items = [], severity }: Ignorable, entry: IgnoreEntry): boolean {
  const listed = entry.items && new Set(entry.items);
  return (entry.severity ?? severity) === severity && items.every((item) => listed?.has(item) ?? true);
}

/** Decides which findings the entries cover, and keeps those that were of use in `used`. */
export function readIgnores(stored: readonly IgnoreEntry[]) {
  const used = new Set<IgnoreEntry>();
  const entries = stored.flatMap((entry) => {
    const path = entry.path ? pathGlob(entry.path) : undefined;
    const tensors = entry.tensor ? [entry.tensor].flat().map((glob) => tensorGlob(glob)) : [undefined];
    return tensors.map((tensor) => ({
      entry,
      path,
      tensor,
      parts: [...(path?.parts ?? []), ...(tensor?.parts ?? [])],
    }));
  });
  const forWhole = lookupOf(entries.filter(({ tensor }) => !tensor));
  const forTensor = lookupOf(entries.filter(({ tensor }) => tensor));
  const hasTensors = entries.some(({ tensor }) => tensor);

  /** One finding may hold many tensors; it goes only when the entries cover them all. */
  function covers(finding: Ignorable, paths: readonly string[], withoutBaseline = false): boolean {
    const { rule, subject, tensors } = finding;
    const within = new Map<IgnoreEntry, boolean>();
    const pathParts = paths.flatMap((path) => path.split('/'));
    const known = new Map<IgnoreEntry, boolean>();
    const fits = ({ entry, path }: (typeof entries)[number]): boolean =>
      getOrInsert(
        known,
        entry,
        () =>
          !(withoutBaseline && entry.reason === BASELINE_REASON) &&
          (entry.rule ?? rule) === rule &&
          (entry.subject ?? subject) === subject &&
          paths.some((at) => path?.matches(at) ?? true),
      );
    function use(matching: typeof entries): boolean {
      for (const { entry } of matching) used.add(entry);
      return matching.some(({ entry }) => getOrInsert(within, entry, () => isWithin(finding, entry)));
    }
    const isCovered = (name: string): boolean =>
      use(forTensor([...pathParts, ...name.split('.')]).filter((entry) => fits(entry) && entry.tensor?.matches(name)));
    const covered = hasTensors ? tensors.filter(isCovered).length : 0;
    return use(forWhole(pathParts).filter(fits)) || (covered > 0 && covered === tensors.length);
  }

  return { covers, used };
}
