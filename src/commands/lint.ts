import { rebase } from '../base/paths.js';
import { withFixAdvice, withStagingAdvice } from '../engine/advice.js';
import { isNew, judge } from '../engine/judge.js';
import { loadPlugins } from '../engine/plugins.js';
import { type CheckpointReport, type Finding, findingsOf, type Report } from '../findings/report.js';
import type { Requirement } from '../folder/facts.js';
import { gather } from '../folder/gather.js';
import { weightFiles } from '../folder/weight-files.js';
import { BUILT_IN_RULES, knownRules } from '../rules/index.js';
import type { Rule } from '../rules/rule.js';
import type { Changes } from '../select/changes.js';
import { selectTargets } from '../select/select.js';
import { type Target, type Workspace, withWorkspace } from '../select/workspace.js';
import { checkOptions, type LintOptions, type RunOptions } from '../settings/options.js';
import { loadSettings, type Settings, settingsPath, settingsRoot } from '../settings/settings.js';
import type { Source } from '../sources/source.js';

interface Run {
  readonly options: RunOptions;
  readonly workspace: Workspace;
  readonly rules: readonly Rule[];
  readonly settings: Settings;
  readonly base?: Source;
}

async function gatherBase(base: Source, { located, movedFrom }: Target, require: Requirement) {
  const old = movedFrom ?? (await (await import('../select/history.js')).inBase(base, located));
  // The base's weights are seldom at hand. That is no fault of its own, and must not make a real one look old.
  return old && gather(base, old, require === 'weights' ? 'pointers' : require);
}

async function lintTarget(
  target: Target,
  { options, workspace, rules, settings, base }: Run,
): Promise<CheckpointReport> {
  const { source, located } = target;
  const { path } = located;
  const require = options.require ?? settings.requirementFor(path) ?? 'pointers';
  const facts = await gather(source, located, require, options.onProgress);
  const before = base && (await gatherBase(base, target, require));
  const judged = judge({ ...facts, base: before }, rules, settings);
  const old = before && judged.findings.length ? judge(before, rules, settings).findings : [];
  const kept = judged.findings.filter((finding) => !settings.ignores(finding, path));
  const marked = base ? kept.map((own) => ({ ...own, new: isNew(own, old) })) : kept;
  const isStaged = options.staged && source === workspace.local;
  const advised = isStaged ? await withStagingAdvice(marked, facts, workspace.disk) : marked;
  const findings = await withFixAdvice(advised, facts, workspace.cwd);
  const isFailed = findings.some(({ severity }) => severity === 'error' || options.failOn === 'warning');
  const isUnread = facts.indexFile ? !facts.indexFile.json : false;
  const isCompared = base && !target.needsNoDiff;
  return {
    path,
    status: isFailed ? 'failed' : isUnread ? 'not-checked' : 'passed',
    findings,
    skipped: judged.skipped,
    ignored: judged.findings.length - kept.length,
    shards: weightFiles(facts.files).length,
    headersRead: facts.headers?.length ?? 0,
    ...(source === workspace.disk && source !== workspace.local && { uncommitted: true }),
    ...(isCompared && { change: before ? (await import('./review/diff.js')).diffFacts(before, facts) : 'added' }),
  };
}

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

export async function runLint(options: RunOptions): Promise<Report> {
  checkOptions(options);
  return withWorkspace(options, async (workspace) => {
    const { cwd, disk, local } = workspace;
    const plugins = await loadPlugins(options.plugins ?? [], cwd, options.rules);
    // Settings are part of what is judged, unless the caller names a file, which may lie outside the repository.
    const ownTree = options.settings === undefined ? local : disk;
    const settingsTree = options.settingsRev ? await workspace.tree(options.settingsRev) : ownTree;
    const settings = await loadSettings(settingsTree, cwd, options.settings, knownRules(plugins));
    const changes = await changesOf(options, workspace);
    const { targets, notes, removed } = await selectTargets(options, workspace, settings, changes);
    const rules = [...BUILT_IN_RULES, ...plugins];
    const checkpoints: CheckpointReport[] = [];
    // One at a time, so that memory follows the largest checkpoint and not their sum.
    for (const target of targets) {
      const base = target.source === local ? changes.base : undefined;
      checkpoints.push(await lintTarget(target, { options, workspace, rules, settings, base }));
    }
    const paths = options.paths?.length ? options.paths : ['.'];
    const isWhole = paths.some((path) => rebase(path, cwd, cwd) === settingsRoot(cwd));
    const isFullRun =
      isWhole && (changes.isFull || !changes.changed) && checkpoints.every(({ status }) => status !== 'not-checked');
    const findings = isFullRun ? settings.unusedIgnores() : [];
    const summary = summaryOf(findingsOf({ checkpoints, findings }), options);
    return { version: 1, checkpoints, findings, removed, notes: [...changes.notes, ...notes], summary };
  });
}

/** Lints the checkpoints under some paths. Throws `CannotRun` where the command would exit with 2. */
export const lint = (options: LintOptions = {}): Promise<Report> => runLint(options);
