import { isAbsolute } from 'node:path';
import type { Rule } from '../engine/check.js';
import { fileFaultText } from '../facts/faults.js';
import { readJsonFile } from '../facts/stored-files.js';
import { LIMITS } from '../formats/limits.js';
import type { Source } from '../sources/source.js';
import { topFolder } from '../sources/work-tree.js';
import { CannotRun, unlessUnreadable } from '../util/errors.js';
import { joinPath, rebase } from '../util/paths.js';
import { SETTINGS_NAME } from '../util/project.js';
import { withoutQuotes } from './linked-settings.js';
import type { Settings } from './types.js';

const NO_SETTINGS: Settings = {
  severitiesFor: () => new Map(),
  targetsFor: () => [],
  requirementFor: () => undefined,
  isExcluded: () => false,
  ignores: () => false,
  unusedEntries: () => [],
};

/** The folder that the settings lie in and their globs start from, as a report path. */
export const settingsRoot = (cwd: string): string => rebase(topFolder(cwd), cwd, cwd);

export const settingsPath = (cwd: string, named?: string): string =>
  named === undefined ? joinPath(settingsRoot(cwd), SETTINGS_NAME) : rebase(named, cwd, cwd);

/** Without `rules`, any rule id passes. */
export async function loadSettings(
  source: Source,
  cwd: string,
  named: string | undefined,
  rules?: readonly Rule[],
): Promise<Settings> {
  const path = settingsPath(cwd, named);
  const file = await readJsonFile(source, path, LIMITS.configBytes);
  if (file.state === 'absent' && named === undefined) return NO_SETTINGS;
  if (file.isWithheld && source.unrestricted)
    return withoutQuotes(path, loadSettings(source.unrestricted, cwd, named, rules));
  if (!file.json)
    throw new CannotRun(
      `${path} ${file.fault ? fileFaultText(file.fault) : file.standIn ? `is a ${file.standIn} pointer` : 'does not exist'}`,
    );
  // Most runs have no settings, and are spared loading the validator and the glob library.
  const { parseSettings } = await import('./settings-file.js');
  const root = topFolder(cwd);
  return parseSettings(path, file.json, rules, (given) => rebase(given, cwd, root));
}

/** The settings before a change. Where there were none, or none that a run takes, nothing was hidden then. */
export async function earlierSettings(previous: Source | undefined, cwd: string, named?: string): Promise<Settings> {
  return (previous && (await loadSettings(previous, cwd, named).catch(unlessUnreadable))) ?? NO_SETTINGS;
}

/** Adds the globs of `--exclude`, which start at the working directory as any path in a command does. */
export async function withExclusions(settings: Settings, cwd: string, patterns: readonly string[] = []) {
  if (!patterns.length) return { settings, unused: (): string[] => [] };
  const { matchingPaths, pathGlob } = await import('./globs.js');
  const globOf = (pattern: string) => pathGlob(isAbsolute(pattern) ? rebase(pattern, cwd, cwd) : pattern);
  const exclusionsOf = matchingPaths(patterns.map((pattern) => ({ ...globOf(pattern), pattern })));
  const unused = new Set(patterns);
  function isExcluded(path: string): boolean {
    const matching = exclusionsOf(path);
    for (const { pattern } of matching) unused.delete(pattern);
    return settings.isExcluded(path) || matching.length > 0;
  }
  return { settings: { ...settings, isExcluded }, unused: () => [...unused] };
}
