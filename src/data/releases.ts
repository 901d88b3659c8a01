import { isInRange, type Version, type VersionRange } from '../util/versions.js';
import { memberOf } from './entry.js';
import { readData } from './store.js';

export type LoaderId = 'transformers' | 'diffusers' | 'peft' | 'sentence-transformers' | 'llama.cpp';

interface LoaderData {
  /** The releases that were asked, oldest first. */
  readonly probed: readonly Version[];
  /** By a name such as `type/llama`: the releases that have it. */
  readonly features?: Readonly<Record<string, VersionRange>>;
}

const dataOf = (loader: LoaderId): LoaderData => readData(`loaders/${loader}.json`);

export const probedReleases = (loader: LoaderId): readonly Version[] => dataOf(loader).probed;

export const newestRelease = (loader: LoaderId): Version => probedReleases(loader).at(-1) as Version;

/** Such as "peft 0.18", for a message about what the data lacks. */
export const newestName = (loader: LoaderId): string => `${loader} ${newestRelease(loader)}`;

/** The releases that have a feature. Undefined if none that was probed does. */
export const releasesWith = (loader: LoaderId, feature: string): VersionRange | undefined =>
  memberOf(dataOf(loader).features, feature);

export function supports(loader: LoaderId, feature: string, version = newestRelease(loader)): boolean {
  const range = releasesWith(loader, feature);
  return range !== undefined && isInRange(version, range);
}

/** The releases that lack a feature: those before it came, and those since it went. */
export function releasesWithout(loader: LoaderId, feature: string): VersionRange[] {
  const range = releasesWith(loader, feature);
  if (!range) return [{}];
  return [...(range.since ? [{ before: range.since }] : []), ...(range.before ? [{ since: range.before }] : [])];
}

/** The names of one kind of feature in any release, such as LORA for `method`. */
export const featureNames = (loader: LoaderId, kind: string): string[] =>
  Object.keys(dataOf(loader).features ?? {})
    .filter((feature) => feature.startsWith(`${kind}/`))
    .map((feature) => feature.slice(kind.length + 1));
