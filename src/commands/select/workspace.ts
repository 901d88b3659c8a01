import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import type { RunContext } from '../../facts/context.js';
import { type CheckpointRef, hasWeights } from '../../facts/discover.js';
import { checkpointsOfFile } from '../../facts/named-file.js';
import { hasParts, mayMatter } from '../../facts/roles.js';
import { searchFolder } from '../../facts/search.js';
import type { RunOptions } from '../../settings/options.js';
import { openDisk } from '../../sources/disk.js';
import type { GitTree } from '../../sources/git/tree.js';
import { openLfs } from '../../sources/lfs/lfs.js';
import type { ObjectFinder } from '../../sources/lfs/presence.js';
import { type LintedTree, lintedTree } from '../../sources/linted-tree.js';
import type { Source } from '../../sources/source.js';
import { getOrInsert } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { folderOf, isHubAddress, isHubPath, nameOf, rebase } from '../../util/paths.js';

/** A path that the user named, with the source that it is read from. */
export interface Root {
  readonly source: Source;
  readonly path: string;
}

export interface Job extends Pick<RunContext, 'isBaseModelChanged' | 'unread' | 'mustHaveWeights'> {
  readonly source: Source;
  readonly ref: CheckpointRef;
  /** Where the base has it, after a move. */
  readonly movedFrom?: CheckpointRef;
  /** It is unchanged, or nothing is left of it to compare. */
  readonly needsNoDiff?: boolean;
}

/** The sources of one run. Git and the network cost start-up time, so their code loads only when it is needed. */
export interface Workspace {
  readonly cwd: string;
  readonly disk: Source;
  readonly linted: LintedTree;
  /** The disk, the git index or a commit, as the options say. */
  readonly local: Source & Partial<GitTree>;
  /** A commit or, without one, the git index. */
  tree(revision?: string): Promise<GitTree>;
  rootOf(path: string): Promise<Root>;
  /** Absent for the git index, whose objects cannot have been pushed yet. */
  readonly lfsFinder?: ObjectFinder;
}

/** A shell's `$PWD/a` may reach the working directory through a symlink, which `cwd` never has and git cannot follow. */
function localPath(given: string, cwd: string): string {
  for (let start = given; isAbsolute(start) && start !== dirname(start); start = dirname(start)) {
    if (existsSync(start) && realpathSync(start) === cwd) return rebase(given, start, start);
  }
  return rebase(given, cwd, cwd);
}

export async function withWorkspace<Result>(
  options: RunOptions,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const { staged, rev, gitFetch } = options;
  if (staged && rev !== undefined) throw new CannotRun('--staged and --rev exclude each other');
  const cwd = resolve(options.cwd ?? '');
  const lfs = openLfs({ cwd, fetch: options.lfs ?? 'none', server: options.lfsServer });
  const opened: Pick<Source, 'close'>[] = [lfs];
  const track = <Opened extends Source>(source: Opened): Opened => {
    opened.push(source);
    return source;
  };
  async function tree(revision?: string): Promise<GitTree> {
    const { requireCommit, requireRepository, requireWorkTree } = await import('../../sources/git/repository.js');
    const { openGitTree } = await import('../../sources/git/tree.js');
    const repository = requireRepository(cwd, gitFetch);
    if (revision === undefined) requireWorkTree(repository);
    const commit = revision === undefined ? undefined : requireCommit(repository, revision);
    return track({ ...openGitTree(repository, cwd, mayMatter, commit), cwd, openLfs: lfs.openLfs });
  }
  const hubs = new Map<string, Promise<Source>>();
  try {
    const linted = lintedTree(cwd, options);
    const disk = openDisk(cwd, linted, { openLfs: lfs.openLfs });
    const local = staged || rev !== undefined ? await tree(rev) : disk;
    async function rootOf(given: string): Promise<Root> {
      if (!isHubAddress(given)) {
        const path = localPath(given, cwd);
        linted.add(path);
        return { source: local, path };
      }
      const { openHub, readHubAddress } = await import('../../sources/hub/hub.js');
      const address = readHubAddress(given);
      return {
        source: await getOrInsert(hubs, address.prefix, () =>
          openHub(address).then((hub) => track({ ...hub, prefersLock: options.lfs !== 'headers' })),
        ),
        path: address.path,
      };
    }
    return await work({ cwd, disk, linted, local, tree, rootOf, lfsFinder: staged ? undefined : lfs.finder });
  } finally {
    for (const source of opened) source.close?.();
  }
}

/** The checkpoints under a folder, or those that a file stands for. Undefined when there is no such path. */
export async function jobsAt({ source, path }: Root, isExcluded = (_: string) => false): Promise<Job[] | undefined> {
  const { kind } = await source.open(path);
  if (kind === 'absent') return undefined;
  const found =
    kind === 'folder' ? await searchFolder(source, path, isExcluded) : await checkpointsOfFile(source, path);
  return found.filter((ref) => !isExcluded(ref.path)).map((ref) => ({ source, ref }));
}

/** A pipeline or an embedder that is named by its list of parts has its weights in the folders beside that. */
export const hasWeightsBeside = async ({ source, path }: Root): Promise<boolean> =>
  hasParts([nameOf(path)]) && (await searchFolder(source, folderOf(path), () => false)).some(hasWeights);

export const noCheckpoint = ({ source, path }: Root, exists: boolean): CannotRun =>
  new CannotRun(
    exists
      ? `no checkpoint under ${path}: found no index, no weights under a usual name and no model's config`
      : `${path} does not exist${source.isVersioned && !isHubPath(path) ? ' in what was read from git' : ''}`,
  );

/** The checkpoints under a path that have weights, and those others that `isWanted`. */
export async function requireJobs(
  workspace: Workspace,
  path: string,
  isWanted?: (job: Job) => boolean,
): Promise<Job[]> {
  const root = await workspace.rootOf(path);
  const jobs = await jobsAt(root);
  const weighted = jobs?.filter((job) => !job.ref.isWeightless || isWanted?.(job));
  if (weighted?.length) return weighted;
  if (jobs?.length) throw new CannotRun(`${root.path} has no weights that shard-lint reads`);
  throw noCheckpoint(root, jobs !== undefined);
}
