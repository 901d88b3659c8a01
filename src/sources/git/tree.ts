import { posix } from 'node:path';
import { getOrInsert, groupBy } from '../../util/collections.js';
import { CannotRun, unlessUnreadable } from '../../util/errors.js';
import { folderOf, joinPath, leavesFolder, nameOf, rebase } from '../../util/paths.js';
import { EMPTY_LISTING, foldersAbove, listingsOf } from '../listings.js';
import type { Content, Entry, Listing, Source } from '../source.js';
import { openAttributes } from './attributes.js';
import { openBlobs } from './blobs.js';
import { type Item, LINK, readItems, SUBMODULE } from './items.js';
import { openPrefetch } from './prefetch.js';
import type { Repository } from './run.js';

const MAX_LINKS = 40;
const MAX_TARGET_BYTES = 4096;
/**
 * git-annex makes a link of each file of a data set, and reading them all would take seconds.
 * @limit Symlinks in a git tree. With more, one with a suffix such as `.png` is taken for a file, unless it lies
 * beside a model.
 */
const MAX_LINKS_READ_BLINDLY = 200;

/** Such as ".png", and unlike the end of "llama-3.1". */
export const hasFileSuffix = (path: string): boolean => /.\.[a-z][a-z\d]{1,11}$/i.test(nameOf(path));

interface Tree {
  readonly items: ReadonlyMap<string, Item>;
  readonly listings: ReadonlyMap<string, Listing>;
  readonly links: number;
}

/** A submodule, or a symlink that may be a folder's, whose files the tree cannot give. */
export interface Unread {
  readonly path: string;
  readonly why: NonNullable<Item['unread']> | 'outside' | 'into-submodule' | 'stale' | 'too-large';
}

export interface GitTree extends Source {
  /** The other paths by which symlinks reach `paths`, whether or not those are still there. */
  linksTo(paths: readonly string[]): Promise<string[]>;
  /** The path with its symlinks resolved, if they stay in the tree. */
  realPath(path: string): Promise<string>;
  /** The paths of the files with this name. */
  find(name: string): string[];
  has(path: string): boolean;
  isLinkOrSubmodule(path: string): boolean;
  submodules(): string[];
  unread(): Promise<Unread[]>;
}

