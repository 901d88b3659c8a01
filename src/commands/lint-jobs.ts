import { resolve } from 'node:path';
import type { Entry } from '../data/entry.js';
import { checkCheckpoint, type RunConfig } from '../engine/check-checkpoint.js';
import type { CheckpointReport, Finding } from '../engine/report.js';
import { isError, uncheckedReport } from '../engine/report.js';
import { basisOf } from '../expect/compare.js';
import { foundBaseFact } from '../facts/adapter.js';
import { type BaseModels, type Context, openContext, type RunContext } from '../facts/context.js';
import { deepTotals } from '../facts/deep/deep.js';
import { type CheckpointRef, mainOf } from '../facts/discover.js';
import { type ModelFolder, openEarlierFolder, openFolder } from '../facts/model-folder.js';
import { isIndexUnread } from '../facts/unread.js';
import { weightFiles } from '../facts/weight-files.js';
import type { Target } from '../loaders/target.js';
import type { PluginCheck } from '../plugins/as-check.js';
import { builtInChecks } from '../rules/index.js';
import type { RunOptions } from '../settings/options.js';
import type { Settings } from '../settings/types.js';
import { Vanished } from '../sources/disk.js';
import { isInHubCache } from '../sources/linted-tree.js';
import type { Source } from '../sources/source.js';
import { groupBy } from '../util/collections.js';
import { CannotRun, codeOf } from '../util/errors.js';
import { isHubPath } from '../util/paths.js';
import { flagArguments, pathArgument } from '../util/shell.js';
import type { Changes } from './select/changes.js';
import type { Job, Workspace } from './select/workspace.js';
import { noteWithheld, withHiddenFindings } from './withheld.js';

export interface Run {
  readonly options: RunOptions;
  readonly workspace: Workspace;
  readonly plugins: readonly PluginCheck[];
  /** Those of the options, which beat the settings. */
  readonly targets: readonly Target[];
  readonly entries: readonly Entry[];
  readonly settings: Settings;
  readonly changes: Changes;
  readonly baseModels?: BaseModels;
}

export const namedTargets = (
  { targets, settings }: Pick<Run, 'targets' | 'settings'>,
  path: string,
): readonly Target[] => (targets.length ? targets : settings.targetsFor(path));

async function openBaseRevision(base: Source, { ref, movedFrom }: Job, folder: ModelFolder, runContext: RunContext) {
  const old = movedFrom ?? (await (await import('./select/history.js')).inBaseRevision(base, ref));
  // The base's weights are seldom at hand. That is no error of its own, and must not make a real one look old.
  const require = runContext.require === 'index' ? 'index' : 'pointers';
  return old && openContext(await openEarlierFolder(base, old.folder, folder), old, { ...runContext, require });
}

function fixArgumentsFor(path: string, { options, targets, workspace }: Run): string[] | undefined {
  if (isHubPath(path) || isInHubCache(resolve(workspace.cwd, path))) return undefined;
  const { baseModel, settings, plugins } = options;
  const flags = { target: targets.map(({ name }) => name), 'base-model': baseModel, settings, plugin: plugins };
  return [pathArgument(path), ...flagArguments(flags)];
}

/** What the options and the settings say of one checkpoint. */
export const configFor = (path: string, run: Pick<Run, 'plugins' | 'targets' | 'settings'>): RunConfig => ({
  checks: builtInChecks(run.plugins),
  targets: namedTargets(run, path),
  severities: run.settings.severitiesFor(path),
  isIgnored: (finding) => run.settings.ignores(finding, path),
});

/** It may read files that the targets do not need. It is only information, so trouble with those fails nothing. */
async function narrowing(before: Context | undefined, head: Context, config: RunConfig, findings: readonly Finding[]) {
  if (!before) return { narrowed: [], skipped: [] };
  const { narrowingOf } = await import('../engine/narrowing.js');
  try {
    const narrowed = await narrowingOf(before, head, { ...config, checks: builtInChecks() }, findings.some(isError));
    return { narrowed, skipped: [] };
  } catch (error) {
    if (!(error instanceof CannotRun) || error instanceof Vanished) throw error;
    const reason = `whether the change narrows where it loads: ${error.message}`;
    return { narrowed: [], skipped: [{ rule: 'unsupported-by-target', reason }] };
  }
}

