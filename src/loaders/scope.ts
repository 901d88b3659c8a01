import type { LoaderId } from '../data/releases.js';
import { LOADERS } from './index.js';
import type { Candidate, Opens } from './loader.js';
import { newestTarget, type Target } from './target.js';

/** A target that the report gives a verdict for. */
export interface Listed {
  readonly target: Target;
  readonly opens: Opens;
  /** Itself and the libraries under it. Empty where it does not apply. */
  readonly stack: readonly Target[];
}

/** The targets of one checkpoint. */
export interface Scope {
  readonly listed: readonly Listed[];
  /** All that decide a severity. */
  readonly active: readonly Target[];
  /** Those that would be active with none named. */
  readonly usual: readonly Target[];
  /** The library whose format the weights have. */
  readonly own?: LoaderId;
}

/** With no target named, a folder is checked for the newest release of each library whose format it has. */
export function scopeOf(candidate: Candidate, named: readonly Target[] = []): Scope {
  const loaders = new Map(LOADERS.map((loader) => [loader.id, loader]));
  const opening = (wanted: Opens) => LOADERS.filter((loader) => loader.opens(candidate) === wanted).map(({ id }) => id);
  const withUsed = (id: LoaderId): LoaderId[] => [id, ...(loaders.get(id)?.uses?.(candidate) ?? [])];
  const own = opening('own');
  const inStack = new Set(own.flatMap(withUsed));
  const usual = (own.length ? [...inStack] : opening('unknown')).map(newestTarget);
  const namedOf = (id: LoaderId): Target[] => named.filter(({ loader }) => loader === id);
  const orNewest = (id: LoaderId): Target[] => (namedOf(id).length ? namedOf(id) : [newestTarget(id)]);

  function listing(target: Target): Listed {
    const opens = inStack.has(target.loader) ? 'own' : (loaders.get(target.loader)?.opens(candidate) ?? 'no');
    const under = withUsed(target.loader).slice(1).flatMap(orNewest);
    return { target, opens, stack: opens === 'no' ? [] : [target, ...under] };
  }

  const asked = named.map(listing);
  // Another engine takes the place of the folder's own libraries. A release of one of them replaces only that one.
  const isReplaced = asked.some(({ opens }) => opens === 'yes');
  const implied = isReplaced ? [] : own.filter((id) => !namedOf(id).length).map((id) => listing(newestTarget(id)));
  const listed = [...asked, ...implied];
  const active = listed.flatMap(({ stack }) => stack);
  return {
    listed,
    active: active.length ? active : usual,
    usual,
    own: LOADERS.find(({ id }) => id === candidate.loader)?.id ?? own[0],
  };
}
