import type { CheckpointReport } from '../engine/report.js';
import type { DeepTotals } from '../facts/deep/progress.js';
import { sumOf } from '../util/collections.js';
import { byteSize, count } from '../util/words.js';

/** Such as "Read 2.0 GB in 3 files, and hashed 1.2 GB in 2 files." Undefined unless the run was deep. */
export function deepEvidence(checkpoints: readonly CheckpointReport[]): string | undefined {
  const totals = checkpoints.flatMap(({ deep }) => deep ?? []);
  if (!totals.length) return undefined;
  const sum = (figure: keyof DeepTotals): number => sumOf(totals, (one) => one[figure]);
  if (!sum('filesRead')) return 'Read no tensor data, and hashed nothing.';
  const hashed = sum('filesHashed')
    ? `${byteSize(sum('bytesHashed'))} in ${count(sum('filesHashed'), 'file')}`
    : 'nothing, for lack of an expected hash';
  return `Read ${byteSize(sum('bytesRead'))} in ${count(sum('filesRead'), 'file')}, and hashed ${hashed}.`;
}
