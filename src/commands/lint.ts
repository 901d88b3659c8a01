import { rebase } from '../base/paths.js';
import { loadPlugins } from '../engine/plugins.js';
import { type Finding, findingsOf, type Report } from '../findings/report.js';
import { BUILT_IN_RULES, knownRules } from '../rules/index.js';
import type { Changes } from '../select/changes.js';
import { selectTargets } from '../select/select.js';
import { type Workspace, withWorkspace } from '../select/workspace.js';
import { checkOptions, type LintOptions, type RunOptions } from '../settings/options.js';
import { loadSettings, settingsPath, settingsRoot, withExclusions } from '../settings/settings.js';
import { lintTargets } from './lint-targets.js';

async function changesOf(options: RunOptions, workspace: Workspace): Promise<Changes> {
  const { base, changed, previous } = options;
  const changes: Changes =
    base === undefined
      ? { changed, previous: previous ? await workspace.tree(previous) : undefined, notes: [] }
      : await (await import('../select/changes.js')).changesSince(base, options, workspace);
  // Other settings can change the verdict on any checkpoint.
  const isFull = options.all || changes.changed?.includes(settingsPath(workspace.cwd, options.settings));
  const hasNoBase = options.onlyNew && base === undefined;
  return {
    ...changes,
    isFull,
    notes: hasNoBase ? ['There is no base, so every finding counts as new.'] : changes.notes,
  };
}

function summaryOf(findings: readonly Finding[], { failOn = 'error', onlyNew }: RunOptions): Report['summary'] {
  const errors = findings.filter(({ severity }) => severity === 'error');
  const counted = failOn === 'never' ? [] : failOn === 'error' ? errors : findings;
  const failed = counted.some((finding) => !onlyNew || finding.new !== false);
  return { errors: errors.length, warnings: findings.length - errors.length, failed };
}

function withoutWarnings({ checkpoints, findings }: Pick<Report, 'checkpoints' | 'findings'>) {
  const isError = ({ severity }: Finding): boolean => severity === 'error';
  return {
    checkpoints: checkpoints.map((checkpoint) => ({ ...checkpoint, findings: checkpoint.findings.filter(isError) })),
    findings: findings.filter(isError),
  };
}

export async function runLint(given: RunOptions): Promise<Report> {
  checkOptions(given);
  return withWorkspace(given, async (workspace) => {
    const { cwd, disk, local } = workspace;
    const { rules: plugins, entries } = await loadPlugins(given.plugins ?? [], cwd, given.rules);
    // Settings are part of what is judged, unless the caller names a file, which may lie outside the repository.
    const judgedTree = given.settings === undefined ? local : disk;
    const settingsTree = given.settingsRev ? await workspace.tree(given.settingsRev) : judgedTree;
    const stored = await loadSettings(settingsTree, cwd, given.settings, knownRules(plugins));
    const { settings, unused } = await withExclusions(stored, cwd, given.exclude);
    const options = { ...given, failOn: given.failOn ?? settings.failOn };
    const changes = await changesOf(options, workspace);
    const rules = [...BUILT_IN_RULES, ...plugins];
    const reads = rules.flatMap((rule) => rule.reads ?? []);
    const { targets, notes, removed, unchecked } = await selectTargets(options, workspace, settings, changes, reads);
    const checkpoints = await lintTargets(targets, { options, workspace, rules, entries, settings, changes });
    checkpoints.push(...unchecked);
    const paths = options.paths?.length ? options.paths : ['.'];
    const isWhole = paths.some((path) => rebase(path, cwd, cwd) === settingsRoot(cwd));
    const isSearched = changes.isFull || !changes.changed;
    const isFullRun =
      isWhole && isSearched && !given.exclude?.length && checkpoints.every(({ status }) => status !== 'not-checked');
    if (isSearched) notes.push(...unused().map((pattern) => `--exclude ${pattern} matches nothing.`));
    const found = { checkpoints, findings: isFullRun ? settings.unusedEntries() : [] };
    const shown = options.quiet && options.failOn !== 'warning' ? withoutWarnings(found) : found;
    const summary = summaryOf(findingsOf(shown), options);
    const depth = options.deep ? { deep: true as const } : {};
    return { version: 1, ...shown, removed, notes: [...changes.notes, ...notes], ...depth, summary };
  });
}

/** Lints the checkpoints under some paths. Throws `CannotRun` where the command would exit with 2. */
export const lint = (options: LintOptions = {}): Promise<Report> => runLint(options);
