import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CheckpointReport } from '../../engine/report.js';
import { hasWeights, isGguf } from '../../facts/discover.js';
import { isForReaders } from '../../facts/roles.js';
import type { RunOptions } from '../../settings/options.js';
import type { Settings } from '../../settings/settings.js';
import type { GitTree, Unread } from '../../sources/git/tree.js';
import type { Source } from '../../sources/source.js';
import { unique } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { folderOf, isHubPath, joinPath, leavesFolder, nameOf, rebase } from '../../util/paths.js';
import { gitOn } from '../../util/shell.js';
import { list } from '../../util/words.js';
import type { Changes } from './changes.js';
import { touchedAmong, touchedCheckpoints } from './touched.js';
import { isSearchedFrom, isWithin, unreadFolders, unreadReport, whyUnread } from './unread.js';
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

/** What a change reaches, and the files that rules ask for by name. */
interface Touch {
  readonly changed: readonly string[];
  readonly reads: readonly string[];
  readonly unread: readonly Unread[];
}

async function touchedTargets(root: Root, { changed, reads }: Touch, workspace: Workspace): Promise<Target[]> {
  const { source, path } = root;
  if (changed.includes(path)) return (await targetsAt(root)) ?? [];
  const matters = changed.filter((file) => reads.length || !isForReaders(nameOf(file)));
  if ((await source.open(path)).kind === 'folder') {
    const touched = await touchedCheckpoints(source, path, pathsUnder(path, matters, workspace), reads);
    return touched.map((located) => ({ source, located }));
  }
  const named = ((await targetsAt(root)) ?? []).map(({ located }) => located);
  const touched = await touchedAmong(source, named, pathsUnder(folderOf(path), matters, workspace), reads);
  return touched.map((located) => ({ source, located }));
}

/** Each checkpoint once, however many links lead to its folder, and under its own path if that is among them. */
async function withoutAliases(targets: readonly Target[], { cwd }: Workspace): Promise<Target[]> {
  const byRealPath = new Map<string, Target>();
  for (const target of targets) {
    const { folder, path } = target.located;
    const tree: Partial<GitTree> = target.source;
    const real = (await tree.realPath?.(folder)) ?? rebase(realPath(resolve(cwd, folder)), cwd, realPath(cwd));
    const key = joinPath(real, nameOf(path));
    if (real === folder || !byRealPath.has(key)) byRealPath.set(key, target);
  }
  const kept = new Set(byRealPath.values());
  return targets.filter((target) => kept.has(target));
}

const holdWeights = (targets: readonly Target[] = []): boolean => targets.some(({ located }) => hasWeights(located));

