// The output of `shard-lint targets`.
import type { Compatibility, LoaderRanges } from '../commands/targets.js';
import { type LoaderId, probedReleases } from '../data/releases.js';
import type { Cause, LoadRange } from '../engine/report.js';
import { groupBy, unique } from '../util/collections.js';
import { printable } from '../util/printable.js';
import { runsWhere } from '../util/runs.js';
import { shortenAdvice } from '../util/shell.js';
import { compareVersions } from '../util/versions.js';
import { list, shorten } from '../util/words.js';
import { code, prose, table } from './markdown-text.js';
import { atMost, baseModelsText, causeText, spanText } from './wording.js';

const MAX_FURTHER_CAUSES = 2;
const MAX_SKIPS = 6;

/** The gravest cause, and then those that no other line of this loader gives. */
function causeLines(range: LoadRange, { loader, ranges }: LoaderRanges): string[] {
  const [first, ...rest] = range.causes;
  if (!first) return [];
  const isSame = (a: Cause, b?: Cause): boolean => a.message === b?.message && a.part === b.part;
  const isGiven = (cause: Cause): boolean =>
    ranges.some(({ causes }) => isSame(cause, causes[0])) ||
    ranges.slice(0, ranges.indexOf(range)).some(({ causes }) => causes.some((other) => isSame(cause, other)));
  // Where it is known not to load, a doubt adds nothing.
  const further = rest.filter((cause) => !isGiven(cause) && (cause.status !== 'unknown' || range.status === 'unknown'));
  const lines = further.map((cause) => {
    const all = ranges.flatMap(({ causes }) => causes.filter((other) => isSame(cause, other)));
    const holds = (release: string): boolean =>
      all.some(({ from, to }) => compareVersions(from, release) <= 0 && compareVersions(release, to) <= 0);
    const where = runsWhere(probedReleases(loader as LoaderId), holds).map((run) =>
      spanText({ from: run[0], to: run.at(-1) ?? run[0] }),
    );
    return `also${where.join() === spanText(range) ? '' : ` in ${list(where)}`}: ${causeText(cause)}`;
  });
  return [causeText(first), ...atMost(unique(lines), MAX_FURTHER_CAUSES, 'cause')];
}

const rowsOf = ({ loaders }: Compatibility) =>
  loaders.flatMap((row) =>
    row.ranges.map((range, i) => ({
      loader: i ? '' : row.loader,
      releases: spanText(range),
      status: range.status,
      causes: causeLines(range, row),
    })),
  );

function splitLines({ release, sizes, refused, groupsUnchecked }: NonNullable<Compatibility['tensorParallel']>) {
  const causes = [...groupBy(refused, ({ cause }) => cause)].map(
    ([cause, alike]) => `${alike.map(({ size }) => size).join(', ')} by ${cause}`,
  );
  return [
    `vllm ${release} can split it with --tensor-parallel-size ${sizes.join(', ')}.${causes.length ? ` Ruled out: ${causes.join('; ')}.` : ''}`,
    ...(groupsUnchecked ? ['Not checked: whether those sizes cut through its quantization groups.'] : []),
  ];
}

function remarks({ loaders, parts, baseModel, tensorParallel, skipped }: Compatibility): string[] {
  const newest = unique(loaders.flatMap((row) => row.with));
  const reasons = skipped.map((reason) => shortenAdvice(reason, 400));
  return [
    ...(loaders.length ? [] : ['No loader that shard-lint knows opens it.']),
    ...(parts.length ? [`This includes the weights in ${list(parts, 6)}.`] : []),
    ...(baseModel ? [baseModelsText([baseModel])] : []),
    ...(tensorParallel ? splitLines(tensorParallel) : []),
    ...(newest.length ? [`While one library varies, the others are at their newest: ${list(newest)}.`] : []),
    ...atMost(reasons, MAX_SKIPS, 'reason').map((reason) => `Not checked: ${reason}`),
  ];
}

const NEVER_CHECKED = 'Not checked: tensor values, and releases other than these.';

function tableLines(checkpoint: Compatibility): string[] {
  const rows = rowsOf(checkpoint);
  const columns = ['loader', 'releases', 'status'] as const;
  const widths = columns.map((column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.flatMap((row) => {
    const start = `  ${columns.map((column, i) => row[column].padEnd(widths[i] ?? 0)).join('  ')}  `;
    const [first = '', ...rest] = row.causes;
    return [(start + first).trimEnd(), ...rest.map((line) => ' '.repeat(start.length) + line)];
  });
}

/** `command` lints for a release that does not load it. */
export function rangesText(checkpoints: readonly Compatibility[], command?: string): string {
  const blocks = checkpoints.map((one) => [one.path, ...tableLines(one), '', ...remarks(one)]);
  const lines = [
    ...blocks.flatMap((block, i) => (i < blocks.length - 1 && block.at(-1) ? [...block, ''] : block)),
    NEVER_CHECKED,
    ...(command ? [`For the fixes, name a release: ${command}`] : []),
  ];
  return `${lines.map(printable).join('\n')}\n`;
}

export function rangesMarkdown(checkpoints: readonly Compatibility[], command?: string): string {
  const blocks = checkpoints.flatMap((checkpoint) => {
    const rows = rowsOf(checkpoint).map(({ loader, releases, status, causes }) => [
      ...[loader, releases, status],
      causes.map((line) => prose(line)).join('<br>'),
    ]);
    return [
      `### Where ${code(shorten(checkpoint.path, 200))} loads`,
      ...(rows.length ? [table(['Loader', 'Releases', 'Status', 'Cause'], rows).join('\n')] : []),
      ...remarks(checkpoint).map((line) => prose(line, 500)),
    ];
  });
  const last = [NEVER_CHECKED, ...(command ? [`For the fixes, name a release: ${code(command)}`] : [])];
  return `${[...blocks, ...last].join('\n\n')}\n`;
}
