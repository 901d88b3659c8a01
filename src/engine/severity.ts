// The one place where what a problem does meets the targets.
import type { LoaderId } from '../data/releases.js';
import type { Listed, Scope } from '../loaders/scope.js';
import { outsideData, overlap, rangeLabel, type Target } from '../loaders/target.js';
import { unique } from '../util/collections.js';
import type { VersionRange } from '../util/versions.js';
import type { Impact, Problem } from './problem.js';
import type { Severity, TargetVerdict } from './report.js';

type Stated = Pick<Problem, 'unproven'> & { readonly impacts: readonly Impact[] };

interface Hit {
  readonly impact: Impact;
  /** Every release that stands for the target has it. */
  readonly isSure: boolean;
  readonly isNamed: boolean;
}

const loaderOf = ({ loader }: Impact, { own }: Scope) => (loader === 'own' ? (own ?? 'any') : loader);

function hitsOn(targets: readonly Target[], impacts: readonly Impact[], scope: Scope): Hit[] {
  return impacts.flatMap((impact) => {
    const loader = loaderOf(impact, scope);
    if (loader === 'any') return { impact, isSure: true, isNamed: targets.some(({ isNamed }) => isNamed) };
    const hitsIn = (id: LoaderId, range: VersionRange): Hit[] =>
      targets.flatMap((target) => {
        if (impact.isNamedOnly && !target.isNamed) return [];
        const reach = target.loader === id ? overlap(target, range) : 'no';
        return reach === 'no' ? [] : { impact, isSure: reach === 'yes' && !impact.unproven, isNamed: target.isNamed };
      });
    const hits = hitsIn(loader, impact);
    if (!impact.with) return hits;
    return hitsIn(impact.with.loader, impact.with).flatMap((other) =>
      hits.map((hit) => ({ impact, isSure: hit.isSure && other.isSure, isNamed: hit.isNamed || other.isNamed })),
    );
  });
}

export const reaches = (scope: Scope, impacts: readonly Impact[]): boolean =>
  hitsOn(scope.active, impacts, scope).length > 0;

export function severityOf({ impacts, unproven }: Stated, scope: Scope): Severity | 'off' {
  const hits = hitsOn(scope.active, impacts, scope);
  const isError = ({ impact, isSure, isNamed }: Hit): boolean =>
    isSure && impact.effect !== 'some-uses' && (isNamed || !impact.isAdvisory);
  if (hits.length) return !unproven && hits.some(isError) ? 'error' : 'warning';
  // Whoever names another target should still hear what the folder's own loader minds.
  return impacts.some(({ isAdvisory }) => isAdvisory) || hitsOn(scope.usual, impacts, scope).length ? 'warning' : 'off';
}

/** The names of the targets that a problem holds for. */
export const targetsOf = ({ impacts }: Stated, scope: Scope): string[] =>
  scope.listed
    .filter(({ stack }) => stack.length && hitsOn(stack, impacts, scope).length)
    .map(({ target }) => target.name);

/** `doubted` are the problems that the settings ignore, and what the data does not cover. */
export function verdictsOf(
  scope: Scope,
  { problems, doubted }: { problems: readonly Stated[]; doubted: readonly Stated[] },
): TargetVerdict[] {
  function statusOf({ opens, stack }: Listed): TargetVerdict['status'] {
    if (opens === 'no') return 'not-applicable';
    const harm = ({ impacts }: Stated): Hit[] =>
      hitsOn(stack, impacts, scope).filter(({ impact }) => ['fails', 'loads-wrong'].includes(impact.effect));
    if (problems.some((problem) => !problem.unproven && harm(problem).some(({ isSure }) => isSure))) return 'fails';
    const isCovered = opens !== 'unknown' && !stack.some((target) => outsideData(target).length);
    return isCovered && ![...problems, ...doubted].some((problem) => harm(problem).length) ? 'loads' : 'unknown';
  }
  return scope.listed.map((listed) => ({
    target: listed.target.name,
    label: listed.target.label,
    status: statusOf(listed),
  }));
}

/** A message with what each loader does, as in "…, so transformers 4.57 refuses it". */
export function withEffects(message: string, impacts: readonly Impact[], scope: Scope): string {
  const effects = impacts.flatMap((impact) => {
    const loader = loaderOf(impact, scope);
    if (!impact.does) return [];
    const other = impact.with ? ` with ${rangeLabel(impact.with.loader, impact.with)}` : '';
    return `${loader === 'any' ? 'the loader' : rangeLabel(loader, impact)}${other} ${impact.does}`;
  });
  return effects.length ? `${message}, so ${unique(effects).join(', and ')}` : message;
}
