// Whether the releases that a folder asks for can load it. The checks run again, with every release as a target.
import { type LoaderId, probedReleases } from '../data/releases.js';
import type { Context } from '../facts/context.js';
import { openMain } from '../facts/context.js';
import { partFolders } from '../facts/parts.js';
import { type Pin, pinsFact } from '../facts/pins.js';
import type { Scope } from '../loaders/scope.js';
import { parseTargets, type Target } from '../loaders/target.js';
import { groupBy, maxBy } from '../util/collections.js';
import type { Version } from '../util/versions.js';
import { shorten } from '../util/words.js';
import { type CheckList, POLICY, type Rule } from './check.js';
import { keepConfirmed } from './fold.js';
import { STAGES } from './problem.js';
import { type Release, releasesOf, statusesOf } from './releases.js';
import { isBroken } from './report.js';
import { type Diagnostic, runChecks, scopeFor } from './run-checks.js';

export const incompatiblePin: Rule = { id: 'incompatible-pin', severity: 'warning' };

/** @limit Pinned requirements that are read in a folder. */
const MAX_PINS = 20;

interface Pinned {
  readonly loader: LoaderId;
  readonly pin: Pin;
  readonly allowed: readonly Version[];
}

/** A problem, and the releases that it keeps from loading the folder. */
interface Cause {
  readonly message: string;
  readonly stage: number;
  readonly releases: readonly Version[];
}

/** A minor release counts if any patch of it does. Those worth trying are at and after the ones that are named. */
async function allowedBy(specifier: string, loader: LoaderId): Promise<Version[]> {
  const { filter } = await import('@renovatebot/pep440');
  const named = specifier.match(/\d+\.\d+\.\d[\w.+]*/g) ?? [];
  const patches = [0, ...named.map((version) => Number.parseInt(version.split('.')[2] ?? '', 10) + 1)];
  return probedReleases(loader).filter((release) => {
    const own = named.filter((version) => version.startsWith(`${release}.`) && !version.endsWith('.'));
    return filter([...own, ...patches.map((patch) => `${release}.${patch}`)], specifier, { prereleases: true }).length;
  });
}

/** What fails in every release is no fault of a pin, and is left out. */
async function causesIn(context: Context, checks: CheckList, all: readonly Release[], held: readonly Target[]) {
  const scope = scopeFor(context, [...all.map(({ target }) => target), ...held]);
  const { diagnostics } = await runChecks(checks, context, scope);
  return keepConfirmed(diagnostics).flatMap((problem): Cause | [] => {
    const statuses = statusesOf(problem, all, scope);
    const releases = all.flatMap(({ version }, i) => (isBroken(statuses[i]) ? version : []));
    const stage = STAGES.indexOf(problem.stage ?? 'files');
    return releases.length < all.length ? { message: problem.message, stage, releases } : [];
  });
}

/** The newest stretch of releases that load the folder, as a specifier. */
function specifierFor(probed: readonly Version[], loads: (release: Version) => boolean): string {
  const last = probed.findLastIndex(loads);
  const first = probed.slice(0, last).findLastIndex((release) => !loads(release)) + 1;
  return `>=${probed[first]}${probed[last + 1] ? `,<${probed[last + 1]}` : ''}`;
}

function problemOf({ loader, pin: { file, specifier, place }, allowed }: Pinned, causes: readonly Cause[]) {
  const probed = probedReleases(loader);
  const loads = (release: Version): boolean => !causes.some(({ releases }) => releases.includes(release));
  if (allowed.some(loads) || !probed.some(loads)) return [];
  // The one that an installer would meet first, in the newest release that it may take.
  const met = causes.filter(({ releases }) => releases.includes(allowed.at(-1) as Version));
  const message = `${file.name} asks for ${loader}${shorten(specifier.trim(), 60)}, which cannot load this folder: ${maxBy(met, ({ stage }) => -stage)?.message}`;
  return {
    rule: incompatiblePin,
    subject: `${file.name} ${loader}`,
    severity: 'warning',
    impacts: [POLICY],
    targets: [],
    message,
    cause: message,
    help: `ask for ${loader}${specifierFor(probed, loads)}`,
    at: { file: file.path, ...place },
  } satisfies Diagnostic;
}

/** `severities` are those of the settings, by rule id. */
export async function pinProblems(
  checks: CheckList,
  context: Context,
  { usual }: Scope,
  severities?: ReadonlyMap<string, string>,
): Promise<Diagnostic[]> {
  if (!context.facts.checkpoint.isMain || severities?.get(incompatiblePin.id) === 'off') return [];
  const pins = (await context.ask(pinsFact)).flatMap((pin) =>
    usual.flatMap(({ loader }) => (loader === pin.name ? { loader, pin } : [])),
  );
  const pinned: Pinned[] = [];
  for (const { loader, pin } of pins.slice(0, MAX_PINS)) {
    const allowed = await allowedBy(pin.specifier, loader);
    if (allowed.length) pinned.push({ loader, pin, allowed });
  }
  const problems: Diagnostic[] = [];
  for (const [loader, own] of groupBy(pinned, ({ loader }) => loader)) {
    const held = pinned.flatMap((other) =>
      other.loader === loader ? [] : parseTargets(`${other.loader}@${other.allowed.at(-1)}`, 'pin'),
    );
    const releases = releasesOf(context, loader, held);
    const causes = await causesIn(context, checks, releases, held);
    for (const name of await context.ask(partFolders)) {
      const part = await openMain(await context.folder.at(name));
      for (const cause of part ? await causesIn(part, checks, releases, held) : [])
        causes.push({ ...cause, message: `in ${shorten(name, 60)}/, ${cause.message}` });
    }
    problems.push(...own.flatMap((one) => problemOf(one, causes)));
  }
  return problems;
}
