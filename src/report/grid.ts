// Checkpoints by targets, for a run that names several.
import type { CheckpointReport, Report, TargetVerdict } from '../engine/report.js';
import { groupBy, unique } from '../util/collections.js';
import { count, list, shorten } from '../util/words.js';
import { code, folded, table } from './markdown-text.js';
import { atMost } from './wording.js';

type Status = TargetVerdict['status'];

const CELLS: Record<Status, string> = {
  fails: '❌ fails',
  unknown: '❔ unknown',
  loads: '✅ loads',
  'not-applicable': '–',
};
const GRAVEST_FIRST = ['fails', 'unknown', 'loads'] as const;
const OPEN_ROWS = 10;
const MAX_LINES = 10;

const rank = ({ targets }: CheckpointReport): number =>
  GRAVEST_FIRST.findIndex((wanted) => wanted === 'loads' || targets.some(({ status }) => status === wanted));

/** Those that fail somewhere come first. Empty unless several targets were named. */
export const gridRows = ({ targets = [], checkpoints }: Report): CheckpointReport[] =>
  targets.length > 1 ? checkpoints.filter((one) => one.targets.length).sort((a, b) => rank(a) - rank(b)) : [];

export function gridMarkdown(rows: readonly CheckpointReport[]): string[] {
  if (!rows.length) return [];
  const labels = unique(rows.flatMap(({ targets }) => targets.map(({ label }) => label)));
  const cells = rows.map(({ path, targets }) => [
    code(shorten(path, 200)),
    ...labels.map((wanted) => CELLS[targets.find(({ label }) => label === wanted)?.status ?? 'not-applicable']),
  ]);
  const lines = table(['Checkpoint', ...labels], cells);
  return rows.length > OPEN_ROWS ? folded(`${count(rows.length, 'checkpoint')} by target`, lines) : [...lines, ''];
}

function verdictsText({ targets }: CheckpointReport): string {
  const parts = GRAVEST_FIRST.flatMap((wanted) => {
    const labels = targets.filter(({ status }) => status === wanted).map(({ label }) => label);
    return labels.length ? `${wanted} in ${list(labels, labels.length)}` : [];
  });
  return parts.join('; ') || 'no target opens it';
}

/** One line for all the checkpoints that have the same verdicts. */
export function gridText(report: Report): string[] {
  const lines = [...groupBy(gridRows(report), verdictsText)].map(
    ([verdicts, alike]) =>
      `${list(
        alike.map(({ path }) => path),
        2,
      )}: ${verdicts}`,
  );
  return lines.length ? ['By target:', ...atMost(lines, MAX_LINES, 'line').map((line) => `  ${line}`), ''] : [];
}
