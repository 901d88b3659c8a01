import { closeSync, existsSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { CannotRun, changedWhileRead, codeOf, messageOf, Unlistable } from '../util/errors.js';
import { rebase } from '../util/paths.js';
import { SETTINGS_NAME } from '../util/project.js';
import { type LintedTree, realPathOf } from './linted-tree.js';
import { EMPTY_LISTING } from './listings.js';
import type { Content, Entry, Listing, Source } from './source.js';

const ABSENT = ['ENOENT', 'ENOTDIR'];

const WITHHELD: Entry = { kind: 'unreadable', cause: 'is linked from outside the linted tree', isWithheld: true };

export class Vanished extends CannotRun {
  constructor(path: string) {
    super(`${path} was removed during the run (ENOENT); run again when nothing is changing it`);
  }
}

interface Listed {
  readonly listing: Listing;
  /** The names that led to something. */
  readonly present: ReadonlySet<string>;
}

/** A name that is not UTF-8 comes out of a listing with a replacement character, and then leads nowhere. */
const isMangled = (path: string): boolean => path.includes('\ufffd');

/**
 * Each folder is listed once, so a file that goes during the run is not taken for one that was never there.
 * The calls are synchronous: these reads are small, and the thread pool would cost more than they do.
 */
export function openDisk(cwd: string, tree?: LintedTree, extras: Pick<Source, 'openLfs'> = {}): Source {
  const folders = new Map<string, Listed>();
  const opened = new Set<string>();

  function requireUnseen(path: string): void {
    if (opened.has(path) || folders.get(dirname(path))?.present.has(basename(path))) throw new Vanished(path);
  }

  function open(path: string, within?: LintedTree): Entry {
    const entry = openPath(path, within);
    if (entry.kind === 'absent' || entry.kind === 'broken-link') requireUnseen(path);
    else opened.add(path);
    return entry;
  }

  const unrestricted: Source = {
    ...extras,
    async list(given) {
      const folder = resolve(cwd, given);
      const listed = folders.get(folder) ?? listFolder(folder);
      if (listed) folders.set(folder, listed);
      else if (!existsSync(folder)) requireUnseen(folder);
      return listed?.listing ?? EMPTY_LISTING;
    },
    open: async (path) => open(resolve(cwd, path)),
    cwd,
    realPath: async (path) => rebase(realPathOf(resolve(cwd, path)), cwd, realPathOf(cwd)),
    checkUnchanged() {
      for (const path of opened) if (!existsSync(path)) throw new Vanished(path);
    },
  };
  return tree ? { ...unrestricted, unrestricted, open: async (path) => open(resolve(cwd, path), tree) } : unrestricted;
}

function targetOf(link: string) {
  try {
    return statSync(link);
  } catch {
    // Opening it gives the cause.
    return undefined;
  }
}

function listFolder(folder: string): Listed | undefined {
  const listing = { files: [] as string[], folders: [] as string[], links: [] as string[] };
  const present = new Set<string>();
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const { name } = entry;
      const target = entry.isSymbolicLink() ? targetOf(join(folder, name)) : entry;
      listing[target?.isDirectory() ? 'folders' : 'files'].push(name);
      if (target?.isDirectory() && entry.isSymbolicLink()) listing.links.push(name);
      if (target && !isMangled(name)) present.add(name);
    }
    return { listing, present };
  } catch (error) {
    if (!isMangled(folder) && ABSENT.includes(codeOf(error) ?? '')) return undefined;
    const cause = isMangled(folder) ? `the name of ${folder} is not UTF-8` : messageOf(error);
    throw new Unlistable(`cannot search a folder (${cause}); exclude it in ${SETTINGS_NAME}`);
  }
}

function openPath(path: string, tree?: LintedTree): Entry {
  try {
    // Asked first, because an exception for each of many absent shards is slow.
    if (!lstatSync(path, { throwIfNoEntry: false })) return { kind: 'absent' };
    const stats = statSync(path);
    if (stats.isDirectory()) return { kind: 'folder' };
    // Opening a pipe would block for ever.
    if (!stats.isFile())
      return { kind: 'unreadable', cause: `is a ${stats.isFIFO() ? 'named pipe' : 'device or socket'}` };
    closeSync(openSync(path, 'r'));
    if (tree && !tree.holds(path)) return WITHHELD;
    return { kind: 'file', ...diskContent(path, stats.size) };
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (code !== 'ELOOP' && !ABSENT.includes(code)) return { kind: 'unreadable', cause: `cannot be read (${code})` };
    try {
      return { kind: 'broken-link', target: readlinkSync(path), why: code === 'ELOOP' ? 'loop' : 'dangling' };
    } catch {
      return { kind: 'absent' };
    }
  }
}

function diskContent(path: string, size: number): Content {
  return {
    size,
    diskPath: path,
    async read(start, length) {
      const bytes = Buffer.allocUnsafe(length);
      let file: number | undefined;
      try {
        file = openSync(path, 'r');
        for (let done = 0; done < length; ) {
          const got = readSync(file, bytes, done, length - done, start + done);
          if (got === 0) throw changedWhileRead(path);
          done += got;
        }
        return bytes;
      } catch (error) {
        const code = codeOf(error);
        if (!code) throw error;
        throw ABSENT.includes(code) ? new Vanished(path) : new CannotRun(`${path} cannot be read (${code})`);
      } finally {
        if (file !== undefined) closeSync(file);
      }
    },
  };
}
