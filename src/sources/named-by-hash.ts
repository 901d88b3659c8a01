import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { changedWhileRead } from '../util/errors.js';

// The Hub's shared store, blobs/XX/HASH, does not fit: its names are Xet hashes.
const NAMED_BY_HASH = /[\\/](?:(blobs)|objects[\\/]\w\w[\\/]\w\w)[\\/]([0-9a-f]{64})$/;
/** Linux follows no more. */
const MAX_LINKS = 40;

/** Each name on the way from a link to its file, as written and with its folder resolved. */
function* hopsFrom(start: string): Iterable<string> {
  for (let path = start, links = 0; links <= MAX_LINKS; links++) {
    const folder = realpathSync(dirname(path));
    yield* [path, join(folder, basename(path))];
    if (!lstatSync(path).isSymbolicLink()) return;
    path = resolve(folder, readlinkSync(path));
  }
}

/** The LFS store and the Hub's cache name each file after its SHA-256. In the cache that name may be a link too. */
export function hashInName(diskPath: string): { by: 'hub-cache' | 'lfs-store'; sha256: string } | undefined {
  try {
    for (const path of hopsFrom(diskPath)) {
      const [, isHubBlob, sha256] = NAMED_BY_HASH.exec(path) ?? [];
      if (sha256) return { by: isHubBlob ? 'hub-cache' : 'lfs-store', sha256 };
    }
    return undefined;
  } catch {
    throw changedWhileRead(diskPath);
  }
}
