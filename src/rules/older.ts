// What the checks of unsupported-by-target share.
import { typeFeature } from '../data/libraries.js';
import { type LoaderId, newestRelease, releasesWith, releasesWithout } from '../data/releases.js';
import { fails, type Impact } from '../engine/problem.js';
import type { Checkpoint } from '../facts/checkpoint.js';
import { compareVersions, intersection, type VersionRange } from '../util/versions.js';
import { unsupportedByTarget } from './config/rules.js';

export const BEFORE_5: VersionRange = { before: '5.0' };

/** An error for whoever names such a release, and a warning for everyone else. */
export const ADVISORY_BEFORE_5 = { ...BEFORE_5, isAdvisory: true };

/** Such a check runs only for a release before the newest. The getter puts off reading the data. */
export const olderCheckOf = (loader: LoaderId) => ({
  rule: unsupportedByTarget,
  impacts: [
    {
      loader,
      effect: 'fails',
      get before() {
        return newestRelease(loader);
      },
    } satisfies Impact,
  ],
});

/** Advice for what only the releases of a range can load. */
export const requireAdvice = (loader: LoaderId, { since, before }: VersionRange): string =>
  `require ${loader}${[since && `>=${since}`, before && `<${before}`].filter(Boolean).join(',')}`;

export const olderCheck = {
  ...olderCheckOf('transformers'),
  appliesTo: ({ isMain }: Checkpoint): boolean => isMain,
};

/** A release that lacks the model type gets no further, so that problem explains these. */
export const AFTER_TYPE = { stage: 'values', about: 'target' } as const;

/** The releases before a feature came. Undefined if all that were probed have it, or none does. */
export const releasesBefore = (feature: string): VersionRange | undefined =>
  releasesWithout('transformers', feature).find(({ before }) => before);

/** The parts of these ranges in which transformers has the model type. */
export function havingType(modelType: unknown, ranges: readonly VersionRange[]): VersionRange[] {
  const known = releasesWith('transformers', typeFeature(modelType));
  return known ? ranges.flatMap((range) => intersection(range, known) ?? []) : [];
}

export const impactIn = ({ since, before }: VersionRange, does: string, effect = fails): Impact =>
  effect('transformers', { since, before, does });

/** Joins neighbouring ranges with the same effect, so that a message says it once. */
export function joined(impacts: readonly Impact[]): Impact[] {
  const result: Impact[] = [];
  for (const next of [...impacts].sort((a, b) => compareVersions(a.since, b.since))) {
    const last = result.at(-1);
    if (last?.before && last.before === next.since && last.does === next.does)
      result[result.length - 1] = { ...last, before: next.before };
    else result.push(next);
  }
  return result;
}
