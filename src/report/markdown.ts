import { sumOf } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { nameOf } from '../base/paths.js';
import { count, shorten } from '../base/words.js';
import type { Diff } from '../findings/diff-types.js';
import { type CheckpointReport, type Finding, hasDoubts, isDoubtful, type Report } from '../findings/report.js';
import { knownRules } from '../rules/index.js';
import { code, folded, prose, ruleUrl } from './markdown-text.js';
import { changeLines, contentLines, evidence, skips, tally, tensorsText, verdict } from './wording.js';

export interface MarkdownOptions {
  /** The page of a file at the linted commit. */
  urlOf?(file: string): string | undefined;
  /** The command that gives the same report. */
  readonly command?: string;
  readonly mostBytes?: number;
}

/** How many checkpoints are shown, how many of them in detail, and how many findings of each. */
interface Room {
  readonly checkpoints: number;
  readonly detailed: number;
  readonly findings: number;
}

interface Layout extends MarkdownOptions {
  readonly room: Room;
  readonly isFailed: boolean;
  readonly isBrief?: boolean;
}

/** How many checkpoints, and how many findings of each, stand outside a fold. */
const OPEN_CHECKPOINTS = 3;
const OPEN_FINDINGS = 5;
const MOST_NOTES = 10;
const MOST_URL = 2000;
/** Under GitHub's limit for a comment, which is 65,536 characters. */
export const COMMENT_BYTES = 60_000;

const paragraph = (...lines: string[]): string[] => (lines.length ? [...lines, ''] : []);
const bullets = (lines: readonly string[]): string[] => paragraph(...lines.map((line) => `- ${prose(line)}`));
const capital = (text: string): string => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());
const leftOut = (number: number, noun: string): string[] =>
  number > 0 ? paragraph(`There is no room here for ${count(number, `more ${noun}`)}; see the log.`) : [];

function findingItem(finding: Finding, { urlOf, isBrief }: Layout): string {
  const { rule, severity, message, help, file, line, excerpt } = finding;
  const label = `**${capital(`${finding.new ? 'new ' : ''}${severity}`)}**`;
  const url = urlOf?.(file);
  const place = code(shorten(nameOf(file), 80) + (excerpt ? `:${line}` : ''));
  const heading = [
    label,
    knownRules().some(({ id }) => id === rule) ? `[${rule}](${ruleUrl(rule)})` : code(rule),
    url && url.length <= MOST_URL ? `[${place}](${url}${excerpt ? `#L${line}` : ''})` : place,
  ].join(' · ');
  const tensors = tensorsText(finding);
  const rows = isBrief
    ? [prose(message, 200)]
    : [prose(message, 700), tensors && `*Tensors:* ${prose(tensors)}`, `*Fix:* ${prose(help)}`];
  return `- ${[heading, ...rows].filter(Boolean).join('<br>')}`;
}

const weight = ({ severity, new: isNew }: Finding): number =>
  (severity === 'error' ? 3 : 2) + (isNew === false ? 0 : 2);

function findingLines(findings: readonly Finding[], layout: Layout): string[] {
  const items = (some: readonly Finding[]): string[] => some.flatMap((one) => paragraph(findingItem(one, layout)));
  const shown = findings.toSorted((a, b) => weight(b) - weight(a)).slice(0, layout.room.findings);
  const fresh = shown.filter((finding) => finding.new !== false);
  const old = shown.filter((finding) => finding.new === false);
  const rest = fresh.slice(OPEN_FINDINGS);
  // A red verdict must not have all its reasons folded away.
  const isOldOpen = layout.isFailed && !fresh.length && old.length <= OPEN_FINDINGS;
  return [
    ...items(fresh.slice(0, OPEN_FINDINGS)),
    ...folded(count(rest.length, 'more finding'), items(rest)),
    ...folded(`${tally(old)} that the base has too`, items(old), isOldOpen),
    ...leftOut(findings.length - shown.length, 'finding'),
  ];
}

const mark = (isFailed: boolean, hasDoubts: boolean): string => (isFailed ? '❌' : hasDoubts ? '⚠️' : '✅');

function checkpointLines(checkpoint: CheckpointReport, layout: Layout): string[] {
  const { path, status, findings, change } = checkpoint;
  const sign = mark(layout.isFailed && status === 'failed', isDoubtful(checkpoint));
  const state = tally(findings) || (status === 'not-checked' ? 'not checked' : 'passed');
  const changes = !change || layout.isBrief ? [] : change === 'added' ? contentLines(checkpoint) : changeLines(change);
  return [
    ...paragraph(`#### ${sign} ${code(shorten(path, 200))} · ${change === 'added' ? 'added · ' : ''}${state}`),
    ...findingLines(findings, layout),
    ...(changes.length
      ? [...paragraph(change === 'added' ? '**What it holds**' : '**What changed**'), ...bullets(changes)]
      : []),
  ];
}

