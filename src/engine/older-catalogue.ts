// An older transformers builds some models otherwise. The checks then run against its catalogue too, and what only
// one of the two runs finds holds for that one's releases.
import { olderCatalogueRelease } from '../data/catalogue.js';
import { newestRelease, probedReleases } from '../data/releases.js';
import { catalogueOf } from '../expect/model-class.js';
import { type Context, contextOf, type Fact } from '../facts/context.js';
import type { Scope } from '../loaders/scope.js';
import { overlap, rangeLabel } from '../loaders/target.js';
import { groupBy } from '../util/collections.js';
import { intersection, isLaterRelease, type VersionRange } from '../util/versions.js';
import type { Rule } from './check.js';
import type { Impact, Problem } from './problem.js';

export interface Found extends Problem {
  readonly rule: Rule;
  readonly impacts: readonly Impact[];
  /** Ends the message where the impacts do not say in which releases it holds. */
  readonly where?: string;
}

const withOlderCatalogue: Fact<Context> = (context) =>
  contextOf({ ...context, runContext: { ...context.runContext, catalogueRelease: olderCatalogueRelease() } });

/** Undefined unless a target is a release before the newest, and the checks read an entry that differs there. */
export async function olderContext(context: Context, { own, active }: Scope): Promise<Context | undefined> {
  const named = active.filter(({ loader, isNamed }) => loader === 'transformers' && isNamed);
  const isOlder = named.some((target) => overlap(target, { before: newestRelease('transformers') }) !== 'no');
  if (own !== 'transformers' || !isOlder || !(await context.ask(catalogueOf)).differsInOlder()) return undefined;
  return context.ask(withOlderCatalogue);
}

/** The impacts of a problem within some releases. Those on other loaders stay with the newest catalogue. */
const within = (problem: Found, range: VersionRange, isSure: boolean): Impact[] =>
  problem.impacts.flatMap((impact) => {
    if (!['any', 'own', 'transformers'].includes(impact.loader)) return range.before ? [] : impact;
    const shared = intersection(impact, range);
    if (!shared) return [];
    const unproven = !isSure || problem.unproven || impact.unproven;
    const does = isSure ? impact.does : undefined;
    // Whoever names an older release is judged by its catalogue alone.
    return { ...impact, ...shared, loader: 'transformers', unproven, does, isNamedOnly: true };
  });

export function acrossCatalogues(newest: readonly Found[], older: readonly Found[]): Found[] {
  const latest = newestRelease('transformers');
  const next = probedReleases('transformers').find((release) => isLaterRelease(release, olderCatalogueRelease()));
  const ranges = { older: { before: next }, between: { since: next, before: latest }, newest: { since: latest } };
  const keyOf = ({ rule, subject }: Found): string => `${rule.id} ${subject}`;
  const [inNewest, inOlder] = [groupBy(newest, keyOf), groupBy(older, keyOf)];

  function alone(problem: Found, range: VersionRange): Found {
    const impacts = [...within(problem, range, true), ...within(problem, ranges.between, false)];
    const where = impacts.some(({ does }) => does) ? '' : ` (in ${rangeLabel('transformers', range)})`;
    return { ...problem, impacts, where };
  }

  function merged(problem: Found): Found {
    const [twin] = inOlder.get(keyOf(problem)) ?? [];
    if (!twin) return alone(problem, ranges.newest);
    if (Boolean(twin.unproven) === Boolean(problem.unproven)) return problem;
    const [sure, range] = twin.unproven ? [problem, ranges.newest] : [twin, ranges.older];
    const rest = within(sure, twin.unproven ? { before: latest } : { since: next }, false);
    return { ...sure, impacts: [...within(sure, range, true), ...rest] };
  }

  const onlyOlder = older.filter((problem) => !inNewest.has(keyOf(problem)));
  return [...newest.map(merged), ...onlyOlder.map((problem) => alone(problem, ranges.older))];
}
