import { type Finding, findingsOf, isError, type Report } from '../engine/report.js';
import { parseTargets, releaseNotes } from '../loaders/target.js';
import { loadPlugins } from '../plugins/load.js';
import { knownRules, ruleNamed } from '../rules/known.js';
import { checkOptions, type LintOptions, type RunOptions } from '../settings/options.js';
import { earlierSettings, loadSettings, settingsPath, settingsRoot, withExclusions } from '../settings/settings.js';
import type { Settings } from '../settings/types.js';
import { unique } from '../util/collections.js';
import { CannotRun } from '../util/errors.js';
import { rebase } from '../util/paths.js';
import { list } from '../util/words.js';
import { hiddenIn, hiddenNotes } from './hidden.js';
import { lintJobs, namedTargets, type Run } from './lint-jobs.js';
import { baseModelsOf } from './select/base-models.js';
import type { Changes } from './select/changes.js';
import { selectJobs } from './select/select.js';
import { type Workspace, withWorkspace } from './select/workspace.js';

async function changesOf(options: RunOptions, workspace: Workspace): Promise<Changes> {
  const { base, changed, previous } = options;
  const changes: Changes =
    base === undefined
      ? { changed, previous: previous ? await workspace.tree(previous) : undefined, notes: [] }
      : await (await import('./select/changes.js')).changesSince(base, options, workspace);
  // Other settings can change the verdict on any checkpoint.
  const isFull = options.all || changes.changed?.includes(settingsPath(workspace.cwd, options.settings));
  const hasNoBase = options.onlyNew && base === undefined;
  return {
    ...changes,
    changed: changes.changed && unique([...changes.changed, ...(changed ?? [])]),
    isFull,
    notes: hasNoBase ? ['There is no base, so every finding counts as new.'] : changes.notes,
  };
}

function summaryOf(findings: readonly Finding[], { failOn = 'error', onlyNew }: RunOptions): Report['summary'] {
  const errors = findings.filter(isError);
  const counted = failOn === 'never' ? [] : failOn === 'error' ? errors : findings;
  const failed = counted.some((finding) => !onlyNew || finding.new !== false);
  const withFix = (safety: string): number => findings.filter(({ fix }) => fix?.safety === safety).length;
  const fixes = { safe: withFix('safe'), unsafe: withFix('unsafe') };
  return {
    errors: errors.length,
    warnings: findings.length - errors.length,
    ...(fixes.safe + fixes.unsafe > 0 && { fixes }),
    failed,
  };
}

function withoutWarnings({ checkpoints, findings }: Pick<Report, 'checkpoints' | 'findings'>) {
  return {
    checkpoints: checkpoints.map((checkpoint) => ({ ...checkpoint, findings: checkpoint.findings.filter(isError) })),
    findings: findings.filter(isError),
  };
}

/** Selects and lints, with one version of the settings. */
async function lintWith(stored: Settings, { options: given, ...run }: Omit<Run, 'settings'>) {
  const { settings, unused } = await withExclusions(stored, run.workspace.cwd, given.exclude);
  const options = { ...given, failOn: given.failOn ?? settings.failOn };
  const reads = run.plugins.flatMap(({ reads }) => reads);
  const { jobs, notes, removed, unchecked } = await selectJobs(options, run.workspace, settings, run.changes, reads);
  const baseModels = await baseModelsOf(run.workspace, options.baseModel, { paths: options.paths, jobs });
  const checkpoints = [...(await lintJobs(jobs, { ...run, options, settings, baseModels })), ...unchecked];
  if (baseModels.named && checkpoints.length && !checkpoints.some(({ baseModel }) => baseModel))
    notes.push(`No PEFT adapter was checked, so the base model ${baseModels.named.path} was not used.`);
  return { options, checkpoints, notes, removed, unused: unused() };
}

