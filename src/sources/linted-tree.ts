import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { getOrInsert } from '../util/collections.js';
import { leavesFolder } from '../util/paths.js';
import { repositoryRoot } from './work-tree.js';

/** The files whose text may be shown. A model's links can lead to any file of this machine. */
export interface LintedTree {
  /** Adds a path that is linted, relative to the working directory. */
  add(path: string): void;
  /** For the absolute path of a file that exists. */
  holds(path: string): boolean;
  /** Whether a place lies in one of the trees around a linted folder. Both are absolute. */
  surrounds(folder: string, place: string): boolean;
}

const HUB_REPOSITORY = /\/(models|datasets|spaces)--[^/]+\/(blobs\/[^/]+|snapshots\/.+)$/;
const HUB_SHARED_BLOB = /\/blobs\/[0-9a-f]{2}\/[0-9a-f]{64}$/;
const GIT_OBJECT = /\.git\/(.+\/)?(annex|lfs)\/objects\//;
const GIT_FOLDER = /(^|\/)\.git(\/|$)/i;
const HUB_TOKEN = /^(token|stored_tokens)$/i;

const slashed = (path: string): string => path.replaceAll(sep, '/');

/** Node's own version drops the `link/..` in a target without following the link, as the system does not. */
export const realPathOf = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

/** A snapshot stands for one commit on the Hub, and other programs rely on that. */
export const isInHubCache = (path: string): boolean =>
  /\/models--[^/]+\/(snapshots|blobs)(\/|$)/.test(slashed(realPathOf(dirname(path))));

/** Stores that hold nothing but the files of models and data sets. */
function isInStore(real: string): boolean {
  if ([HUB_REPOSITORY, HUB_SHARED_BLOB, GIT_OBJECT].some((pattern) => pattern.test(slashed(real)))) return true;
  return basename(dirname(real)) === 'blobs' && existsSync(join(real, '../../snapshots'));
}

function isInside(folder: string, real: string): boolean {
  const rest = slashed(relative(folder, real));
  return !leavesFolder(rest) && !isAbsolute(rest) && !GIT_FOLDER.test(rest);
}

/** A home folder that is kept in git is no model's tree. */
function workTreeOf(folder: string): string | undefined {
  const root = repositoryRoot(folder);
  return root === realPathOf(homedir()) ? undefined : root;
}

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

export function lintedTree(cwd: string, options: { paths?: readonly string[]; frontEnd?: string }): LintedTree {
  const named = new Set<string>();
  /** The folders that the user's own paths pass through. A link among them is the user's, and not a model's. */
  const given = new Set<string>();
  const surroundings = new Map<string, string[]>();
  let isCwdLinted = false;

  function addGiven(folder: string): void {
    for (let step = folder; !given.has(step); step = dirname(step)) given.add(step);
  }
  addGiven(cwd);

  /** A folder where it would be if a model had no links, and the trees around it. */
  function treesAround(folder: string): string[] {
    let start = folder;
    while (!given.has(start) && start !== dirname(start)) start = dirname(start);
    const realStart = realPathOf(start);
    const own = join(realStart, relative(start, folder));
    const nearest = workTreeOf(own) ?? (isCwdLinted ? realPathOf(cwd) : undefined);
    const isInGit = GIT_FOLDER.test(slashed(relative(start, folder)));
    return [isInGit ? undefined : own, nearest, workTreeOf(realStart), ...named].filter((tree) => tree !== undefined);
  }

  return {
    add(path) {
      surroundings.clear();
      // A pull request can turn a path that the workflow names into a link.
      const isImplied = options.frontEnd === 'action' ? !leavesFolder(path) : path === '.' && !options.paths?.length;
      isCwdLinted ||= isImplied;
      if (isImplied) return;
      const absolute = resolve(cwd, path);
      const folder = isFolder(absolute) ? absolute : dirname(absolute);
      addGiven(folder);
      named.add(realPathOf(folder));
    },
    surrounds: (folder, place) =>
      getOrInsert(surroundings, folder, treesAround).some((tree) => isInside(tree, realPathOf(place))),
    holds(path) {
      const real = realpathSync.native(path);
      if (HUB_TOKEN.test(basename(real))) return false;
      return (
        getOrInsert(surroundings, dirname(path), treesAround).some((tree) => isInside(tree, real)) || isInStore(real)
      );
    },
  };
}
