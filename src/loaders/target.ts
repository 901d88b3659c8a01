import { type LoaderId, newestRelease, probedReleases } from '../data/releases.js';
import { unique } from '../util/collections.js';
import { CannotRun } from '../util/errors.js';
import { nearest } from '../util/nearest.js';
import { compareVersions, isInRange, type Version, type VersionRange } from '../util/versions.js';
import { list, quoted } from '../util/words.js';
import { LOADERS } from './index.js';

interface Release {
  readonly version: Version;
  /** The probed releases that stand for it: itself, the two around it, or else the nearest. */
  readonly probes: readonly Version[];
}

/** A loader with a release or a range of them. */
export interface Target {
  /** As it is written, with the release filled in, such as "transformers@4.51+". */
  readonly name: string;
  /** In words, such as "transformers 4.57 and 5.17". */
  readonly label: string;
  readonly loader: LoaderId;
  readonly releases: readonly Release[];
  /** The user asked for it. Otherwise it follows from the folder. */
  readonly isNamed: boolean;
}

function releaseOf(loader: LoaderId, version: Version): Release {
  const probed = probedReleases(loader);
  if (probed.includes(version)) return { version, probes: [version] };
  const below = probed.findLast((other) => compareVersions(other, version) <= 0);
  const above = probed.find((other) => compareVersions(other, version) >= 0);
  return { version, probes: unique([below, above].filter((other) => other !== undefined)) };
}

function targetOf(loader: LoaderId, written: string, versions: readonly Version[], label = list(versions)): Target {
  const releases = unique(versions).map((version) => releaseOf(loader, version));
  return { name: `${loader}@${written}`, label: `${loader} ${label}`, loader, releases, isNamed: true };
}

export function newestTarget(loader: LoaderId): Target {
  const newest = newestRelease(loader);
  return { ...targetOf(loader, newest, [newest]), isNamed: false };
}

const BUILD = /^b(\d{1,6})(\+?)$/;
const MINOR = /^v?(\d{1,3})(?:\.(\d{1,3})(?:\.\d+)?)?(\+?)$/;

/** `source` names the flag, input or setting, for the error. */
function parseTarget(text: string, source: string): Target {
  const [name = '', ...written] = text.split('@');
  const ids = LOADERS.map(({ id }) => id);
  const loader = ids.find((id) => id === name.toLowerCase());
  if (!loader) {
    const meant = nearest(/^[a-z._-]*/i.exec(name)?.[0] ?? '', ids);
    const advice = meant
      ? `write it as ${meant} or ${newestTarget(meant as LoaderId).name}`
      : `known are ${list(ids, ids.length)}`;
    throw new CannotRun(`${source} ${quoted(text)} names no loader that shard-lint knows; ${advice}`);
  }
  const newest = newestRelease(loader);
  if (!written.length) return { ...newestTarget(loader), isNamed: true };
  const release = written.join('@');
  const [, build, isBuildOpen] = (BUILD.test(newest) && BUILD.exec(release)) || [];
  const [, major, minor, isOpen = isBuildOpen] = (!BUILD.test(newest) && MINOR.exec(release)) || [];
  if (!build && !major)
    throw new CannotRun(`${source} ${quoted(text)} names no release; write it as ${loader}@${newest}`);
  const version = build ? `b${Number(build)}` : `${Number(major)}.${Number(minor ?? 0)}`;
  const later = probedReleases(loader).filter((other) => compareVersions(other, version) > 0);
  if (isOpen) return targetOf(loader, `${version}+`, [version, ...later], `${version}+`);
  if (build || minor) return targetOf(loader, version, [version]);
  const last = later.findLast((other) => other.startsWith(`${Number(major)}.`)) ?? version;
  // A major that is newer than the data has the newest release of all.
  return targetOf(loader, `${Number(major)}`, later.length ? [last, newest] : [last]);
}

/** Each text may be a list with commas. */
export function parseTargets(given: string | readonly string[], source: string): Target[] {
  const texts = [given].flat().flatMap((text) => text.split(','));
  const targets = texts.map((text) => parseTarget(text.trim(), source));
  return [...new Map(targets.map((target) => [target.name, target])).values()];
}

/** Whether a range holds some release of a target. `maybe`: it holds only one of the two that stand for a release. */
export function overlap({ releases }: Target, range: VersionRange): 'yes' | 'maybe' | 'no' {
  const holds = (version: Version): boolean => isInRange(version, range);
  if (releases.some(({ probes }) => probes.every(holds))) return 'yes';
  return releases.some(({ probes }) => probes.some(holds)) ? 'maybe' : 'no';
}

/** The releases of a target that are older or newer than all that were probed. */
export const outsideData = ({ releases }: Target): Release[] =>
  releases.filter(({ version, probes }) => probes.length === 1 && probes[0] !== version);

/** What a reader must know of releases that were not probed. */
export const releaseNotes = ({ loader, releases }: Target): string[] =>
  releases
    .filter(({ version, probes }) => !probes.includes(version))
    .map(({ version, probes }) => {
      const basis = probes.length > 1 ? `what ${list(probes)} agree on` : `the nearest release, ${probes[0]}`;
      return `shard-lint has no data for ${loader} ${version}, so it went by ${basis}.`;
    });

/** A range by the probed releases in it, such as "transformers 4.40 to 4.57". */
export function rangeLabel(loader: LoaderId, range: VersionRange): string {
  if (!range.since && !range.before) return loader;
  const within = probedReleases(loader).filter((version) => isInRange(version, range));
  if (!within.length) return `${loader} ${range.before ? `before ${range.before}` : `from ${range.since}`}`;
  return `${loader} ${unique([within[0], within.at(-1)]).join(' to ')}`;
}
