import { joinPath } from '../../util/paths.js';
import { git, type Repository, splitNul, submoduleOf, tryGit } from './run.js';

export const LINK = '120000';
export const SUBMODULE = '160000';

/** A file, a symlink or a submodule of a tree. */
export interface Item {
  readonly mode: string;
  readonly oid: string;
  readonly isConflicted?: boolean;
  /** The submodule that has the object, if the repository itself does not. */
  readonly holder?: Repository;
  /** For a submodule whose files cannot be had: why not. */
  readonly unread?: 'not-checked-out' | 'no-commit';
}

type Items = [path: string, item: Item][];

const LIST_TREE = ['ls-tree', '-r', '-z', '--full-tree'];

const treeItems = (listing: string): Items =>
  splitNul(listing).map((row) => {
    const tab = row.indexOf('\t');
    const [mode = '', , oid = ''] = row.slice(0, tab).split(' ');
    return [row.slice(tab + 1), { mode, oid }];
  });

/** What a commit would hold. `ls-files` would also give the files of `git add -N`, as if they were empty. */
function stagedItems(repository: Repository): Items {
  const emptyTree = git(repository, ['hash-object', '-t', 'tree', '--stdin']).trim();
  // Without -r, a folder outside a sparse index comes as one entry.
  const flags = ['--cached', '-r', '-z', '--ita-invisible-in-index', '--ignore-submodules=none'];
  const fields = splitNul(git(repository, ['diff-index', ...flags, emptyTree, '--']));
  const items: Items = [];
  for (let i = 0; i < fields.length; i += 2) {
    const [, mode = '', , oid = '', status] = fields[i]?.split(' ') ?? [];
    items.push([fields[i + 1] ?? '', { mode, oid, isConflicted: status === 'U' }]);
  }
  return items;
}

/** Adds the files of each submodule that is checked out, at the commit that the tree records for it. */
const withSubmodules = (repository: Repository, items: Items): Items =>
  items.flatMap(([path, item]): Items => {
    if (item.mode !== SUBMODULE) return [[path, item]];
    const holder = submoduleOf(repository, path);
    const listing = holder && tryGit(holder, [...LIST_TREE, item.oid]);
    if (!holder || listing === undefined)
      return [[path, { ...item, unread: holder ? 'no-commit' : 'not-checked-out' }]];
    const inner = withSubmodules(holder, treeItems(listing));
    return [[path, item], ...inner.map(([name, one]): Items[0] => [joinPath(path, name), { holder, ...one }])];
  });

/** By path, what a commit holds or, without one, the git index. */
export function readItems(repository: Repository, commit?: string): Map<string, Item> {
  const own = commit ? treeItems(git(repository, [...LIST_TREE, commit])) : stagedItems(repository);
  return new Map(withSubmodules(repository, own));
}

/**
 * The paths of the files in some folders, or undefined if the tree has a symlink or a submodule anywhere.
 * It is far quicker than `readItems`, and may include the files of `git add -N`.
 */
export function plainFilesIn(repository: Repository, folders: ReadonlySet<string>, commit?: string) {
  const paths: string[] = [];
  for (const row of splitNul(git(repository, commit ? [...LIST_TREE, commit] : ['ls-files', '--stage', '-z']))) {
    if (row.startsWith(LINK) || row.startsWith(SUBMODULE)) return undefined;
    const [start, slash] = [row.indexOf('\t') + 1, row.lastIndexOf('/')];
    if (folders.has(slash < 0 ? '.' : row.slice(start, slash))) paths.push(row.slice(start));
  }
  return paths;
}
