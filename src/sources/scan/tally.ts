// Cuts a file's tensors into the pieces of each chunk, and adds up what is found in them.

import type { Place } from '../../formats/weights/format.js';
import { getOrInsert } from '../../util/collections.js';
import { ENCODINGS } from './encodings.js';
import { SHORTEST_RUN } from './threads.js';
import type { Counts, Piece, Range, Reply } from './worker.js';

/** What one tensor holds. The counts are of units, which for GGUF's block types are blocks. */
export interface TensorValues extends Place {
  /** Of its file. */
  readonly path: string;
  readonly units: number;
  readonly unitValues: number;
  readonly counts: Readonly<Counts>;
}

export interface FileValues {
  /** In the order of the file. A tensor of an unknown dtype is left out. */
  readonly tensors: readonly TensorValues[];
  /** The longest runs of zero bytes. */
  readonly zeroRuns: readonly Range[];
}

/** A mask or a pruned matrix has a run in every row, and memory must not follow their number. */
const MAX_RUNS = 1000;

interface Extent {
  readonly dtype: string;
  readonly start: number;
  readonly end: number;
  readonly unitBytes: number;
  readonly counts: Counts;
}

/** The work for one chunk. Its `add` must be called in the order of the chunks. */
interface Share {
  readonly pieces: readonly Piece[];
  add(reply: Reply): void;
}

export function openTally(
  path: string,
  places: readonly Place[],
): {
  /** For each chunk in turn: the units that start in `range` of the file, which will lie at `at` in memory. */
  share(range: Range, at: number): Share;
  result(): FileValues;
} {
  // Tied tensors have one place, which is scanned once.
  const byPlace = new Map<string, Extent>();
  const tensors = places
    .toSorted((a, b) => a.start - b.start)
    .flatMap((place) => {
      const { name, start, layout } = place;
      const { dtype, bytes } = layout;
      const { unitBytes = 0, unitValues = 0 } = ENCODINGS.get(dtype) ?? {};
      if (!unitBytes || !bytes) return [];
      const { counts } = getOrInsert(byPlace, `${start} ${bytes} ${dtype}`, () => {
        const counts = { zero: 0, nan: 0, infinite: 0, negativeInfinite: 0, cancelled: 0, firstBad: undefined };
        return { dtype, start, end: start + bytes, unitBytes, counts };
      });
      return [{ name, start, layout, path, units: bytes / unitBytes, unitValues, counts }];
    });
  const ahead = [...byPlace.values()].reverse();
  let open: Extent[] = [];
  let runs: Range[] = [];
  const lengthOf = ([start, end]: Range): number => end - start;
  const longest = (some: Range[]): Range[] =>
    some
      .filter((run) => lengthOf(run) >= SHORTEST_RUN)
      .sort((a, b) => lengthOf(b) - lengthOf(a))
      .slice(0, MAX_RUNS);

  function addRun([start, end]: Range): void {
    const last = runs.at(-1);
    if (last?.[1] === start) runs[runs.length - 1] = [last[0], end];
    else {
      if (runs.length >= 4 * MAX_RUNS) runs = longest(runs).sort(([a], [b]) => a - b);
      runs.push([start, end]);
    }
  }

  function share([from, to]: Range, at: number): Share {
    open = open.filter(({ end }) => end > from);
    while ((ahead.at(-1)?.start ?? to) < to) open.push(ahead.pop() as Extent);
    const parts = open.map(({ dtype, start, end, unitBytes, counts }) => {
      const first = Math.max(0, Math.ceil((from - start) / unitBytes));
      const units = Math.ceil((Math.min(to, end) - start) / unitBytes) - first;
      return { piece: { dtype, start: at + start + first * unitBytes - from, units }, first, total: counts };
    });
    return {
      pieces: parts.map(({ piece }) => piece),
      add({ counts = [], zeroRuns = [] }) {
        parts.forEach(({ first, total }, i) => {
          const { firstBad, ...found } = counts[i] as Counts;
          for (const key of Object.keys(found) as (keyof typeof found)[]) total[key] += found[key];
          if (firstBad !== undefined) total.firstBad ??= first + firstBad;
        });
        for (const [start, end] of zeroRuns) addRun([start - at + from, end - at + from]);
      },
    };
  }

  return { share, result: () => ({ tensors, zeroRuns: longest(runs).sort(([a], [b]) => a - b) }) };
}