function readTree(repository: Repository, commit: string | undefined): Tree {
  const items = readItems(repository, commit);
  const paths = [...items.keys()];
  const isSubmodule = (path: string): boolean => items.get(path)?.mode === SUBMODULE;
  return {
    items,
    links: paths.filter((path) => items.get(path)?.mode === LINK).length,
    listings: listingsOf(
      paths.filter((path) => !isSubmodule(path)),
      paths.filter(isSubmodule),
    ),
  };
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
  const inTree = (path: string): string => rebase(path, cwd, repository.root);
  const inReport = (path: string): string => rebase(path, repository.root, cwd);
  const stores = new Map<Repository, ReturnType<typeof openBlobs>>();
  let loaded: Tree | undefined;
  const tree = (): Tree => {
    loaded ??= readTree(repository, commit);
    return loaded;
  };
  const pathsWhere = (test: (path: string, item: Item) => boolean): string[] =>
    [...tree().items].filter(([path, item]) => test(path, item)).map(([path]) => path);

  let prefetch: ReturnType<typeof openPrefetch> | undefined;
  async function openBlob(path: string, { oid, holder }: Item): Promise<Content> {
    if (repository.fetchWith && commit && !holder) {
      prefetch ??= openPrefetch(repository, commit, tree().items, isWanted);
      await prefetch(path, oid);
    }
    return getOrInsert(stores, holder ?? repository, openBlobs).open(oid);
  }

  const targets = new Map<string, Promise<string>>();
  const targetOf = (link: string, item: Item): Promise<string> =>
    getOrInsert(targets, link, async () => {
      const blob = await openBlob(link, item);
      return Buffer.from(await blob.read(0, Math.min(blob.size, MAX_TARGET_BYTES))).toString();
    });

  async function openRegular(path: string): Promise<Content | undefined> {
    const item = tree().items.get(path);
    if (item?.isConflicted) throw new CannotRun(`${path} has an unresolved merge conflict`);
    return item && item.mode !== LINK && item.mode !== SUBMODULE ? openBlob(path, item) : undefined;
  }
  const attributes = openAttributes(openRegular, (path) => tree().items.get(path)?.mode === SUBMODULE);

  /** Follows the links in a path, inside the tree, as a checkout would. */
  async function follow(path: string, visit?: (path: string) => void): Promise<string | Entry> {
    let target: string | undefined;
    for (let links = 0; links < MAX_LINKS; links++) {
      let link = path;
      while (link !== '.' && tree().items.get(link)?.mode !== LINK) link = folderOf(link);
      const item = tree().items.get(link);
      if (!item) {
        const exists = tree().items.has(path) || tree().listings.has(path);
        return exists || target === undefined ? path : { kind: 'broken-link', target, why: 'dangling' };
      }
      target = await targetOf(link, item);
      path = posix.normalize(joinPath(folderOf(link), target) + path.slice(link.length)).replace(/\/$/, '');
      if (target.startsWith('/') || leavesFolder(path)) return { kind: 'broken-link', target, why: 'outside' };
      visit?.(path);
    }
    return { kind: 'broken-link', target: target ?? '', why: 'loop' };
  }

  /** Follows the links of a path's folder first, so that a file which is not there is absent, and no broken link. */
  async function locate(path: string): Promise<string | Entry> {
    const folder = await follow(folderOf(path));
    return follow(typeof folder === 'string' && !leavesFolder(path) ? joinPath(folder, nameOf(path)) : path);
  }

  const besideModel = new Map<string, boolean>();
  const isWorthFollowing = (path: string, item?: Item): boolean =>
    item?.mode === LINK &&
    (tree().links <= MAX_LINKS_READ_BLINDLY ||
      !hasFileSuffix(path) ||
      getOrInsert(besideModel, folderOf(path), (folder) => tree().listings.get(folder)?.files.some(isWanted) ?? false));

  async function withLinkedFolders(folder: string): Promise<Listing> {
    const listing = tree().listings.get(folder) ?? EMPTY_LISTING;
    const links = new Set<string>();
    for (const name of listing.files) {
      const path = joinPath(folder, name);
      if (!isWorthFollowing(path, tree().items.get(path)) || isWanted(name)) continue;
      // A partial clone lacks the links outside its sparse checkout, and they must not stop the run.
      const end = await follow(path).catch(unlessUnreadable);
      if (typeof end === 'string' && tree().listings.has(end)) links.add(name);
    }
    if (!links.size) return listing;
    const files = listing.files.filter((name) => !links.has(name));
    return { files, folders: [...listing.folders, ...links], links: [...links] };
  }

  const listings = new Map<string, Promise<Listing>>();
  return {
    isVersioned: true,
    async list(folder) {
      const path = await follow(inTree(folder));
      return typeof path === 'string' ? getOrInsert(listings, path, withLinkedFolders) : EMPTY_LISTING;
    },
    async open(given) {
      const path = await locate(inTree(given));
      if (typeof path !== 'string') return path;
      const item = tree().items.get(path);
      if (!item || item.mode === SUBMODULE) return { kind: tree().listings.has(path) ? 'folder' : 'absent' };
      if (item.isConflicted) return { kind: 'unreadable', cause: 'has an unresolved merge conflict' };
      const submodule = item.holder && rebase(item.holder.root, repository.root, cwd);
      const ask = async () => ({ path: inReport(path), filter: await attributes.filterOf(path), submodule });
      return { kind: 'file', ...(await openBlob(path, item)), attributes: ask };
    },
    async linksTo(given) {
      const links = pathsWhere(isWorthFollowing);
      const paths = new Set(links.length ? given.map(inTree) : []);
      const pairs = [...paths].flatMap((path) => foldersAbove(path).map((folder) => ({ folder, path })));
      const below = groupBy(pairs, ({ folder }) => folder);
      const found = new Set<string>();
      for (const link of links) {
        await follow(link, (step) => {
          if ([step, ...foldersAbove(step)].some((path) => paths.has(path))) found.add(link);
          // A link to a folder above itself leads to nothing new.
          else if (!foldersAbove(link).includes(step))
            for (const { path } of below.get(step) ?? []) found.add(link + path.slice(step.length));
        }).catch(unlessUnreadable);
      }
      return [...found].map(inReport);
    },
    async realPath(given) {
      const path = await follow(inTree(given));
      return typeof path === 'string' ? inReport(path) : given;
    },
    find: (name) => pathsWhere((path) => nameOf(path) === name).map(inReport),
    has: (path) => tree().items.has(inTree(path)),
    isLinkOrSubmodule: (path) => [LINK, SUBMODULE].includes(tree().items.get(inTree(path))?.mode ?? ''),
    submodules: () => pathsWhere((_, { mode }) => mode === SUBMODULE).map(inReport),
    async unread() {
      const unread: Unread[] = [];
      for (const [path, item] of tree().items) {
        const mayBeFolder = isWorthFollowing(path, item) && !isWanted(nameOf(path));
        let isIntoUnread = false;
        const visit = (step: string): void => {
          isIntoUnread ||= foldersAbove(step).some((folder) => tree().items.get(folder)?.unread);
        };
        const end = mayBeFolder ? await follow(path, visit).catch(unlessUnreadable) : undefined;
        const isOutside = typeof end === 'object' && end.kind === 'broken-link' && end.why === 'outside';
        const why = isOutside ? 'outside' : isIntoUnread ? 'into-submodule' : item.unread;
        if (why) unread.push({ path: inReport(path), why });
      }
      return unread;
    },
    close() {
      attributes.close();
      for (const store of stores.values()) store.close();
    },
  };
}
