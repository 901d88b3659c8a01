import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CheckpointReport } from '../../engine/report.js';
import { uncheckedReport } from '../../engine/report.js';
import { hasWeights, isOwnModel } from '../../facts/discover.js';
import { isForReaders } from '../../facts/roles.js';
import type { RunOptions } from '../../settings/options.js';
import type { Settings } from '../../settings/types.js';
import type { Unread } from '../../sources/git/tree.js';
import type { Source } from '../../sources/source.js';
import { unique } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { folderOf, isHubPath, joinPath, leavesFolder, nameOf, rebase } from '../../util/paths.js';
import { gitOn } from '../../util/shell.js';
import { list } from '../../util/words.js';
import type { Changes } from './changes.js';
import { touchedAmong, touchedCheckpoints } from './touched.js';
import { isSearchedFrom, isWithin, unreadFolders, whyUnread } from './unread.js';
import { hasWeightsBeside, type Job, jobsAt, noCheckpoint, type Root, type Workspace } from './workspace.js';

interface Selection {
  readonly jobs: readonly Job[];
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

async function touchedJobs(root: Root, { changed, reads }: Touch, workspace: Workspace): Promise<Job[]> {
  const { source, path } = root;
  if (changed.includes(path)) return (await jobsAt(root)) ?? [];
  const matters = changed.filter((file) => reads.length || !isForReaders(nameOf(file)));
  if ((await source.open(path)).kind === 'folder') {
    const touched = await touchedCheckpoints(source, path, pathsUnder(path, matters, workspace), reads);
    return touched.map((ref) => ({ source, ref }));
  }
  const named = ((await jobsAt(root)) ?? []).map(({ ref }) => ref);
  const touched = await touchedAmong(source, named, pathsUnder(folderOf(path), matters, workspace), reads);
  return touched.map((ref) => ({ source, ref }));
}

/** Each checkpoint once, however many links lead to its folder, and under its own path if that is among them. */
async function withoutAliases(jobs: readonly Job[]): Promise<Job[]> {
  const byRealPath = new Map<string, Job>();
  for (const job of jobs) {
    const { folder, path } = job.ref;
    const real = (await job.source.realPath?.(folder)) ?? folder;
    const key = joinPath(real, nameOf(path));
    if (real === folder || !byRealPath.has(key)) byRealPath.set(key, job);
  }
  const kept = new Set(byRealPath.values());
  return jobs.filter((job) => kept.has(job));
}

const holdWeights = (jobs: readonly Job[] = []): boolean => jobs.some(({ ref }) => hasWeights(ref));

/** A LoRA is known by its header, so one that a change empties or overwrites is known only from the tree before. */
async function unrecognized(before: readonly Job[], found: readonly Job[], source: Source): Promise<Job[]> {
  const paths = new Set(found.map(({ ref }) => ref.path));
  const jobs: Job[] = [];
  for (const { ref } of before.filter(({ ref }) => ref.standalone && !paths.has(ref.path))) {
    const names = (await source.list(ref.folder)).files.toSorted();
    if (names.includes(nameOf(ref.path))) jobs.push({ source, ref: { ...ref, names } });
  }
  return jobs;
}

/** The checkpoints that a change touched, and notes on those that it moved or removed. */
async function selectChanged(
  root: Root,
  touch: Touch,
  previous: Source | undefined,
  workspace: Workspace,
  settings: Settings,
): Promise<Selection> {
  const touchedIn = async (source?: Source): Promise<Job[]> =>
    (source ? await touchedJobs({ ...root, source }, touch, workspace) : []).filter(
      ({ ref }) => !settings.isExcluded(ref.path),
    );
  const found = await touchedIn(root.source);
  const before = await withoutAliases(await touchedIn(previous));
  const touched = [...found, ...(await unrecognized(before, found, root.source))];
  const jobs = await withoutAliases(touched);
  // One that changed its form or its format is still there, and one whose weights are gone is a finding.
  const placeOf = ({ ref }: Job): string =>
    `${ref.folder}\0${(isOwnModel(ref) ? ref.naming?.stem : ref.naming?.variant) ?? ''}`;
  const places = new Set(touched.map(placeOf));
  const unfound = before
    .filter((old) => !places.has(placeOf(old)) && !touch.unread.some(({ path }) => isWithin(path, old.ref.path)))
    .map(({ ref }) => ref);
  if (!previous || !unfound.length) return { jobs, notes: [] };
  const fates = await (await import('./history.js')).fatesOf(unfound, previous, root.source, jobs);
  // A sparse checkout lacks files that nobody removed.
  const fate = root.source === workspace.disk ? 'was removed, or is not checked out' : 'was removed';
  const moves = fates.jobs.flatMap(({ ref, movedFrom }) =>
    movedFrom ? [`${movedFrom.path} moved to ${ref.path}.`] : [],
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
  let jobs = await jobsAt(root, isExcluded);
  const onDisk = !holdWeights(jobs) && fallback && (await jobsAt({ ...root, source: fallback }, isExcluded));
  if (onDisk && (holdWeights(onDisk) || !jobs?.length)) jobs = onDisk;
  const mustHaveWeights = isNamed && !hasExcluded && !holdWeights(jobs) && !(await hasWeightsBeside(root));
  if (jobs?.length) return { jobs: jobs.map((job) => ({ ...job, mustHaveWeights })), notes: [] };
  const where = isNamed ? `${root.path} has` : 'There is';
  if (hasExcluded) return { jobs: [], notes: [`${where} no checkpoint outside the paths that are excluded.`] };
  if (isNamed) throw noCheckpoint(root, jobs !== undefined);
  return { jobs: [], notes: [] };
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
export async function selectJobs(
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
    if (settings.isExcluded(root.path)) return { jobs: [], notes: [`${root.path} is excluded.`] };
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
    const isEmpty = !holdWeights(touched.jobs) && !touched.notes.length;
    if (!isFull && !(isNamed && isEmpty)) return touched;
    // A mistaken path must not pass as unchanged, and what only the disk has is new.
    const all = await selectAll(root, isNamed && isEmpty, settings, fallback);
    if (isNamed && all.jobs.some(({ source, mustHaveWeights }) => mustHaveWeights || source !== root.source))
      return all;
    const others = isFull ? all.jobs.map((job) => ({ ...job, needsNoDiff: true })) : [];
    return { ...touched, jobs: [...others, ...touched.jobs], notes: [...touched.notes, ...all.notes] };
  }

  const jobs = new Map<string, Job>();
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
      if (selection.jobs.some(({ ref }) => isWithin(folder.path, ref.path))) continue;
      if (reach?.unread.includes(folder))
        unchecked.set(folder.path, uncheckedReport(folder.path, { rule: 'no-weights', reason: whyUnread(folder) }));
      else if (!changed || isFull) notes.push(`Not checked: ${whyUnread(folder)}.`);
    }
    notes.push(...selection.notes, ...unseenNotes(root, changes, workspace, settings));
    removed.push(...(selection.removed ?? []));
    for (const job of selection.jobs) {
      const { path, folder } = job.ref;
      if (!settings.isExcluded(path))
        jobs.set(path, { ...job, isBaseModelChanged: reach?.adapters.has(folder), unread: reasons });
    }
  }
  // With a base that could not be read, a removed checkpoint would go unnoticed.
  const isCompared = changed && !isFull && (base || options.base === undefined);
  if (!jobs.size && !unchecked.size && !notes.length)
    notes.push(
      isCompared ? 'No checkpoint changed.' : `No ${changed && !isFull ? 'changed ' : ''}checkpoint was found.`,
    );
  return { jobs: [...jobs.values()], notes, removed, unchecked: [...unchecked.values()] };
}
