import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { changedWhileRead, codeOf, messageOf, Unlistable } from '../base/errors.js';
import type { Content, Entry, Listing, Source } from './source.js';

const ABSENT = ['ENOENT', 'ENOTDIR'];

// Synchronous calls: these reads are small, and the thread pool would cost more than they do.
export function openDisk(cwd: string): Source {
  return {
    list: async (folder) => listFolder(resolve(cwd, folder)),
    open: async (path) => openPath(resolve(cwd, path)),
  };
}

function listFolder(folder: string): Listing {
  const listing = { files: [] as string[], folders: [] as string[] };
  try {
    // A link to a folder is not a folder here, so a search cannot loop or wander off.
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      listing[entry.isDirectory() ? 'folders' : 'files'].push(entry.name);
    }
  } catch (error) {
    // A name that is not UTF-8 comes out of a listing with a replacement character, and then leads nowhere.
    const isMangled = folder.includes('\ufffd');
    if (isMangled || !ABSENT.includes(codeOf(error) ?? '')) {
      const cause = isMangled ? `the name of ${folder} is not UTF-8` : messageOf(error);
      throw new Unlistable(`cannot search a folder (${cause}); exclude it in .shard-lint.json`);
    }
  }
  return listing;
}

function openPath(path: string): Entry {
  try {
    // Asked first, because an exception for each of many absent shards is slow.
    if (!lstatSync(path, { throwIfNoEntry: false })) return { kind: 'absent' };
    const stats = statSync(path);
    if (stats.isDirectory()) return { kind: 'folder' };
    // Opening a pipe would block for ever.
    if (!stats.isFile())
      return { kind: 'unreadable', cause: `is a ${stats.isFIFO() ? 'named pipe' : 'device or socket'}` };
    closeSync(openSync(path, 'r'));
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
      const file = openSync(path, 'r');
      try {
        for (let done = 0; done < length; ) {
          const got = readSync(file, bytes, done, length - done, start + done);
          if (got === 0) throw changedWhileRead(path);
          done += got;
        }
        return bytes;
      } finally {
        closeSync(file);
      }
    },
  };
}
