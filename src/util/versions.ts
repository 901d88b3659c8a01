/** A minor release such as "4.57", or a build such as "b9222". */
export type Version = string;

/** The releases from `since` up to, but not including, `before`. Failures end as well as begin. */
export interface VersionRange {
  readonly since?: Version;
  readonly before?: Version;
}

/** "5.17.0.dev0" as a number that can be compared. Patches count for nothing, and what is no version is 0. */
function rankOf(version: unknown): number {
  const [, major = 0, minor = 0, build = 0] =
    (typeof version === 'string' && /(\d+)\.(\d+)|^b(\d+)$/.exec(version)) || [];
  return 1000 * Number(major) + Number(minor) + Number(build);
}

export const compareVersions = (a: unknown, b: unknown): number => rankOf(a) - rankOf(b);

/** Whether a version from a config is of a later minor release than a known one. */
export const isLaterRelease = (version: unknown, than: string | undefined): boolean =>
  than !== undefined && compareVersions(version, than) > 0;

export const isInRange = (version: unknown, { since, before }: VersionRange): boolean =>
  (!since || compareVersions(version, since) >= 0) && (!before || compareVersions(version, before) < 0);

/** Undefined if the two have no release in common. */
export function intersection(a: VersionRange, b: VersionRange): VersionRange | undefined {
  const since = [a.since, b.since].filter(Boolean).sort(compareVersions).at(-1);
  const [before] = [a.before, b.before].filter(Boolean).sort(compareVersions);
  return since && before && compareVersions(since, before) >= 0 ? undefined : { since, before };
}
