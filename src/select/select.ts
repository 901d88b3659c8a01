import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { CannotRun } from '../base/errors.js';
import { folderOf, isHubPath, joinPath, leavesFolder, nameOf, rebase } from '../base/paths.js';
import { mayMatter } from '../folder/file-names.js';
import type { RunOptions } from '../settings/options.js';
import type { Settings } from '../settings/settings.js';
import type { Source } from '../sources/source.js';
import type { Changes } from './changes.js';
import { isTouched, touchedCheckpoints } from './touched.js';
import { noCheckpoint, type Root, type Target, targetsAt, type Workspace } from './workspace.js';

interface Selection {
  readonly targets: readonly Target[];
  readonly notes: readonly string[];
  readonly removed?: readonly string[];
}

const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** The paths under a folder, spelt from that folder as the user spelt it: through ".." or through a symlink. */
function pathsUnder(folder: string, paths: readonly string[], { cwd, local, disk }: Workspace): string[] {
  const settle = (path: string): string => (local === disk ? realPath(path) : path);
  const [from, to] = [settle(cwd), settle(resolve(cwd, folder))];
  return paths
    .map((path) => rebase(path, from, to))
    .filter((path) => !leavesFolder(path))
    .map((path) => joinPath(folder, path));
}

async function touchedTargets(root: Root, changed: readonly string[], workspace: Workspace): Promise<Target[]> {
  const { source, path } = root;
  if (changed.includes(path)) return (await targetsAt(root)) ?? [];
  const matters = changed.filter((own) => mayMatter(nameOf(own)));
  if ((await source.open(path)).kind === 'folder') {
    const touched = await touchedCheckpoints(source, path, pathsUnder(path, matters, workspace));
    return touched.map((located) => ({ source, located }));
  }
  const [target] = (await targetsAt(root)) ?? [];
  const beside = pathsUnder(folderOf(path), matters, workspace);
  return target && (await isTouched(source, target.located, beside)) ? [target] : [];
}

/** The checkpoints that a change touched, and notes on those that it moved or removed. */
async function selectChanged(
  root: Root,
  changed: readonly string[],
  previous: Source | undefined,
  workspace: Workspace,
  settings: Settings,
): Promise<Selection> {
  const targets = await touchedTargets(root, changed, workspace);
  const before = previous ? await touchedTargets({ ...root, source: previous }, changed, workspace) : [];
  const folders = new Set(targets.map(({ located }) => located.folder));
  const unfound = before
    .map(({ located }) => located)
    .filter(({ path, folder }) => !settings.isExcluded(path) && !folders.has(folder));
  if (!previous || !unfound.length) return { targets, notes: [] };
  const fates = await (await import('./history.js')).fatesOf(unfound, previous, root.source, targets);
  // A sparse checkout lacks files that nobody removed.
  const fate = root.source === workspace.disk ? 'was removed, or is not checked out' : 'was removed';
  const moves = fates.targets.flatMap(({ located, movedFrom }) =>
    movedFrom ? [`${movedFrom.path} moved to ${located.path}.`] : [],
  );
  return { ...fates, notes: [...moves, ...fates.removed.map((path) => `${path} ${fate}.`)] };
}

/** Every checkpoint under a path. Where the user named it, finding none is a mistake. */
async function selectAll(root: Root, isNamed: boolean, settings: Settings, fallback?: Source): Promise<Selection> {
  let hasExcluded = false;
  function isExcluded(path: string): boolean {
    const excluded = settings.isExcluded(path);
    hasExcluded ||= excluded;
    return excluded;
  }
  let targets = await targetsAt(root, isExcluded);
  if (!targets?.length && fallback) targets = await targetsAt({ ...root, source: fallback }, isExcluded);
  if (targets?.length) return { targets, notes: [] };
  const where = isNamed ? `${root.path} has` : 'There is';
  if (hasExcluded)
    return { targets: [], notes: [`${where} no checkpoint outside the paths that the settings exclude.`] };
  if (isNamed) throw noCheckpoint(root, targets !== undefined);
  return { targets: [], notes: [] };
}

/** Whether a tree can tell what changed at a path. It cannot for one that is new, ignored or in another repository. */
async function isKnownTo(tree: Source, path: string): Promise<boolean> {
  const { kind } = await tree.open(path);
  if (kind !== 'folder') return kind !== 'absent' && kind !== 'broken-link';
  const { files, folders } = await tree.list(path);
  return files.length + folders.length > 0;
}

/** The checkpoints to lint, each once, and what a reader should know about the others. */
export async function selectTargets(options: RunOptions, workspace: Workspace, settings: Settings, changes: Changes) {
  const { base, previous, isFull } = changes;
  const history = base ?? workspace.local;
  const changed = changes.changed?.concat((await history.linksTo?.(changes.changed, mayMatter)) ?? []);
  const named = options.paths ?? [];

  async function select(root: Root): Promise<Selection> {
    if (settings.isExcluded(root.path)) return { targets: [], notes: [`${root.path} is excluded by the settings.`] };
    const isLocal = !isHubPath(root.path);
    const isNamed = named.length > 0;
    const fallback = options.orDisk && isLocal && isNamed ? workspace.disk : undefined;
    if (!changed || !isLocal || (base && !(await isKnownTo(base, root.path))))
      return selectAll(root, isNamed, settings, fallback);
    const touched = await selectChanged(root, changed, previous, workspace, settings).catch((error) => {
      // A partial clone may lack the files of the previous commit. Trouble with the linted tree comes again.
      if (!(error instanceof CannotRun) || base) throw error;
      return selectChanged(root, changed, undefined, workspace, settings);
    });
    const isEmpty = !touched.targets.length && !touched.notes.length;
    if (!isFull && !(isNamed && isEmpty)) return touched;
    // A mistaken path must not pass as unchanged, and what only the disk has is new.
    const all = await selectAll(root, isNamed && isEmpty, settings, fallback);
    const others = all.targets
      .map((target) => ({ ...target, needsNoDiff: target.source === root.source }))
      .filter(({ needsNoDiff }) => isFull || !needsNoDiff);
    return { ...touched, targets: [...others, ...touched.targets], notes: [...touched.notes, ...all.notes] };
  }

  const targets = new Map<string, Target>();
  const notes: string[] = [];
  const removed: string[] = [];
  for (const given of named.length ? named : ['.']) {
    const selection = await select(await workspace.rootOf(given));
    notes.push(...selection.notes);
    removed.push(...(selection.removed ?? []));
    for (const target of selection.targets) {
      if (!settings.isExcluded(target.located.path)) targets.set(target.located.path, target);
    }
  }
  if (!targets.size && !notes.length)
    notes.push(changed && !isFull ? 'No checkpoint changed.' : 'No checkpoint was found.');
  return { targets: [...targets.values()], notes, removed };
}
