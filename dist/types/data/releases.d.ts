import { type Version, type VersionRange } from '../util/versions.js';
import { type Table } from './entry.js';
export type LoaderId = 'transformers' | 'diffusers' | 'peft' | 'sentence-transformers' | 'vllm' | 'mlx-lm' | 'llama.cpp';
/** Features that the same releases have. */
export interface Group extends VersionRange {
    /** The gaps in the range. */
    readonly except?: readonly VersionRange[];
    readonly names: readonly string[];
}
export declare const probedReleases: (loader: LoaderId) => readonly Version[];
export declare const newestRelease: (loader: LoaderId) => Version;
/** Such as "peft 0.18", for a message about what the data lacks. */
export declare const newestName: (loader: LoaderId) => string;
/** From the first release that has a feature to the last. Undefined if none that was probed does. */
export declare function releasesWith(loader: LoaderId, feature: string): VersionRange | undefined;
export declare function supports(loader: LoaderId, feature: string, version?: string): boolean;
/** The releases before a group came, those in a gap, and those since it went. */
export declare const outside: ({ since, except, before }: Group) => VersionRange[];
export declare function releasesWithout(loader: LoaderId, feature: string): VersionRange[];
/** What follows `kind/` in the features of a release. */
export declare const featureNames: (loader: LoaderId, kind: string, version?: string) => string[];
/** By name, the values that a fact has, each with its releases. */
export type RangedFacts = Table<readonly (VersionRange & {
    readonly value: unknown;
})[]>;
/** The facts that hold in a release, if any. Releases with the same facts share one object. */
export declare function factsIn(row: RangedFacts, release: Version): object | undefined;
