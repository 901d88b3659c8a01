import { posix } from 'node:path';
import { CannotRun } from '../../base/errors.js';
import { folderOf, joinPath, leavesFolder, nameOf, rebase } from '../../base/paths.js';
import { EMPTY_LISTING, listingsOf } from '../listings.js';
import type { Content, Entry, Listing, Source } from '../source.js';
import { openAttributes } from './attributes.js';
import { openBlobs } from './blobs.js';
import { openPrefetch } from './prefetch.js';
import { git, type Repository, splitNul } from './run.js';

const LINK = '120000';
const SUBMODULE = '160000';
const MOST_LINKS = 40;
const MOST_TARGET_BYTES = 4096;

interface Item {
  readonly mode: string;
  readonly oid: string;
  readonly isConflicted?: boolean;
}

interface Tree {
  readonly items: ReadonlyMap<string, Item>;
  readonly listings: ReadonlyMap<string, Listing>;
}

export interface GitTree extends Source {
  /** The symlinks with a wanted name that lead to one of `paths`, whether or not it is still there. */
  linksTo(paths: readonly string[]): Promise<string[]>;
}

function* committedItems(repository: Repository, commit: string): Iterable<[string, Item]> {
  for (const row of splitNul(git(repository, ['ls-tree', '-r', '-z', commit]))) {
    const tab = row.indexOf('\t');
    const [mode = '', , oid = ''] = row.slice(0, tab).split(' ');
    yield [row.slice(tab + 1), { mode, oid }];
  }
}

/** What a commit would hold. `ls-files` would also give the files of `git add -N`, as if they were empty. */
function* stagedItems(repository: Repository): Iterable<[string, Item]> {
  const emptyTree = git(repository, ['hash-object', '-t', 'tree', '--stdin']).trim();
  const flags = ['--cached', '-z', '--ita-invisible-in-index', '--ignore-submodules=none'];
  const fields = splitNul(git(repository, ['diff-index', ...flags, emptyTree, '--']));
  for (let i = 0; i < fields.length; i += 2) {
    const [, mode = '', , oid = '', status] = fields[i]?.split(' ') ?? [];
    yield [fields[i + 1] ?? '', { mode, oid, isConflicted: status === 'U' }];
  }
}

function readTree(repository: Repository, commit: string | undefined): Tree {
  const items = new Map(commit ? committedItems(repository, commit) : stagedItems(repository));
  return { items, listings: listingsOf(items.keys()) };
}

/**
 * The files of a commit or, without one, of the git index. Nothing is read until it is asked for.
 * `isWanted` tells the names that are likely to be read.
 */
export function openGitTree(
  repository: Repository,
  cwd: string,
  isWanted: (name: string) => boolean,
  commit?: string,
): GitTree {
  const blobs = openBlobs(repository);
  let loaded: Tree | undefined;
  const tree = (): Tree => {
    loaded ??= readTree(repository, commit);
    return loaded;
  };

  let prefetch: ReturnType<typeof openPrefetch> | undefined;
  async function openBlob(path: string, { oid }: Item): Promise<Content> {
    if (repository.fetchWith && commit) prefetch ??= openPrefetch(repository, commit, tree().items, isWanted);
    await prefetch?.(path, oid);
    return blobs.open(oid);
  }

  async function openRegular(path: string): Promise<Content | undefined> {
    const item = tree().items.get(path);
    if (item?.isConflicted) throw new CannotRun(`${path} has an unresolved merge conflict`);
    return item && item.mode !== LINK && item.mode !== SUBMODULE ? openBlob(path, item) : undefined;
  }
  const attributes = openAttributes(openRegular, (path) => tree().items.get(path)?.mode === SUBMODULE);

  /** Follows the links in a path, inside the tree, as a checkout would. */
  async function follow(path: string, visit?: (path: string) => void): Promise<string | Entry> {
    let target: string | undefined;
    for (let links = 0; links < MOST_LINKS; links++) {
      let link = path;
      while (link !== '.' && tree().items.get(link)?.mode !== LINK) link = folderOf(link);
      const item = tree().items.get(link);
      if (!item) {
        const exists = tree().items.has(path) || tree().listings.has(path);
        return exists || target === undefined ? path : { kind: 'broken-link', target, why: 'dangling' };
      }
      const blob = await openBlob(link, item);
      target = Buffer.from(await blob.read(0, Math.min(blob.size, MOST_TARGET_BYTES))).toString();
      path = posix.normalize(joinPath(folderOf(link), target) + path.slice(link.length)).replace(/\/$/, '');
      if (target.startsWith('/') || leavesFolder(path)) return { kind: 'broken-link', target, why: 'outside' };
      visit?.(path);
    }
    return { kind: 'broken-link', target: target ?? '', why: 'loop' };
  }

  return {
    isVersioned: true,
    async list(folder) {
      const path = await follow(rebase(folder, cwd, repository.root));
      return (typeof path === 'string' && tree().listings.get(path)) || EMPTY_LISTING;
    },
    async open(given) {
      const path = await follow(rebase(given, cwd, repository.root));
      if (typeof path !== 'string') return path;
      const item = tree().items.get(path);
      if (!item) return { kind: tree().listings.has(path) ? 'folder' : 'absent' };
      // A submodule's files belong to another repository.
      if (item.mode === SUBMODULE) return { kind: 'folder' };
      if (item.isConflicted) return { kind: 'unreadable', cause: 'has an unresolved merge conflict' };
      const ask = async () => ({ path: rebase(path, repository.root, cwd), filter: await attributes.filterOf(path) });
      return { kind: 'file', ...(await openBlob(path, item)), attributes: ask };
    },
    async linksTo(paths) {
      const targets = new Set(paths.map((path) => rebase(path, cwd, repository.root)));
      const found = new Set<string>();
      for (const [link, { mode }] of tree().items) {
        if (mode !== LINK || !isWanted(nameOf(link))) continue;
        // A partial clone lacks the links outside its sparse checkout, and they must not stop the run.
        await follow(link, (step) => targets.has(step) && found.add(link)).catch(() => {});
      }
      return [...found].map((link) => rebase(link, repository.root, cwd));
    },
    close() {
      attributes.close();
      blobs.close();
    },
  };
}