const gravity = ({ findings, status }: CheckpointReport): number =>
  findings.reduce((worst, finding) => Math.max(worst, weight(finding)), Number(status === 'not-checked'));

function verdictLine(report: Report): string {
  return `### ${mark(report.summary.failed, hasDoubts(report))} shard-lint: ${verdict(report)}`;
}

function footerLines(report: Report, { command }: Layout): string[] {
  const reasons = [...skips(report), ...(report.deep ? [] : ['tensor values, which only a deep run reads'])];
  const unchecked = reasons.length ? [...paragraph('**Not checked**'), ...bullets(reasons)] : [];
  const last = [evidence(report), command && `Reproduce: ${code(shorten(command, 1000))}`].filter(Boolean).join(' ');
  return [
    ...(report.checkpoints.length ? [...paragraph('---'), ...unchecked] : []),
    ...(last ? [`<sub>${last}</sub>`] : []),
  ];
}

/** Undefined as soon as it is sure to be too long. */
function render(report: Report, layout: Layout): string | undefined {
  const { room, mostBytes = Infinity } = layout;
  const shown = report.checkpoints.toSorted((a, b) => gravity(b) - gravity(a)).slice(0, room.checkpoints);
  const sections: string[][] = [];
  let size = 0;
  for (const [i, checkpoint] of shown.entries()) {
    const section = checkpointLines(checkpoint, { ...layout, isBrief: i >= room.detailed });
    size += sumOf(section, ({ length }) => length);
    if (size > mostBytes) return undefined;
    sections.push(section);
  }
  const rest = shown.slice(OPEN_CHECKPOINTS);
  const inRest = tally(rest.flatMap(({ findings }) => findings)) || 'no findings';
  const lines = [
    ...paragraph(verdictLine(report)),
    ...report.notes.slice(0, MOST_NOTES).flatMap((note) => paragraph(`> ${prose(note)}`)),
    ...leftOut(report.notes.length - MOST_NOTES, 'note'),
    ...sections.slice(0, OPEN_CHECKPOINTS).flat(),
    ...folded(`${count(rest.length, 'more checkpoint')}, with ${inRest}`, sections.slice(OPEN_CHECKPOINTS).flat()),
    ...leftOut(report.checkpoints.length - sections.length, 'checkpoint'),
    ...(report.findings.length ? [...paragraph('#### Settings'), ...findingLines(report.findings, layout)] : []),
    ...footerLines(report, layout),
  ];
  return `${lines.join('\n').trimEnd()}\n`;
}

/** The least grave checkpoints lose their detail, then each its least grave findings, and last their place. */
function smaller(room: Room): Room | undefined {
  const less = (number: number, least: number): number => Math.max(Math.floor(number * 0.8), least);
  if (room.detailed > OPEN_CHECKPOINTS) return { ...room, detailed: less(room.detailed, OPEN_CHECKPOINTS) };
  if (room.findings > 1) return { ...room, findings: less(room.findings, 1) };
  return room.checkpoints ? { ...room, checkpoints: less(room.checkpoints, 0) } : undefined;
}

/** Verdict first, and never more than `mostBytes`. */
export function reportMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const { length } = report.checkpoints;
  const findings = [report, ...report.checkpoints].reduce((most, holder) => Math.max(most, holder.findings.length), 0);
  for (let room: Room | undefined = { checkpoints: length, detailed: length, findings }; room; room = smaller(room)) {
    const text = render(report, { ...options, room, isFailed: report.summary.failed });
    if (text && Buffer.byteLength(text) <= (options.mostBytes ?? Infinity)) return text;
  }
  return `${verdictLine(report)}\n\nThere is no room here for the report; see the log.\n`;
}

export const failureMarkdown = (error: unknown): string =>
  `### ❌ shard-lint could not run\n\nCause: ${prose(messageOf(error), 1000)}\n`;

export function diffMarkdown(diff: Diff): string {
  const lines = [
    ...paragraph(`### From ${code(diff.before.path)} to ${code(diff.after.path)}`),
    ...bullets(changeLines(diff)),
    `Not compared: ${[...diff.skipped, 'tensor values'].map((reason) => prose(reason)).join('; ')}.`,
  ];
  return `${lines.join('\n')}\n`;
}