async function lintJob(job: Job, folder: ModelFolder, isMain: boolean, run: Run): Promise<CheckpointReport> {
  const { options, workspace, settings, changes } = run;
  const { source, ref, mustHaveWeights } = job;
  const { path } = ref;
  const isLocal = source === workspace.local;
  const base = isLocal ? changes.base : undefined;
  const require = options.require ?? settings.requirementFor(path) ?? 'pointers';
  const shared = { require, isMain, cwd: workspace.cwd, entries: run.entries, baseModels: run.baseModels };
  const before =
    base && (await openBaseRevision(base, job, folder, { ...shared, findObjects: workspace.lfsFinder?.recall }));
  const context = await openContext(folder, ref, {
    ...shared,
    before,
    mustHaveWeights,
    previous: isLocal ? changes.previous : undefined,
    isBaseModelChanged: job.isBaseModelChanged,
    unread: job.unread,
    workTree: isLocal && options.staged ? workspace.disk : undefined,
    onProgress: options.onProgress,
    findObjects: workspace.lfsFinder?.ask,
    deep: options.deep,
    onDeepProgress: options.onDeepProgress,
  });
  const { facts } = context;
  const config: RunConfig = {
    ...configFor(path, run),
    // A rule that is asked for by name runs even if the settings turn it off.
    severities: new Map(
      [...settings.severitiesFor(path)].filter(([id, severity]) => severity !== 'off' || !options.select?.includes(id)),
    ),
    selected: options.select,
    isIgnored: (finding) => settings.ignores(finding, path, options.isForBaseline),
    isUnfolded: options.isForBaseline,
    fixArguments: fixArgumentsFor(path, run),
    frontEnd: options.frontEnd,
    isCompared: Boolean(base),
  };
  const checked = await checkCheckpoint(context, config);
  const { findings } = checked;
  const isFailed = findings.some(({ severity }) => severity === 'error' || options.failOn === 'warning');
  const change = base && !job.needsNoDiff && (await (await import('./review/diff.js')).changeOf(before, context));
  const { narrowed, skipped } = await narrowing(job.needsNoDiff ? undefined : before, context, config, findings);
  const headersFromLock = facts.headers?.filter(({ isLocked }) => isLocked).length;
  const baseModel = isMain ? await context.ask(foundBaseFact) : undefined;
  return {
    path,
    status: isFailed ? 'failed' : isIndexUnread(facts) ? 'not-checked' : 'passed',
    findings,
    basis: await context.ask(basisOf),
    ...(baseModel && { baseModel: { path: baseModel.path, origin: baseModel.origin } }),
    skipped: [...checked.skipped, ...skipped],
    targets: checked.targets,
    ignored: checked.ignored,
    shards: weightFiles(facts.files).length,
    headersRead: facts.headers?.length ?? 0,
    ...(headersFromLock && { headersFromLock }),
    ...(options.deep && { deep: await context.ask(deepTotals) }),
    ...(source === workspace.disk && !isLocal && { uncommitted: true }),
    ...change,
    ...(narrowed.length > 0 && { narrowed }),
  };
}

const unsearchedReport = ({ path, unsearched }: CheckpointRef): CheckpointReport =>
  uncheckedReport(path, {
    rule: 'missing-shard',
    reason: `models behind the link ${path}: ${unsearched}; name it, or exclude it`,
  });

/** Adds the reports on the checkpoints of one folder. */
async function lintFolder(jobs: readonly [Job, ...Job[]], run: Run, reports: Map<Job, CheckpointReport>) {
  const [{ source, ref }] = jobs;
  const { watched, withheld } = noteWithheld(source);
  const folder = await openFolder(watched, ref.folder);
  const main = mainOf(jobs.map(({ ref }) => ref));
  let whole: ModelFolder | undefined;
  for (const job of jobs) {
    const isMain = job.ref === main;
    const shown = await lintJob(job, folder, isMain, run);
    reports.set(job, shown);
    if (!withheld.size || !source.unrestricted) continue;
    whole ??= await openFolder(source.unrestricted, ref.folder);
    // A plugin could print what it is given.
    const checking = lintJob({ ...job, needsNoDiff: true }, whole, isMain, { ...run, plugins: [] });
    reports.set(job, await withHiddenFindings(shown, checking, { folder, withheld, failOn: run.options.failOn }));
  }
}

/** A file can go between any two calls of the system. */
export function explainVanished(error: unknown): never {
  const path = codeOf(error) === 'ENOENT' ? (error as NodeJS.ErrnoException).path : undefined;
  throw path ? new Vanished(path) : error;
}

/** Folder by folder and one at a time, so that memory follows the largest checkpoint and not their sum. */
export async function lintJobs(jobs: readonly Job[], run: Run): Promise<CheckpointReport[]> {
  const reports = new Map<Job, CheckpointReport>();
  const searched = jobs.filter(({ ref }) => !ref.unsearched);
  for (const [source, fromSource] of groupBy(searched, ({ source }) => source)) {
    for (const together of groupBy(fromSource, ({ ref }) => ref.folder).values())
      await lintFolder(together, run, reports).catch(explainVanished);
    source.checkUnchanged?.();
  }
  return jobs.map((job) => reports.get(job) ?? unsearchedReport(job.ref));
}