/** The checkpoints that a change touched, and notes on those that it moved or removed. */
async function selectChanged(
  root: Root,
  touch: Touch,
  previous: Source | undefined,
  workspace: Workspace,
  settings: Settings,
): Promise<Selection> {
  const touchedIn = async (source?: Source): Promise<Target[]> =>
    (source ? await touchedTargets({ ...root, source }, touch, workspace) : []).filter(
      ({ located }) => !settings.isExcluded(located.path),
    );
  const touched = await touchedIn(root.source);
  const targets = await withoutAliases(touched, workspace);
  const before = await withoutAliases(await touchedIn(previous), workspace);
  // One that changed its form or its format is still there, and one that lost its weights is a finding.
  const placeOf = ({ located }: Target): string =>
    `${located.folder}\0${(isGguf(located) ? located.naming?.stem : located.naming?.variant) ?? ''}`;
  const places = new Set(touched.map(placeOf));
  const unfound = before
    .filter((old) => !places.has(placeOf(old)) && !touch.unread.some(({ path }) => isWithin(path, old.located.path)))
    .map(({ located }) => located);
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
  const onDisk = !holdWeights(targets) && fallback && (await targetsAt({ ...root, source: fallback }, isExcluded));
  if (onDisk && (holdWeights(onDisk) || !targets?.length)) targets = onDisk;
  const mustHaveWeights = isNamed && !hasExcluded && !holdWeights(targets);
  if (targets?.length) return { targets: targets.map((target) => ({ ...target, mustHaveWeights })), notes: [] };
  const where = isNamed ? `${root.path} has` : 'There is';
  if (hasExcluded) return { targets: [], notes: [`${where} no checkpoint outside the paths that are excluded.`] };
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

/** Changes that a sparse checkout hides. Where git cannot give the base either, nothing at all is known of them. */
function unseenNotes({ path }: Root, { unseen = [], base }: Changes, workspace: Workspace, settings: Settings) {
  const files = unseen.length && !isHubPath(path) ? pathsUnder(path, unseen, workspace) : [];
  const folders = unique(files.filter((file) => !settings.isExcluded(file)).map(folderOf));
  if (!folders.length) return [];
  const cause = `the change to ${list(folders)} lies outside the sparse checkout`;
  const add = gitOn(['sparse-checkout', 'add'], folders);
  if (!base) throw new CannotRun(`${cause}, and this clone lacks its files; add it with ${add}`);
  return [`Not linted: ${cause}; pass --rev HEAD.`];
}

/** The checkpoints to lint, each once, and what a reader should know about the others. */
export async function selectTargets(
  options: RunOptions,
  workspace: Workspace,
  settings: Settings,
  changes: Changes,
  reads: readonly string[] = [],
) {
  const { base, previous, isFull } = changes;
  const unread = await unreadFolders(workspace, changes);
  const reach = changes.changed && (await (await import('./reach.js')).reachOf(changes, unread, workspace));
  const changed = reach?.paths;
  const named = options.paths ?? [];
  const reasons = new Map(unread.filter(({ why }) => why !== 'stale').map((one) => [one.path, whyUnread(one)]));

  async function select(root: Root): Promise<Selection> {
    if (settings.isExcluded(root.path)) return { targets: [], notes: [`${root.path} is excluded.`] };
    const isLocal = !isHubPath(root.path);
    const isNamed = named.length > 0;
    const fallback = options.orDisk && isLocal && isNamed ? workspace.disk : undefined;
    if (!changed || !isLocal || (base && !(await isKnownTo(base, root.path))))
      return selectAll(root, isNamed, settings, fallback);
    const touched = await selectChanged(root, { changed, reads, unread }, previous, workspace, settings).catch(
      (error) => {
        // A partial clone may lack the files of the previous commit. Trouble with the linted tree comes again.
        if (!(error instanceof CannotRun) || base) throw error;
        return selectChanged(root, { changed, reads, unread }, undefined, workspace, settings);
      },
    );
    const isEmpty = !holdWeights(touched.targets) && !touched.notes.length;
    if (!isFull && !(isNamed && isEmpty)) return touched;
    // A mistaken path must not pass as unchanged, and what only the disk has is new.
    const all = await selectAll(root, isNamed && isEmpty, settings, fallback);
    if (isNamed && all.targets.some(({ source, mustHaveWeights }) => mustHaveWeights || source !== root.source))
      return all;
    const others = isFull ? all.targets.map((target) => ({ ...target, needsNoDiff: true })) : [];
    return { ...touched, targets: [...others, ...touched.targets], notes: [...touched.notes, ...all.notes] };
  }

  const targets = new Map<string, Target>();
  const notes: string[] = [];
  const removed: string[] = [];
  const unchecked = new Map<string, CheckpointReport>();
  for (const given of named.length ? named : ['.']) {
    const root = await workspace.rootOf(given);
    const hidden = unique([...unread, ...(reach?.unread ?? [])]).filter(
      ({ path }) => isSearchedFrom(root.path, path) && !settings.isExcluded(path),
    );
    const selection = await select(root).catch((error) => {
      const holder = unread.find(({ path }) => isWithin(path, root.path));
      throw holder && error instanceof CannotRun ? new CannotRun(whyUnread(holder)) : error;
    });
    for (const folder of hidden) {
      // The Action reads a named path from the disk when the commit has nothing there.
      if (selection.targets.some(({ located }) => isWithin(folder.path, located.path))) continue;
      if (reach?.unread.includes(folder)) unchecked.set(folder.path, unreadReport(folder));
      else if (!changed || isFull) notes.push(`Not checked: ${whyUnread(folder)}.`);
    }
    notes.push(...selection.notes, ...unseenNotes(root, changes, workspace, settings));
    removed.push(...(selection.removed ?? []));
    for (const target of selection.targets) {
      const { path, folder } = target.located;
      if (!settings.isExcluded(path))
        targets.set(path, { ...target, isBaseChanged: reach?.adapters.has(folder), unread: reasons });
    }
  }
  // With a base that could not be read, a removed checkpoint would go unnoticed.
  const isCompared = changed && !isFull && (base || options.base === undefined);
  if (!targets.size && !unchecked.size && !notes.length)
    notes.push(
      isCompared ? 'No checkpoint changed.' : `No ${changed && !isFull ? 'changed ' : ''}checkpoint was found.`,
    );
  return { targets: [...targets.values()], notes, removed, unchecked: [...unchecked.values()] };
}
