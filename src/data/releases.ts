import { getOrInsert } from '../util/collections.js';
import { isInRange, type Version, type VersionRange } from '../util/versions.js';
import { memberOf, type Table } from './entry.js';
import { readData } from './store.js';

export type LoaderId =
  'transformers' | 'diffusers' | 'peft' | 'sentence-transformers' | 'vllm' | 'mlx-lm' | 'llama.cpp';

/** Features that the same releases have. */
export interface Group extends VersionRange {
  /** The gaps in the range. */
  readonly except?: readonly VersionRange[];
  readonly names: readonly string[];
}

interface LoaderData {
  /** The releases that were asked, oldest first. */
  readonly probed: readonly Version[];
  /** By kind. The feature `type/llama` is the name `llama` of the kind `type`. */
  readonly features: Readonly<Record<string, readonly Group[]>>;
}

const dataOf = (loader: LoaderId): LoaderData => readData(`loaders/${loader}.json`);

export const probedReleases = (loader: LoaderId): readonly Version[] => dataOf(loader).probed;

export const newestRelease = (loader: LoaderId): Version => probedReleases(loader).at(-1) as Version;

/** Such as "peft 0.18", for a message about what the data lacks. */
export const newestName = (loader: LoaderId): string => `${loader} ${newestRelease(loader)}`;

const groupsOf = (loader: LoaderId, kind: string): readonly Group[] => memberOf(dataOf(loader).features, kind) ?? [];

function groupOf(loader: LoaderId, feature: string): Group | undefined {
  const [kind = ''] = feature.split('/', 1);
  const name = feature.slice(kind.length + 1);
  return groupsOf(loader, kind).find(({ names }) => names.includes(name));
}

const covers = (group: Group, version: Version): boolean =>
  isInRange(version, group) && !group.except?.some((gap) => isInRange(version, gap));

/** From the first release that has a feature to the last. Undefined if none that was probed does. */
export function releasesWith(loader: LoaderId, feature: string): VersionRange | undefined {
  const group = groupOf(loader, feature);
  return group && { ...(group.since && { since: group.since }), ...(group.before && { before: group.before }) };
}

export function supports(loader: LoaderId, feature: string, version = newestRelease(loader)): boolean {
  const group = groupOf(loader, feature);
  return group !== undefined && covers(group, version);
}

/** The releases before a group came, those in a gap, and those since it went. */
export const outside = ({ since, except = [], before }: Group): VersionRange[] => [
  ...(since ? [{ before: since }] : []),
  ...except,
  ...(before ? [{ since: before }] : []),
];

export function releasesWithout(loader: LoaderId, feature: string): VersionRange[] {
  const group = groupOf(loader, feature);
  return group ? outside(group) : [{}];
}

/** What follows `kind/` in the features of a release. */
export const featureNames = (loader: LoaderId, kind: string, version = newestRelease(loader)): string[] =>
  groupsOf(loader, kind)
    .flatMap((group) => (covers(group, version) ? group.names : []))
    .sort();

/** By name, the values that a fact has, each with its releases. */
export type RangedFacts = Table<readonly (VersionRange & { readonly value: unknown })[]>;

const alike = new Map<string, object>();

/** The facts that hold in a release, if any. Releases with the same facts share one object. */
export function factsIn(row: RangedFacts, release: Version): object | undefined {
  const facts = Object.entries(row).flatMap(([key, runs]) =>
    runs.flatMap((run) => (isInRange(release, run) ? [[key, run.value]] : [])),
  );
  return facts.length ? getOrInsert(alike, JSON.stringify(facts), () => Object.fromEntries(facts)) : undefined;
}
