// The releases of a loader, and what a problem does in each.
import { type LoaderId, probedReleases } from '../data/releases.js';
import type { Context } from '../facts/context.js';
import type { Listed, Scope } from '../loaders/scope.js';
import { parseTargets, type Target } from '../loaders/target.js';
import { unique } from '../util/collections.js';
import type { Version } from '../util/versions.js';
import type { Impact } from './problem.js';
import type { LoadStatus } from './report.js';
import { type Diagnostic, scopeFor } from './run-checks.js';
import { targetsOf } from './severity.js';

/** One release of a loader, with the libraries that take part in loading there. */
export interface Release extends Listed {
  readonly version: Version;
}

/** Every other library is at its newest, unless it is among `held`. */
export function releaseOf(context: Context, loader: LoaderId, version: Version, held: readonly Target[] = []): Release {
  const { listed } = scopeFor(context, [...parseTargets(`${loader}@${version}`, 'target'), ...held]);
  const [named, ...others] = listed as [Listed, ...Listed[]];
  // A library that only serves another, as transformers does peft, loads the folder no better than that one.
  const above = others.filter(({ stack }) => stack.includes(named.target));
  const isOnlyUsed = !scopeFor(context).listed.some(({ target }) => target.loader === loader);
  const stack = [named, ...(isOnlyUsed ? above : [])].flatMap(({ stack }) => stack);
  return { ...named, version, stack: unique(stack) };
}

/** Those that were probed, oldest first. */
export const releasesOf = (context: Context, loader: LoaderId, held?: readonly Target[]): Release[] =>
  probedReleases(loader).map((version) => releaseOf(context, loader, version, held));

/** What one problem does in each release. `scope` is that of the run which found it. */
export function statusesOf(
  { impacts, unproven }: Pick<Diagnostic, 'impacts' | 'unproven'>,
  releases: readonly Release[],
  scope: Scope,
): LoadStatus[] {
  const reach = (effects: readonly Impact['effect'][], isSure: boolean): string[] => {
    const kept = impacts.filter(
      (impact) => effects.includes(impact.effect) && isSure === !(unproven || impact.unproven),
    );
    return targetsOf({ impacts: kept }, { ...scope, listed: releases });
  };
  const [fails, wrong] = [reach(['fails'], true), reach(['loads-wrong'], true)];
  const likely = reach(['fails', 'loads-wrong'], false);
  return releases.map(({ target: { name } }) =>
    fails.includes(name) ? 'fails' : wrong.includes(name) ? 'wrong' : likely.includes(name) ? 'unknown' : 'loads',
  );
}
