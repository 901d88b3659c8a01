// What the worker threads run. They get these functions as text, which works alike from every bundle and from the
// source. So no function here may use anything outside itself but its parameters and JavaScript's globals.
import type { Encoding } from './encodings.js';

/** Of units: values, or blocks by their scales. */
export interface Counts {
  zero: number;
  nan: number;
  infinite: number;
  negativeInfinite: number;
  /** The index of the first that is not finite. */
  firstBad?: number;
  /** Blocks whose scales are zero and whose content is not that of the one before, as it is in a zero matrix. */
  cancelled: number;
}

export type Range = readonly [start: number, end: number];

/** Whole units of one tensor, at their place in the shared memory. */
export interface Piece {
  readonly dtype: string;
  readonly start: number;
  readonly units: number;
}

export type Job =
  | {
      readonly kind: 'scan';
      /** What to read into the memory at the start of `range`, unless it is there already. */
      readonly read?: { readonly descriptor: number; readonly position: number; readonly length: number };
      readonly range: Range;
      readonly pieces: readonly Piece[];
    }
  | { readonly kind: 'hash'; readonly range: Range; readonly isLast: boolean };

export interface Reply {
  /** An error's code, or `short` where the file ended early. */
  readonly failure?: string;
  readonly counts?: readonly Counts[];
  readonly zeroRuns?: readonly Range[];
  readonly sha256?: string;
}

export interface Setup {
  readonly buffer: SharedArrayBuffer;
  readonly encodings: ReadonlyMap<string, Encoding>;
  readonly shortestRun: number;
  readonly simd?: { readonly module: WebAssembly.Module; readonly memory: WebAssembly.Memory };
}

/** Looks at the units from `first` on one at a time, and adds them to `counts`. */
function countEach(view: DataView, encoding: Encoding, piece: Piece, first: number, counts: Counts): void {
  const { unitBytes, offsets, number } = encoding;
  const { bytes, magnitude, infinity = Number.NaN, nan: [minNan, maxNan] = [Infinity, 0], isScattered } = number;
  const minBad = number.infinity ?? minNan;
  for (let unit = first, start = piece.start + first * unitBytes; unit < piece.units; unit++, start += unitBytes) {
    let isZero = true;
    for (let i = 0; i < offsets.length; i++) {
      const at = start + (offsets[i] as number);
      let bits = 0;
      if (isScattered)
        for (let word = 0; word < 4; word++) bits |= (view.getUint8(at + 2 * word + 1) >> 4) << (4 * word);
      else if (bytes === 2) bits = view.getUint16(at, true);
      else if (bytes === 1) bits = view.getUint8(at);
      else if (bytes === 4) bits = view.getInt32(at, true);
      else bits = view.getInt32(at + 4, true) | (view.getInt32(at) ? 1 : 0);
      const size = (bits & magnitude) >>> 0;
      if (size) isZero = false;
      if (size < minBad || size > maxNan) continue;
      if (size !== infinity) counts.nan++;
      else {
        counts.infinite++;
        if (bits !== size) counts.negativeInfinite++;
      }
      counts.firstBad ??= unit;
      break;
    }
    if (!isZero) continue;
    counts.zero++;
    const middle = start + (unitBytes >> 1);
    if (unitBytes > 8 && unit && view.getInt32(middle) !== view.getInt32(middle - unitBytes)) counts.cancelled++;
  }
}

/** The runs of zero bytes that are `shortest` long or touch an end of the range, which starts on a word. */
function findZeroRuns(buffer: SharedArrayBuffer, [first, end]: Range, shortest: number): Range[] {
  const bytes = new Uint8Array(buffer);
  const words = new Int32Array(buffer);
  const runs: Range[] = [];
  // A run that is long enough cannot lie between two probes.
  for (let probe = first; probe < end; ) {
    let to = probe;
    if (!bytes[probe]) {
      let from = probe;
      while (from > first && !bytes[from - 1]) from--;
      while (to < end && to % 4 && !bytes[to]) to++;
      while (to + 4 <= end && !(to % 4) && !words[to >> 2]) to += 4;
      while (to < end && !bytes[to]) to++;
      if (to - from >= shortest || from === first || to === end) runs.push([from, to]);
    }
    probe = to >= end - 1 ? end : Math.min(to + shortest, end - 1);
  }
  return runs;
}

interface Tools {
  readonly threads: typeof import('node:worker_threads');
  readonly fs: typeof import('node:fs');
  readonly crypto: typeof import('node:crypto');
  readonly countEach: typeof countEach;
  readonly findZeroRuns: typeof findZeroRuns;
}

/** Answers each job in turn. One worker hashes one file at a time. */
function serve(tools: Tools): void {
  const { parentPort, workerData } = tools.threads;
  const { buffer, encodings, shortestRun, simd } = workerData as Setup;
  const bytes = new Uint8Array(buffer);
  const view = new DataView(buffer);
  const instance = simd && new WebAssembly.Instance(simd.module, { scan: { memory: simd.memory } });
  const countNonZero = instance?.exports.countNonZero as ((...numbers: number[]) => number) | undefined;
  let hash: import('node:crypto').Hash | undefined;

  parentPort?.on('message', (job: Job) => {
    if (job.kind === 'hash') {
      hash ??= tools.crypto.createHash('sha256');
      hash.update(bytes.subarray(job.range[0], job.range[1]));
      parentPort.postMessage({ sha256: job.isLast ? hash.digest('hex') : undefined });
      if (job.isLast) hash = undefined;
      return;
    }
    const { read, range, pieces } = job;
    try {
      for (let done = 0; read && done < read.length; ) {
        const got = tools.fs.readSync(
          read.descriptor,
          bytes,
          range[0] + done,
          read.length - done,
          read.position + done,
        );
        if (!got) return parentPort.postMessage({ failure: 'short' });
        done += got;
      }
    } catch (error) {
      return parentPort.postMessage({ failure: (error as NodeJS.ErrnoException).code ?? 'unknown' });
    }
    const counts = pieces.map((piece) => {
      const encoding = encodings.get(piece.dtype) as Encoding;
      const found: Counts = { zero: 0, nan: 0, infinite: 0, negativeInfinite: 0, firstBad: undefined, cancelled: 0 };
      const length = (piece.units * encoding.unitBytes) & ~15;
      const nonZero =
        countNonZero && encoding.masks && length
          ? countNonZero(piece.start, piece.start + length, ...encoding.masks)
          : -1;
      const settled = nonZero < 0 ? 0 : length / encoding.unitBytes;
      if (settled) found.zero = settled - nonZero;
      tools.countEach(view, encoding, piece, settled, found);
      return found;
    });
    parentPort.postMessage({ counts, zeroRuns: pieces.length ? tools.findZeroRuns(buffer, range, shortestRun) : [] });
  });
}

export const workerSource = (): string => `(${serve})({
  threads: require('node:worker_threads'),
  fs: require('node:fs'),
  get crypto() { return require('node:crypto'); },
  countEach: ${countEach},
  findZeroRuns: ${findZeroRuns},
})`;
