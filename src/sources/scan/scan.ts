// One pass over some files. Scanning threads read chunks into shared memory and test them in any order; a file's
// hashing thread then takes the same chunks in order, so a single file keeps several cores busy.

import { closeSync, openSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Place } from '../../formats/weights/format.js';
import { sumOf } from '../../util/collections.js';
import { CannotRun, changedWhileRead, codeOf } from '../../util/errors.js';
import type { Content } from '../source.js';
import { type FileValues, openTally } from './tally.js';
import { openPool, type Pool, setUp } from './threads.js';
import type { Range } from './worker.js';

export interface ScanRequest {
  /** For messages. */
  readonly path: string;
  /** Without a `diskPath` it is read whole, so it must be small. */
  readonly content: Content;
  /** Asked for once the file is being watched for changes. */
  readonly places?: () => Promise<readonly Place[]>;
  readonly wantsHash?: boolean;
}

export interface Scan extends FileValues {
  readonly sha256?: string;
}

interface ScanOptions {
  readonly onProgress?: (doneBytes: number, totalBytes: number) => void;
  /** A multiple of four. */
  readonly chunkBytes?: number;
}

/** More than any unit, so that one that starts in a chunk is read whole with it. */
const OVERLAP = 512;
// These bound the memory. Four hashes at once already outrun most disks.
const MAX_LANES = 4;
const MAX_SCANNERS = 6;
const MIN_SLOTS_A_LANE = 4;

/** What one file at a time passes through. */
interface Lane {
  readonly scanners: Pool;
  readonly hasher: Pool;
  readonly memory: Uint8Array;
  /** Where its chunks lie in the memory. */
  readonly slots: readonly number[];
  readonly chunkBytes: number;
  advance(bytes: number): void;
}

const unreadable = (path: string, code?: string): CannotRun => new CannotRun(`${path} cannot be read (${code})`);

/** What any write, or a rename over the file, changes. */
function stampOf({ path, content: { diskPath, size } }: ScanRequest): string | undefined {
  if (!diskPath) return undefined;
  try {
    const stats = statSync(diskPath, { bigint: true });
    if (stats.size === BigInt(size)) return `${stats.ino} ${stats.mtimeNs} ${stats.ctimeNs}`;
  } catch (error) {
    throw unreadable(path, codeOf(error));
  }
  throw changedWhileRead(path);
}

async function scanChunks(request: ScanRequest, from: number | Uint8Array, lane: Lane): Promise<Scan> {
  const { path, content, wantsHash } = request;
  const { size } = content;
  const { scanners, hasher, memory, slots, chunkBytes } = lane;
  const tally = openTally(path, (await request.places?.()) ?? []);
  const slotFree: Promise<unknown>[] = [];
  // An empty job, so that the hashing thread starts while the first chunk is read.
  let inOrder: Promise<unknown> | undefined = wantsHash
    ? hasher.run({ kind: 'hash', range: [0, 0], isLast: false })
    : undefined;
  let sha256: string | undefined;
  for (let chunk = 0, position = 0; position < size || !chunk; chunk++, position += chunkBytes) {
    const slot = chunk % slots.length;
    await slotFree[slot];
    const at = slots[slot] as number;
    const end = Math.min(position + chunkBytes, size);
    const length = Math.min(end + OVERLAP, size) - position;
    const range: Range = [at, at + end - position];
    if (typeof from !== 'number') memory.set(from.subarray(position, position + length), at);
    const read = typeof from === 'number' ? { descriptor: from, position, length } : undefined;
    const { pieces, add } = tally.share([position, end], at);
    const added = Promise.all([scanners.run({ kind: 'scan', read, range, pieces }), inOrder]).then(([reply]) => {
      if (reply.failure) throw reply.failure === 'short' ? changedWhileRead(path) : unreadable(path, reply.failure);
      add(reply);
      // In an object, so that the next chunk waits only until this one is queued for hashing.
      return { hashed: wantsHash ? hasher.run({ kind: 'hash', range, isLast: end === size }) : undefined };
    });
    inOrder = added;
    const done = added.then(async ({ hashed }) => {
      sha256 = (await hashed)?.sha256;
      lane.advance(range[1] - at);
    });
    // A failure surfaces where the slot is next awaited.
    done.catch(() => {});
    slotFree[slot] = done;
  }
  await Promise.all(slotFree);
  return { ...tally.result(), sha256 };
}

