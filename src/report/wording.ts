import { folderFigures } from '../commands/review/folder-text.js';
import { type Change, type Diff, THE_BASE } from '../engine/diff-types.js';
import {
  type Cause,
  type CheckpointReport,
  type Finding,
  findingsOf,
  isDoubtful,
  isError,
  type Report,
  type Span,
  type TargetVerdict,
} from '../engine/report.js';
import { placeText } from '../facts/base-model.js';
import type { BaseModelUsed } from '../facts/context.js';
import { groupBy, sumOf, unique } from '../util/collections.js';
import { pathsTo } from '../util/dotted.js';
import { LOCK_NAME } from '../util/project.js';
import { layerList } from '../util/ranges.js';
import { shortenAdvice } from '../util/shell.js';
import { agree, byteSize, count, digits, list, shorten } from '../util/words.js';
import { deepEvidence } from './deep-evidence.js';

// Plain sentences that every format shares. Each format escapes them in its own way.

export function tally(findings: readonly Pick<Finding, 'severity'>[]): string {
  const errors = findings.filter(isError).length;
  const warnings = findings.length - errors;
  return list([...(errors ? [count(errors, 'error')] : []), ...(warnings ? [count(warnings, 'warning')] : [])]);
}

const labelsWhere = ({ checkpoints }: Report, isWanted: (status: TargetVerdict['status']) => boolean): string[] =>
  unique(
    checkpoints.flatMap(({ targets }) => targets.filter(({ status }) => isWanted(status)).map(({ label }) => label)),
  );

/** What some checkpoint was checked for. */
export const targetLabels = (report: Report): string[] => labelsWhere(report, (status) => status !== 'not-applicable');

/** A pass must not read as a promise for a target that the data does not cover, or that opens nothing here. */
function targetCaveats(report: Report): string[] {
  // A warning explains an unknown verdict, unless the checkpoint is known to load elsewhere.
  const isQuiet = (checkpoint: CheckpointReport): boolean =>
    !isDoubtful(checkpoint) ||
    (checkpoint.status === 'passed' && checkpoint.targets.some(({ status }) => status === 'loads'));
  const quiet = { ...report, checkpoints: report.checkpoints.filter(isQuiet) };
  const unknown = labelsWhere(quiet, (status) => status === 'unknown');
  const doubted = quiet.checkpoints.filter(({ targets }) => targets.some(({ status }) => status === 'unknown'));
  const which =
    report.checkpoints.length > 1
      ? `${digits(doubted.length)} of them ${agree(doubted.length, 'loads', 'load')}`
      : 'it loads';
  const applied = targetLabels(report);
  const idle = labelsWhere(report, () => true).filter((label) => !applied.includes(label));
  return [
    ...(unknown.length ? [`Whether ${which} in ${list(unknown)} is not known.`] : []),
    ...(idle.length ? [`No checkpoint here is for ${list(idle)}.`] : []),
  ];
}

/** Such as "2 errors in 1 of 3 checkpoints (1 new) for transformers 5.17". */
export function verdict(report: Report): string {
  const { checkpoints } = report;
  const findings = findingsOf(report);
  const unchecked = checkpoints.filter(({ status }) => status === 'not-checked').length;
  const checked = checkpoints.length - unchecked;
  const affected = checkpoints.filter((checkpoint) => checkpoint.findings.length).length;
  const where = affected
    ? ` in ${affected < checkpoints.length ? `${digits(affected)} of ` : ''}${count(checkpoints.length, 'checkpoint')}`
    : ' in the settings';
  const fresh = findings.filter((finding) => finding.new !== false).length;
  const age = findings.some((finding) => finding.new !== undefined) ? ` (${fresh ? digits(fresh) : 'none'} new)` : '';
  const labels = targetLabels(report);
  const targets = labels.length && (affected || !findings.length) ? ` for ${list(labels, labels.length)}` : '';
  const parts = [
    findings.length
      ? tally(findings) + where + age + targets
      : checked > 0 && `${count(checked, 'checkpoint')} passed${targets}`,
    unchecked > 0 && `${count(unchecked, 'checkpoint')} not checked`,
  ];
  return parts.filter(Boolean).join(', ') || 'nothing to check';
}

export function baseModelsText(used: readonly BaseModelUsed[]): string {
  const places = unique(used.map((base) => shorten(placeText(base), 200)));
  return `Used the base ${agree(places.length, 'model', 'models')} in ${list(places)}.`;
}

function fixesText({ fixes }: Report['summary']): string | undefined {
  if (!fixes) return undefined;
  const { safe, unsafe } = fixes;
  if (!safe) return `${digits(unsafe)} ${agree(unsafe, 'has', 'have')} an unsafe fix.`;
  return `${digits(safe)} ${agree(safe, 'has', 'have')} a safe fix${unsafe ? `, and ${digits(unsafe)} an unsafe one` : ''}.`;
}

