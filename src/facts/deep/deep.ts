import type { Damage } from '../../formats/weights/damage.js';
import type { Scan } from '../../sources/scan/scan.js';
import { sumOf } from '../../util/collections.js';
import type { StoredFile } from '../checkpoint.js';
import type { Fact } from '../context.js';
import type { DeepTotals } from './progress.js';

/** A SHA-256 that a file should have. */
export type ExpectedHash = { readonly sha256: string } & (
  | { readonly by: 'lfs-store' | 'hub-cache' | 'download' }
  | { readonly by: 'pointer'; readonly size?: number }
  | { readonly by: 'checksums'; readonly file: string; readonly offset: number }
);

/** Why a file's data was not read. */
export type Obstacle = 'pointer' | 'stand-in' | 'remote' | 'large-blob' | 'damaged' | 'absent';

export interface DeepFile extends StoredFile {
  /** It holds weights of the checkpoint. Any other file is only hashed. */
  readonly isShard: boolean;
  readonly expectedHashes: readonly ExpectedHash[];
  readonly scan?: Scan;
  readonly obstacle?: Obstacle;
  /** Why the reader refuses the file, where that shows only on the way to its data. */
  readonly lateDamage?: Damage;
}

/** Something that might have vouched for files, and could not be asked. */
export type ExpectedHashTrouble =
  | { readonly code: 'git'; readonly cause: string }
  | { readonly code: 'unread' | 'empty'; readonly file: StoredFile }
  | { readonly code: 'stale'; readonly files: readonly StoredFile[] }
  | { readonly code: 'lines'; readonly file: StoredFile; readonly offsets: readonly number[] };

export interface DeepReading {
  readonly files: readonly DeepFile[];
  readonly troubles: readonly ExpectedHashTrouble[];
}

/** The values and hashes of the data that is on this machine. Undefined unless the caller asked for them. */
export const deepReading: Fact<DeepReading | undefined> = async (context) =>
  context.runContext.deep ? (await import('./read.js')).readDeeply(context) : undefined;

export const deepTotals: Fact<DeepTotals> = async ({ ask }) => {
  const read = (await ask(deepReading))?.files.filter(({ scan }) => scan) ?? [];
  const hashed = read.filter(({ scan }) => scan?.sha256);
  const bytesOf = (files: readonly DeepFile[]): number => sumOf(files, ({ size = 0 }) => size);
  return { filesRead: read.length, bytesRead: bytesOf(read), filesHashed: hashed.length, bytesHashed: bytesOf(hashed) };
};
