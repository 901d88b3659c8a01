import { CannotRun } from '../base/errors.js';
import { joinPath, rebase } from '../base/paths.js';
import { SETTINGS_NAME } from '../base/project.js';
import type { Finding } from '../findings/report.js';
import type { Requirement } from '../folder/facts.js';
import { readJsonFile } from '../folder/stored-files.js';
import { LIMITS } from '../formats/limits.js';
import type { RuleInfo } from '../rules/index.js';
import type { Severity } from '../rules/rule.js';
import type { Source } from '../sources/source.js';
import { topFolder } from '../sources/work-tree.js';

/** Paths are report paths. */
export interface Settings {
  readonly severities: ReadonlyMap<string, Severity | 'off'>;
  requirementFor(path: string): Requirement | undefined;
  isExcluded(path: string): boolean;
  /** Also notes which entries were of use. */
  ignores(finding: Pick<Finding, 'rule' | 'file' | 'tensors'>, checkpoint: string): boolean;
  unusedIgnores(): Finding[];
}

const NO_SETTINGS: Settings = {
  severities: new Map(),
  requirementFor: () => undefined,
  isExcluded: () => false,
  ignores: () => false,
  unusedIgnores: () => [],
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
  rules?: readonly RuleInfo[],
): Promise<Settings> {
  const path = settingsPath(cwd, named);
  const file = await readJsonFile(source, path, LIMITS.configBytes);
  if (file.state === 'absent' && named === undefined) return NO_SETTINGS;
  if (!file.json)
    throw new CannotRun(
      `${path} ${file.problem ?? (file.standIn ? `is a ${file.standIn} stand-in` : 'does not exist')}`,
    );
  // Most runs have no settings, and are spared loading the validator and the glob library.
  const { parseSettings } = await import('./settings-file.js');
  const root = topFolder(cwd);
  return parseSettings(path, file.json, rules, (own) => rebase(own, cwd, root));
}
