import type { Finding, Severity } from '../engine/report.js';
import type { Requirement } from '../facts/checkpoint.js';
import type { Target } from '../loaders/target.js';
import type { Ignorable } from './ignores.js';
import type { LintOptions } from './options.js';

/** Paths are report paths. */
export interface Settings {
  readonly failOn?: LintOptions['failOn'];
  severitiesFor(path: string): ReadonlyMap<string, Severity | 'off'>;
  targetsFor(path: string): readonly Target[];
  requirementFor(path: string): Requirement | undefined;
  isExcluded(path: string): boolean;
  ignores(finding: Ignorable, checkpoint: string, withoutBaseline?: boolean): boolean;
  /** The entries that no call of `isExcluded` or `ignores` had a use for. */
  unusedEntries(): Finding[];
}
