import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isForReaders, mayMatter } from '../../facts/roles.js';
import { pointerIn } from '../../formats/pointer.js';
import type { RunOptions } from '../../settings/options.js';
import { settingsPath } from '../../settings/settings.js';
import {
  changedBetween,
  changedInIndex,
  commitOf,
  maybeChangedOnDisk,
  mergeBaseOf,
  requireUsable,
  skippedOnDisk,
} from '../../sources/git/history.js';
import { requireCommit, requireRepository, requireWorkTree } from '../../sources/git/repository.js';
import { type Repository, submoduleOf, tryGit } from '../../sources/git/run.js';
import type { GitTree } from '../../sources/git/tree.js';
import type { Content, Entry } from '../../sources/source.js';
import { repositoryRoot } from '../../sources/work-tree.js';
import { CannotRun, unlessUnreadable } from '../../util/errors.js';
import { sha256 } from '../../util/hash.js';
import { folderOf, isHubAddress, nameOf, rebase } from '../../util/paths.js';
import { commandLine, pathArgument } from '../../util/shell.js';
import { fetchCommand } from './fetch-command.js';
import type { Workspace } from './workspace.js';

export interface Changes {
  /** Report paths. Undefined when they are unknown, and everything is to be linted. */
  readonly changed?: readonly string[];
  /** Those of them that a sparse checkout keeps off the disk, where that is what is linted. */
  readonly unseen?: readonly string[];
  /** Likewise, the submodules that moved in git and not on the disk. */
  readonly stale?: readonly string[];
  /** Unchanged checkpoints are linted too. */
  readonly isFull?: boolean;
  /** The tree before the change. */
  readonly previous?: GitTree;
  /** The same, where checkpoints are compared with it. */
  readonly base?: GitTree;
  readonly notes: readonly string[];
}

/** @limit Bytes of a file that `--base` compares on disk. A larger one with a new timestamp counts as changed. */
const MAX_COMPARED_BYTES = 32_000_000;

const hashOf = async ({ read, size }: Content): Promise<string> => sha256(await read(0, size));

/** Whether a file on disk is what git has, or what git has an LFS pointer to. */
async function isSame(inGit: Entry, onDisk: Entry): Promise<boolean> {
  if (inGit.kind === 'broken-link' && onDisk.kind === 'broken-link') return inGit.target === onDisk.target;
  if (inGit.kind !== 'file' || onDisk.kind !== 'file' || onDisk.size > MAX_COMPARED_BYTES) return false;
  if (inGit.size === onDisk.size) return (await hashOf(inGit)) === (await hashOf(onDisk));
  const pointer = await pointerIn(inGit);
  return pointer?.size === onDisk.size && pointer.oid === (await hashOf(onDisk));
}

/** The changed files of those folders whose model files a sparse checkout leaves out. */
function unseenAmong(changed: readonly string[], repository: Repository, cwd: string): string[] {
  const absent = skippedOnDisk(repository).filter(
    (path) => mayMatter(nameOf(path)) && !existsSync(resolve(repository.root, path)),
  );
  const folders = new Set(absent.map((path) => folderOf(rebase(path, repository.root, cwd))));
  return changed.filter((path) => mayMatter(nameOf(path)) && folders.has(folderOf(path)));
}

/** What is not committed in the submodules that are checked out. */
const changedInSubmodules = (base: GitTree, repository: Repository, cwd: string): string[] =>
  base.submodules().flatMap((path) => {
    const submodule = submoduleOf(repository, rebase(path, cwd, repository.root));
    if (!submodule || !commitOf(submodule, 'HEAD')) return [];
    return maybeChangedOnDisk(submodule, 'HEAD').map((file) => rebase(file, submodule.root, cwd));
  });

/** The submodules that moved in git, while their checkouts are still where the base has them. */
function staleSubmodules(base: GitTree, commit: string, repository: Repository, cwd: string): string[] {
  const paths = base.submodules().map((path) => rebase(path, cwd, repository.root));
  const staged = new Set(paths.length ? changedInIndex(repository, commit) : []);
  const isStale = (path: string): boolean => {
    const submodule = staged.has(path) && submoduleOf(repository, path);
    return Boolean(submodule && commitOf(submodule, 'HEAD') === tryGit(repository, ['rev-parse', `${commit}:${path}`]));
  };
  return paths.filter(isStale).map((path) => rebase(path, repository.root, cwd));
}

/** What to say where the base is given as a model, and not as a revision. */
function adviceToDiff(revision: string, cwd: string, path = '.'): string | undefined {
  if (!isHubAddress(revision) && !(revision && existsSync(resolve(cwd, revision)))) return undefined;
  return `--base takes a git revision; to compare two models, run \`${commandLine(['diff', ...[revision, path].map(pathArgument)])}\``;
}

/** What differs from the merge base with `revision`. If that base cannot be had, the lint goes on and a note says so. */
export async function changesSince(revision: string, options: RunOptions, workspace: Workspace): Promise<Changes> {
  const { cwd, disk, local } = workspace;
  const toDiff = adviceToDiff(revision, cwd, options.paths?.[0]);
  if (toDiff && !repositoryRoot(cwd)) throw new CannotRun(toDiff);
  const repository = requireRepository(cwd, options.gitFetch);
  if (options.rev === undefined) requireWorkTree(repository);
  const head = options.rev === undefined ? commitOf(repository, 'HEAD') : requireCommit(repository, options.rev);
  if (!head) requireUsable(repository);
  const named = commitOf(repository, revision);
  if (!named) {
    const command = fetchCommand(revision);
    const fetch = command ? `fetch it with \`${command}\`` : 'fetch it first';
    const effect = 'every checkpoint was linted and nothing was compared';
    return { notes: [`The base ${revision} is not in this clone, so ${effect}; ${toDiff ?? fetch}.`] };
  }
  // A shallow clone has no history between the two, and comparing them directly only finds more changes.
  const commit = (head && mergeBaseOf(repository, named, head)) || named;
  const changedPaths = (): string[] => {
    if (local === disk) return maybeChangedOnDisk(repository, commit);
    return options.staged || !head ? changedInIndex(repository, commit) : changedBetween(repository, commit, head);
  };
  const settings = settingsPath(cwd, options.settings);
  let changed: string[] | undefined;
  let unseen: string[] = [];
  try {
    changed = changedPaths().map((path) => rebase(path, repository.root, cwd));
    if (local === disk) unseen = unseenAmong(changed, repository, cwd);
    const base = await workspace.tree(commit);
    const stale = local === disk ? staleSubmodules(base, commit, repository, cwd) : [];
    if (local === disk) changed = [...changed, ...stale, ...changedInSubmodules(base, repository, cwd)];
    const same = new Set<string>();
    for (const path of changed) {
      const isNeeded = path === settings || mayMatter(nameOf(path));
      if (!isNeeded && (local !== disk || isForReaders(nameOf(path)))) continue;
      // This also shows now, and not in the middle of the lint, whether a partial clone has the base's files.
      const before = await (isNeeded ? base.open(path) : base.open(path).catch(unlessUnreadable));
      if (before && local === disk && (await isSame(before, await disk.open(path)))) same.add(path);
    }
    return { changed: changed.filter((path) => !same.has(path)), unseen, stale, base, previous: base, notes: [] };
  } catch (error) {
    if (!(error instanceof CannotRun)) throw error;
    const effect = `${changed ? '' : 'every checkpoint was linted and '}nothing was compared`;
    return { changed, unseen, notes: [`The base ${revision} cannot be read, so ${effect}: ${error.message}.`] };
  }
}
