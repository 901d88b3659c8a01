import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type FixPlan, planFixes } from '../../engine/plan-fixes.js';
import { openContext } from '../../facts/context.js';
import type { DeepProgress } from '../../facts/deep/progress.js';
import { mainOf } from '../../facts/discover.js';
import { FIX_JOURNAL } from '../../facts/fix-files.js';
import { openFolder } from '../../facts/model-folder.js';
import { parseTargets } from '../../loaders/target.js';
import { loadPlugins } from '../../plugins/load.js';
import type { LintOptions } from '../../settings/options.js';
import { loadSettings, withExclusions } from '../../settings/settings.js';
import { isInHubCache } from '../../sources/linted-tree.js';
import { type NewFile, type Overlay, openOverlay } from '../../sources/overlay.js';
import type { Source } from '../../sources/source.js';
import { groupBy, unique } from '../../util/collections.js';
import { CannotRun, codeOf } from '../../util/errors.js';
import { isHubAddress, joinPath, leavesFolder, rebase } from '../../util/paths.js';
import { configFor, explainVanished, type Run } from '../lint-jobs.js';
import { baseModelsOf } from '../select/base-models.js';
import { type Workspace, withWorkspace } from '../select/workspace.js';
import { type FileChange, fileChanges } from './changes.js';
import { isPlainPath, leftoversIn, recover, statsOf } from './journal.js';
import { type Model, merged, modelsAt } from './models.js';
import { type Change, writeChanges } from './write.js';

export interface FixOptions
  extends Pick<LintOptions, 'cwd' | 'target' | 'baseModel' | 'exclude' | 'settings' | 'plugins'> {
  readonly paths: readonly string[];
  readonly write?: boolean;
  readonly unsafe?: boolean;
  readonly onCopyProgress?: (progress: DeepProgress) => void;
}

export interface ModelFixes extends Pick<FixPlan, 'applied' | 'left'> {
  readonly folder: string;
  readonly files: readonly FileChange[];
}

export interface FixReport {
  readonly models: readonly ModelFixes[];
  /** About runs that were interrupted. */
  readonly notes: readonly string[];
  /** What stopped the writing, after `models`. */
  readonly failure?: CannotRun;
}

type FixRun = Pick<Run, 'workspace' | 'plugins' | 'targets' | 'entries' | 'settings'>;

function whyReadOnly(path: string, model: Model, cwd: string): string | undefined {
  const from = (folder: string): string => rebase(path, cwd, resolve(cwd, folder));
  if (isInHubCache(resolve(cwd, path)))
    return 'it lies in the Hub cache; download the model into a folder of its own first';
  if (leavesFolder(from(model.folder))) return `${path} is outside ${model.folder}`;
  if (model.isExcluded(path)) return `the settings exclude ${path}`;
  if (isPlainPath(resolve(cwd, model.top), from(model.top))) return undefined;
  return `${path} is behind a link or has an unusual path; name the folder that it is really in`;
}

/** Adapters come last, so that each is held against its base model as that will be. */
async function withModels<Result>(options: FixOptions, work: (models: Model[], run: FixRun) => Promise<Result>) {
  const targets = parseTargets(options.target ?? [], 'target');
  return withWorkspace(options, async (workspace) => {
    const { cwd, disk } = workspace;
    const { checks: plugins, entries } = await loadPlugins(options.plugins ?? [], cwd);
    const { settings } = await withExclusions(await loadSettings(disk, cwd, options.settings), cwd, options.exclude);
    const models: Model[] = [];
    for (const path of unique(options.paths)) models.push(...(await modelsAt(workspace, path, settings)));
    models.sort((a, b) => Number(a.isAdapter) - Number(b.isAdapter));
    return work(models, { workspace, plugins, targets, entries, settings });
  }).catch(explainVanished);
}

const hasJournal = ({ folder }: Model, cwd: string): boolean => Boolean(statsOf(resolve(cwd, folder, FIX_JOURNAL)));