/** Lints the same tree with the settings from before the change, and compares. */
async function hiddenByChange(
  present: Awaited<ReturnType<typeof lintWith>>,
  run: Omit<Run, 'settings'>,
): Promise<Pick<Report, 'hidden' | 'notes'>> {
  const { options, workspace, changes } = run;
  const file = settingsPath(workspace.cwd, options.settings);
  if (options.settingsRev || !changes.changed?.includes(file)) return { notes: [] };
  const unknown = (cause: string) => ({ notes: [`What the change to ${file} hides is not known: ${cause}.`] });
  if (!changes.previous && (options.base !== undefined || options.frontEnd === 'action'))
    return unknown('the base cannot be read');
  try {
    const earlier = await lintWith(await earlierSettings(changes.previous, workspace.cwd, options.settings), run);
    const hidden = hiddenIn(earlier.checkpoints, present.checkpoints);
    const findings = findingsOf({ ...present, findings: [] });
    const isExcused = summaryOf(findings, earlier.options).failed && !summaryOf(findings, present.options).failed;
    const excuse = `The change to ${file} sets failOn to ${present.options.failOn ?? 'error'}, without which this run fails.`;
    if (!hidden.length && !isExcused) return { notes: [] };
    return { hidden, notes: [...(isExcused ? [excuse] : []), ...hiddenNotes(hidden, file)] };
  } catch (error) {
    // The change may exclude a folder just because it cannot be read.
    if (error instanceof CannotRun) return unknown(error.message);
    throw error;
  }
}

export async function runLint(given: RunOptions): Promise<Report> {
  checkOptions(given);
  const targets = parseTargets(given.target ?? [], 'target');
  return withWorkspace(given, async (workspace) => {
    const { cwd, disk, local } = workspace;
    const { checks: plugins, entries } = await loadPlugins(given.plugins ?? [], cwd, given.rules);
    // Settings are part of what is checked, unless the caller names a file, which may lie outside the repository.
    const lintedRevision = given.settings === undefined ? local : disk;
    const settingsTree = given.settingsRev ? await workspace.tree(given.settingsRev) : lintedRevision;
    const rules = knownRules(plugins);
    for (const id of given.select ?? []) ruleNamed(id, rules);
    const settings = await loadSettings(settingsTree, cwd, given.settings, rules);
    const changes = await changesOf(given, workspace);
    const run = { options: given, workspace, plugins, targets, entries, changes };
    const linted = await lintWith(settings, run);
    const { options, checkpoints, notes, removed, unused } = linted;
    const paths = options.paths?.length ? options.paths : ['.'];
    const isWhole = paths.some((path) => rebase(path, cwd, cwd) === settingsRoot(cwd));
    const isSearched = changes.isFull || !changes.changed;
    const isFullRun =
      isWhole && isSearched && !given.exclude?.length && checkpoints.every(({ status }) => status !== 'not-checked');
    if (isSearched) notes.push(...unused.map((pattern) => `--exclude ${pattern} matches nothing.`));
    const named = checkpoints.flatMap(({ path }) => namedTargets({ targets, settings }, path));
    notes.push(...unique(named.flatMap(releaseNotes)));
    if (given.select) notes.push(`Only the findings of ${list(given.select, 10)} are shown.`);
    const unusedEntries = isFullRun ? settings.unusedEntries() : [];
    const found = { checkpoints, findings: unusedEntries.filter(({ rule }) => given.select?.includes(rule) ?? true) };
    const shown = options.quiet && options.failOn !== 'warning' ? withoutWarnings(found) : found;
    const hiding = await hiddenByChange(linted, run);
    return {
      version: 1,
      ...shown,
      ...(named.length > 0 && { targets: unique(named.map(({ name }) => name)) }),
      removed,
      ...hiding,
      notes: [...hiding.notes, ...changes.notes, ...notes],
      ...(options.deep && { deep: true }),
      summary: summaryOf(findingsOf(shown), options),
    };
  });
}

/** Lints the checkpoints under some paths. Throws `CannotRun` where the command would exit with 2. */
export const lint = (options: LintOptions = {}): Promise<Report> => runLint(options);
