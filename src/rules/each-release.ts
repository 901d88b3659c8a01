// A check of an engine such as vLLM is written for one release. This runs it for all, and gives each problem its ranges.
import { type LoaderId, probedReleases } from '../data/releases.js';
import type { Impact, Outcome, Problem } from '../engine/check.js';
import { isUnread, type Unread } from '../facts/unread.js';
import { getOrInsert } from '../util/collections.js';
import { runsWhere } from '../util/runs.js';
import type { Version, VersionRange } from '../util/versions.js';

/** A problem in the release at hand. By default the loader fails. */
export type InRelease = Omit<Problem, 'impacts'> & Partial<Pick<Impact, 'effect' | 'does'>>;

/** The ranges of the probed releases that pass a test. */
export function releasesWhere(loader: LoaderId, holds: (release: Version) => boolean): VersionRange[] {
  const probed = probedReleases(loader);
  return runsWhere(probed, holds).map((run) => ({
    since: run[0] === probed[0] ? undefined : run[0],
    before: probed[probed.indexOf(run.at(-1) as Version) + 1],
  }));
}

const areAlike = (a: object, b: object): boolean =>
  a === b || Object.entries(a).every(([key, value]) => Object.is(value, (b as Record<string, unknown>)[key]));

/**
 * `stateOf` gives all that the check needs to know of a release, and `run` is called once for those whose states have
 * the same members. An `Unread` becomes a skip for those releases alone.
 */
export function* inEachRelease<State extends object>(
  loader: LoaderId,
  stateOf: (release: Version) => State,
  run: (state: State) => Iterable<InRelease | Unread>,
): Iterable<Outcome> {
  const seen: { state: State; outcomes: (InRelease | Unread)[] }[] = [];
  const found = new Map<string, Map<Version, InRelease | Unread>>();
  for (const release of probedReleases(loader)) {
    const state = stateOf(release);
    const known = seen.find((other) => areAlike(other.state, state)) ?? { state, outcomes: [...run(state)] };
    if (!seen.includes(known)) seen.push(known);
    for (const outcome of known.outcomes) {
      const key = isUnread(outcome) ? outcome.unread : `${outcome.subject} ${outcome.message} ${outcome.help}`;
      getOrInsert(found, key, () => new Map()).set(release, outcome);
    }
  }
  for (const byRelease of found.values()) {
    const newest = [...byRelease.values()].at(-1) as InRelease | Unread;
    if (isUnread(newest)) {
      const ranges = releasesWhere(loader, (release) => byRelease.has(release));
      yield { ...newest, releases: ranges.map((range) => ({ loader, ...range })) };
    } else {
      const { effect, does, unproven, ...problem } = newest;
      yield { ...problem, impacts: impactsOf(loader, byRelease as Map<Version, InRelease>) };
    }
  }
}

function impactsOf(loader: LoaderId, byRelease: ReadonlyMap<Version, InRelease>): Impact[] {
  const kinds = new Map<string, { kind: Impact; releases: Version[] }>();
  for (const [release, { effect = 'fails', does, unproven }] of byRelease) {
    const kind: Impact = { loader, effect, does, unproven };
    getOrInsert(kinds, JSON.stringify(kind), () => ({ kind, releases: [] })).releases.push(release);
  }
  return [...kinds.values()].flatMap(({ kind, releases }) =>
    releasesWhere(loader, (release) => releases.includes(release)).map((range) => ({ ...kind, ...range })),
  );
}