/** Finishes or undoes what an earlier run left or, without `write`, says that it would. */
function settle(model: Model, { cwd }: Workspace, write?: boolean): string[] {
  const { folder } = model;
  const root = resolve(cwd, folder);
  if (whyReadOnly(joinPath(folder, 'config.json'), { ...model, isExcluded: () => false }, cwd)) return [];
  if (!write && hasJournal(model, cwd)) return [`A run in ${folder} was interrupted; --write finishes it.`];
  if (!write)
    return leftoversIn(root).map((name) => `--write removes ${joinPath(folder, name)}, left by an interrupted run.`);
  try {
    return recover(root, (name) => (name === '.' ? folder : joinPath(folder, name)));
  } catch (error) {
    throw codeOf(error) ? new CannotRun(`cannot finish an interrupted run in ${folder} (${codeOf(error)})`) : error;
  }
}

async function planModel(model: Model, source: Source, run: FixRun & Pick<Run, 'baseModels'>, unsafe?: boolean) {
  const { workspace, settings, entries, baseModels } = run;
  const { cwd } = workspace;
  async function* open(tree: Source) {
    for (const [path, refs] of groupBy(await model.find(tree), ({ folder }) => folder)) {
      const folder = await openFolder(tree, path);
      for (const ref of refs) {
        const require = settings.requirementFor(ref.path) ?? 'pointers';
        const context = await openContext(folder, ref, {
          require,
          isMain: ref === mainOf(refs),
          cwd,
          entries,
          baseModels,
        });
        yield { context, config: configFor(ref.path, run) };
      }
    }
  }
  return planFixes({ source, open, unsafe, whyReadOnly: (path) => whyReadOnly(path, model, cwd) });
}

function changesOf(overlay: Overlay, root: string, cwd: string): Change[] {
  return [...overlay].flatMap(([path, file]) => {
    if (!file) return [];
    const origin = file.origin === undefined ? undefined : rebase(file.origin, cwd, root);
    const planned = origin === undefined ? undefined : statSync(join(root, origin));
    return { ...file, path: rebase(path, cwd, root), origin, planned };
  });
}

/** Applies the fixes of what a lint reports under some paths. Nothing is written without `write`. */
export async function fix(options: FixOptions): Promise<FixReport> {
  const { paths, write, unsafe } = options;
  if (paths.some(isHubAddress)) throw new CannotRun('fix works on a folder on disk; download the model first');
  const notes = await withModels(options, async (models, { workspace }) =>
    unique(models.flatMap((model) => settle(model, workspace, write))),
  );
  // That may have renamed files, so the disk is read anew.
  return withModels(options, async (models, run) => {
    const { cwd, disk } = run.workspace;
    const refs = (await Promise.all(models.map((model) => model.find(disk)))).flat();
    const planned: (ModelFixes & { changes: Change[] })[] = [];
    const earlier = new Map<string, NewFile | null>();
    const source = openOverlay(disk, earlier);
    const baseModels = await baseModelsOf(run.workspace, options.baseModel, {
      paths,
      jobs: refs.map((ref) => ({ source, ref })),
    });
    for (const [folder, alike] of groupBy(models, ({ folder }) => folder)) {
      if (!write && hasJournal(alike[0], cwd)) continue;
      const { overlay, applied, left } = await planModel(merged(alike), source, { ...run, baseModels }, unsafe);
      // A part that is named beside its pipeline has been seen to.
      if ([...overlay.keys()].some((path) => earlier.has(path))) continue;
      const files = await fileChanges(source, overlay);
      planned.push({ folder, applied, left, files, changes: changesOf(overlay, resolve(cwd, folder), cwd) });
      for (const [path, file] of overlay) earlier.set(path, file);
    }
    for (const [done, { folder, changes }] of planned.entries()) {
      try {
        if (write && changes.length)
          await writeChanges({ root: resolve(cwd, folder), shown: folder }, changes, options.onCopyProgress);
      } catch (failure) {
        if (failure instanceof CannotRun) return { models: planned.slice(0, done), notes, failure };
        throw failure;
      }
    }
    return { models: planned, notes };
  });
}
