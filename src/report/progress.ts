import type { DeepProgress } from '../facts/deep/progress.js';
import { printable } from '../util/printable.js';
import { byteSize } from '../util/words.js';

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Turns the progress of `--deep`, or of a copy, into a line of text at most every `everyMs`, and none for a run that is shorter. */
export function progressLines(
  everyMs: number,
  show: (line: string) => void,
  now = (): number => performance.now(),
  verb = 'Read',
): (progress: DeepProgress) => void {
  let started = now();
  let shown = started;
  return ({ path, doneBytes, totalBytes }) => {
    const time = now();
    if (!doneBytes) started = time;
    if (!doneBytes || time - shown < everyMs) return;
    shown = time;
    const rate = (1000 * doneBytes) / Math.max(1, time - started);
    const left = duration((totalBytes - doneBytes) / rate);
    show(
      `${verb} ${byteSize(doneBytes)} of ${byteSize(totalBytes)} at ${byteSize(Math.round(rate))}/s, ${left} left: ${printable(path)}`,
    );
  };
}
