import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type FixPlan, planFixes } from '../../engine/plan-fixes.js';
import { openContext } from '../../facts/context.js';
import type { DeepProgress } from '../../facts/deep/progress.js';
import { mainOf } from '../../facts/discover.js';
import { openFolder } from '../../facts/model-folder.js';
import { SHOW_LINKED } from '../../facts/unread.js';
import { parseTargets } from '../../loaders/target.js';
import { loadPlugins } from '../../plugins/load.js';
import type { LintOptions } from '../../settings/options.js';
import { loadSettings, withExclusions } from '../../settings/settings.js';
import { isInHubCache, realPathOf } from '../../sources/linted-tree.js';
import { foldersAbove } from '../../sources/listings.js';
import { type NewFile, type Overlay, openOverlay } from '../../sources/overlay.js';
import type { Source } from '../../sources/source.js';
import { groupBy, unique } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { isHubAddress, joinPath, leavesFolder, rebase } from '../../util/paths.js';
import { configFor, explainVanished, type Run } from '../lint-jobs.js';
import { baseModelsOf } from '../select/base-models.js';
import { withWorkspace } from '../select/workspace.js';
import { linksText, noteWithheld } from '../withheld.js';
import { type FileChange, fileChanges } from './changes.js';
import { isPlainPath } from './journal.js';
import { type Model, merged, modelsAt } from './models.js';
import { hasJournal, previewResume, resume } from './resume.js';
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
  /** What was not read, so that nothing was fixed that rests on it. */
  readonly unread?: string;
  /** Those that were refreshed. */
  readonly locks?: readonly string[];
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
  if (isPlainPath(resolve(cwd, model.top), from(model.top))) return undefined;
  return `${path} is behind a link or has an unusual path; name the folder that it is really in`;
}

const isWritable = (model: Model, cwd: string): boolean =>
  !whyReadOnly(joinPath(model.folder, 'config.json'), model, cwd);

/** Adapters come last, so that each is held against its base model as that will be. */
async function withModels<Result>(options: FixOptions, work: (models: Model[], run: FixRun) => Promise<Result>) {
  const targets = parseTargets(options.target ?? [], 'target');
  return withWorkspace(options, async (workspace) => {
    const { cwd, disk } = workspace;
    const { checks: plugins, entries } = await loadPlugins(options.plugins ?? [], cwd);
    const { settings } = await withExclusions(await loadSettings(disk, cwd, options.settings), cwd, options.exclude);
    const found: Model[] = [];
    for (const path of unique(options.paths)) found.push(...(await modelsAt(workspace, path, settings)));
    // Of several ways to one folder the first that may be written counts.
    const realOf = ({ folder }: Model): string => realPathOf(resolve(cwd, folder));
    const models = [...groupBy(found, realOf).values()].flatMap((alike) => {
      const { folder } = alike.find((model) => isWritable(model, cwd)) ?? alike[0];
      return alike.filter((model) => model.folder === folder);
    });
    // A part that is named beside its pipeline is fixed with that.
    const wholes = new Set(models.filter(({ hasParts }) => hasParts).map(({ folder }) => folder));
    const own = models.filter(({ folder }) => !foldersAbove(folder).some((above) => wholes.has(above)));
    own.sort((a, b) => Number(a.isAdapter) - Number(b.isAdapter));
    return work(own, { workspace, plugins, targets, entries, settings });
  }).catch(explainVanished);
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
  return planFixes({
    source,
    open,
    unsafe,
    whyReadOnly: (path) => (model.isExcluded(path) ? `the settings exclude ${path}` : whyReadOnly(path, model, cwd)),
  });
}

function changesOf(overlay: Overlay, root: string, cwd: string): Change[] {
  return [...overlay].flatMap(([path, file]) => {
    if (!file) return [];
    const origin = file.origin === undefined ? undefined : rebase(file.origin, cwd, root);
    const planned = origin === undefined ? undefined : statSync(join(root, origin));
    return { ...file, path: rebase(path, cwd, root), origin, planned };
  });
}

type Planned = ModelFixes & { readonly changes: readonly Change[] };

/** Each model is planned on the tree as those before it leave it. */
async function planModels(models: readonly Model[], run: FixRun, options: FixOptions): Promise<Planned[]> {
  const { cwd, disk } = run.workspace;
  const earlier = new Map<string, NewFile | null>();
  const refs = (await Promise.all(models.map((model) => model.find(disk)))).flat();
  const afterEarlier = openOverlay(disk, earlier);
  const jobs = refs.map((ref) => ({ source: afterEarlier, ref }));
  const baseModels = await baseModelsOf(run.workspace, options.baseModel, { paths: options.paths, jobs });
  const planned: Planned[] = [];
  for (const [folder, alike] of groupBy(models, ({ folder }) => folder)) {
    if (!options.write && hasJournal(cwd, folder)) continue;
    const { watched, withheld } = noteWithheld(disk);
    const source = openOverlay(watched, earlier);
    const { overlay, applied, left } = await planModel(merged(alike), source, { ...run, baseModels }, options.unsafe);
    const files = await fileChanges(source, overlay);
    const changes = changesOf(overlay, resolve(cwd, folder), cwd);
    const unread = withheld.size ? `${linksText(withheld)}; ${SHOW_LINKED}` : undefined;
    planned.push({ folder, applied, left, files, unread, changes });
    for (const [path, file] of overlay) earlier.set(path, file);
  }
  return planned;
}

/** Applies the fixes of what a lint reports under some paths. Nothing is written without `write`. */
export async function fix(options: FixOptions): Promise<FixReport> {
  const { paths, write } = options;
  if (paths.some(isHubAddress)) throw new CannotRun('fix works on a folder on disk; download the model first');
  const cwd = resolve(options.cwd ?? '');
  const notes: string[] = [];
  const folders = await withModels(options, async (models) =>
    models.filter((model) => isWritable(model, cwd)).map(({ folder }) => folder),
  );
  for (const folder of unique(folders)) notes.push(...(await (write ? resume : previewResume)(cwd, folder)));
  // That may have renamed files, so the disk is read anew.
  const planned = await withModels(options, (models, run) => planModels(models, run, options));
  const models: ModelFixes[] = [];
  for (const { changes, ...model } of planned) {
    try {
      const locks =
        write && changes.length ? await writeChanges(cwd, model.folder, changes, options.onCopyProgress) : [];
      models.push({ ...model, locks });
    } catch (failure) {
      if (failure instanceof CannotRun) return { models, notes, failure };
      throw failure;
    }
  }
  return { models, notes };
}