/** Such as "Read 3 of 4 shard headers." */
export function evidence(report: Report): string {
  const { checkpoints } = report;
  const shards = sumOf(checkpoints, (checkpoint) => checkpoint.shards);
  const ignored = sumOf(checkpoints, (checkpoint) => checkpoint.ignored);
  const baseModels = checkpoints.flatMap(({ baseModel }) => baseModel ?? []);
  const locked = sumOf(checkpoints, ({ headersFromLock = 0 }) => headersFromLock);
  const read = `Read ${digits(sumOf(checkpoints, ({ headersRead }) => headersRead))} of ${count(shards, 'shard header')}${locked ? `, ${digits(locked)} from ${LOCK_NAME}` : ''}.`;
  return [
    fixesText(report.summary),
    ...targetCaveats(report),
    shards && read,
    baseModels.length && baseModelsText(baseModels),
    deepEvidence(checkpoints),
    ignored && `The settings ignore ${count(ignored, 'finding')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Each reason once, with the checkpoints that it applies to if not to all. */
export function skips({ checkpoints }: Report, most = 6): string[] {
  const reasons = checkpoints.flatMap(({ path, skipped }) =>
    unique(skipped.map(({ reason }) => shortenAdvice(reason, 400))).map((reason) => ({ path, reason })),
  );
  const lines = [...groupBy(reasons, ({ reason }) => reason)].map(([reason, same]) =>
    same.length === checkpoints.length
      ? reason
      : `${reason} (${same.length > 1 ? count(same.length, 'checkpoint') : same[0].path})`,
  );
  return atMost(lines, most, 'reason');
}

/** What a format with a line for each finding ends with. */
export const closingLines = (report: Report): string[] => [
  ...report.notes,
  ...skips(report).map((reason) => `Not checked: ${reason}`),
  `${verdict(report)}. ${evidence(report)}`.trimEnd(),
];

export const atMost = (lines: readonly string[], most: number, noun: string): string[] =>
  lines.length > most + 1
    ? [...lines.slice(0, most), `and ${count(lines.length - most, `more ${noun}`)}; --format json has them all`]
    : [...lines];

export const spanText = ({ from, to }: Span): string => (from === to ? from : `${from} to ${to}`);

export const causeText = ({ part, message }: Cause): string =>
  shortenAdvice(part ? `${part}: ${message}` : message, 160);

/** Such as "no longer loads in transformers 4.45 to 4.57: …", with the checkpoint that it is said of. */
export const narrowings = ({ checkpoints }: Report): { path: string; text: string }[] =>
  checkpoints.flatMap(({ path, narrowed = [] }) =>
    narrowed.map(({ loader, causes, ...span }) => {
      const texts = unique(causes.filter(({ status }) => status !== 'unknown').map(causeText));
      const more = texts.length > 1 ? ` (and ${count(texts.length - 1, 'more cause')})` : '';
      return { path, text: `no longer loads in ${loader} ${spanText(span)}: ${texts[0]}${more}` };
    }),
  );

/** Where a finding's tensors are, unless its message already says. */
export function tensorsText({ tensors, message }: Finding): string | undefined {
  const [first] = tensors;
  if (first === undefined || message.includes(first.split(/\.\d+\b/, 1).join(''))) return undefined;
  if (pathsTo(first).some((part) => message.includes(`${part}.*`))) return undefined;
  if (tensors.length <= 2) return tensors.join(', ');
  return `${digits(tensors.length)}, ${layerList(tensors)}`;
}

const MAX_CHANGES: Partial<Record<Change['kind'], number>> = {
  figure: 8,
  config: 4,
  tokenizer: 8,
  adapter: 6,
  part: 6,
  settings: 6,
};

/** What a folder that was added holds. */
export function contentLines({ contents = {} }: CheckpointReport): string[] {
  const { bytes, parameters } = contents;
  const size = [bytes && byteSize(bytes), parameters && count(parameters, 'parameter')].filter(Boolean).join(', ');
  return [...folderFigures(contents).map(([label, text]) => `${label}: ${text}`), ...(size ? [`size: ${size}`] : [])];
}

/** The changes in a screenful. */
export function changeLines({ changes, skipped }: Diff): string[] {
  if (!changes.length)
    return [
      skipped.length ? 'no difference in what could be compared' : 'same tensor names, shapes, dtypes and shards',
    ];
  return [...groupBy(changes, ({ kind, part }) => `${kind} ${part}`).values()].flatMap((alike) =>
    atMost(
      alike.map(({ summary }) => shorten(summary, 200)),
      MAX_CHANGES[alike[0].kind] ?? 3,
      `${alike[0].kind} change`,
    ),
  );
}

/** In a lint, with what only the base kept from being compared. What the head did is among its own skips. */
export const comparedLines = (diff: Diff): string[] => [
  ...changeLines(diff),
  ...diff.skipped.filter((reason) => reason.includes(THE_BASE)).map((reason) => `not compared: ${reason}`),
];
