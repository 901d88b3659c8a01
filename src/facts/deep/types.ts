import type { Damage } from '../../formats/weights/damage.js';
import type { Scan } from '../../sources/scan/scan.js';
import type { StoredFile } from '../checkpoint.js';
import type { Unread } from '../unread.js';

/** A SHA-256 that a file should have. */
export type ExpectedHash = { readonly sha256: string } & (
  | { readonly by: 'lfs-store' | 'hub-cache' | 'download' }
  | { readonly by: 'pointer'; readonly size?: number }
  | { readonly by: 'checksums'; readonly file: string; readonly offset: number }
);

/** Why a file's data was not read. */
export type Obstacle = 'lfs-pointer' | 'other-pointer' | 'remote' | 'large-blob' | 'damaged' | 'absent';

export interface DeepFile extends StoredFile {
  /** It holds weights of the checkpoint. Any other file is only hashed. */
  readonly isShard: boolean;
  readonly expectedHashes: readonly ExpectedHash[];
  readonly scan?: Scan;
  readonly obstacle?: Obstacle;
  /** Why the reader refuses the file, where that shows only on the way to its data. */
  readonly lateDamage?: Damage;
}

export interface DeepReading {
  readonly files: readonly DeepFile[];
  /** The sources of expected hashes that could not be used. */
  readonly skips: readonly Unread[];
  /** Where the folder's SHA256SUMS has lines that cannot be parsed. */
  readonly malformed?: { readonly file: StoredFile; readonly offsets: readonly number[] };
}
