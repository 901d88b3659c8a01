/** A minor release such as "4.57", or a build such as "b9222". */
export type Version = string;
/** The releases from `since` up to, but not including, `before`. Failures end as well as begin. */
export interface VersionRange {
    readonly since?: Version;
    readonly before?: Version;
}
export declare const compareVersions: (a: unknown, b: unknown) => number;
/** Whether a version from a config is of a later minor release than a known one. */
export declare const isLaterRelease: (version: unknown, than: string | undefined) => boolean;
export declare const isInRange: (version: unknown, { since, before }: VersionRange) => boolean;
/** Undefined if the two have no release in common. */
export declare function intersection(a: VersionRange, b: VersionRange): VersionRange | undefined;