function planFor(requests: readonly ScanRequest[]) {
  const cores = availableParallelism();
  const isOnDisk = requests.every(({ content }) => content.diskPath);
  const laneCount = isOnDisk ? Math.min(requests.length, cores, MAX_LANES) : 1;
  // A hash is the slowest step and cannot be split, so it gets a core to itself.
  const hashedBytes = sumOf(requests, ({ content, wantsHash }) => (wantsHash ? content.size : 0));
  const isMostlyHashed = 2 * hashedBytes > sumOf(requests, ({ content }) => content.size);
  const scannerCount = Math.min(Math.max(1, cores - (isMostlyHashed ? laneCount : 0)), MAX_SCANNERS);
  return {
    laneCount,
    scannerCount,
    slotCount: Math.max(MIN_SLOTS_A_LANE, Math.ceil((2 * scannerCount) / laneCount)),
  };
}

/** Throws `CannotRun` if a file cannot be read, or changes at any time before the last one is done. */
export async function scanFiles(
  requests: readonly ScanRequest[],
  { onProgress, chunkBytes = 2 ** 22 }: ScanOptions = {},
): Promise<Scan[]> {
  if (!requests.length) return [];
  const stamps = requests.map(stampOf);
  const { laneCount, scannerCount, slotCount } = planFor(requests);
  const slotBytes = chunkBytes + OVERLAP;
  const setup = setUp(laneCount * slotCount * slotBytes);
  const scanners = openPool(setup, scannerCount);
  const total = sumOf(requests, ({ content }) => content.size);
  let done = 0;
  const lanes = Array.from({ length: laneCount }, (_, lane): Lane => {
    const slots = Array.from({ length: slotCount }, (_, slot) => (lane * slotCount + slot) * slotBytes);
    const advance = (bytes: number): void => {
      done += bytes;
      onProgress?.(done, total);
    };
    return { scanners, hasher: openPool(setup, 1), memory: new Uint8Array(setup.buffer), slots, chunkBytes, advance };
  });

  // The largest go first, so that no lane is left with one of them at the end.
  const waiting = requests.toSorted((a, b) => a.content.size - b.content.size);
  const scans = new Map<ScanRequest, Scan>();
  const descriptors = new Set<number>();
  async function drain(lane: Lane): Promise<void> {
    for (let request = waiting.pop(); request; request = waiting.pop()) {
      const { diskPath, size, read } = request.content;
      const from = diskPath ? openFile(diskPath, request.path) : await read(0, size);
      if (typeof from === 'number') descriptors.add(from);
      scans.set(request, await scanChunks(request, from, lane));
      if (typeof from === 'number' && descriptors.delete(from)) closeSync(from);
    }
  }

  try {
    onProgress?.(done, total);
    await Promise.all(lanes.map(drain));
  } finally {
    waiting.length = 0;
    // No thread may be reading from a descriptor when it is closed.
    await Promise.all([scanners, ...lanes.map(({ hasher }) => hasher)].map((pool) => pool.close()));
    for (const descriptor of descriptors) closeSync(descriptor);
    descriptors.clear();
  }
  const altered = requests.find((request, i) => stampOf(request) !== stamps[i]);
  if (altered) throw changedWhileRead(altered.path);
  return requests.map((request) => scans.get(request) as Scan);
}

function openFile(diskPath: string, path: string): number {
  try {
    return openSync(diskPath, 'r');
  } catch (error) {
    throw unreadable(path, codeOf(error));
  }
}
