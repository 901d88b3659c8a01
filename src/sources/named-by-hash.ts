import { realpathSync } from 'node:fs';

const NAMED_BY_HASH = /[\\/](?:(blobs)|objects[\\/]\w\w[\\/]\w\w)[\\/]([0-9a-f]{64})$/;

/** The LFS store and the Hub's cache name each file after its SHA-256. Links are followed. */
export function hashInName(diskPath: string): { by: 'hub-cache' | 'lfs-store'; sha256: string } | undefined {
  const [, isHubBlob, sha256] = NAMED_BY_HASH.exec(realpathSync(diskPath)) ?? [];
  return sha256 ? { by: isHubBlob ? 'hub-cache' : 'lfs-store', sha256 } : undefined;
}
