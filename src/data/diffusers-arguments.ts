import type { VersionRange } from '../util/versions.js';
import { memberOf } from './entry.js';
import { readData } from './store.js';

/** Releases in which a class does not take an argument. */
export interface Ignored extends VersionRange {
  /** That of the newest release, which is how the older ones behave. A required argument has none. */
  readonly default?: unknown;
}

/** Empty if every release that has the class takes the argument, or if the newest does not. */
export const releasesIgnoring = (className: string, argument: string): readonly Ignored[] =>
  memberOf(readData<Record<string, Ignored[]>>('tables/diffusers/differences.json'), `${className}.${argument}`) ?? [];
