import type { Diff } from '../engine/diff-types.js';
import { type CheckpointReport, type Finding, hasDoubts, isDoubtful, isError, type Report } from '../engine/report.js';
import { knownRules } from '../rules/known.js';
import { messageOf } from '../util/errors.js';
import { nameOf } from '../util/paths.js';
import { byteSize, count, shorten } from '../util/words.js';
import { gridMarkdown, gridRows } from './grid.js';
import { type Room, rankedFindings, rooms, weight } from './markdown-room.js';
import { code, folded, prose, ruleUrl } from './markdown-text.js';
import { promptChangeMarkdown } from './prompts.js';
import {
  changeLines,
  comparedLines,
  contentLines,
  evidence,
  narrowings,
  skips,
  tally,
  tensorsText,
  verdict,
} from './wording.js';

export interface MarkdownOptions {
  /** The page of a file at the linted commit. */
  urlOf?(file: string): string | undefined;
  /** The command that gives the same report. */
  readonly command?: string;
  readonly maxBytes?: number;
  /** Old findings do not fail the run. */
  readonly onlyNew?: boolean;
}

interface Layout extends MarkdownOptions {
  readonly report: Report;
  readonly room: Room;
  readonly shown: ReadonlySet<Finding>;
  readonly detailed: ReadonlySet<Finding>;
}

/** A heading and the findings under it. Those about the settings have no checkpoint. */
interface Section {
  readonly checkpoint?: CheckpointReport;
  readonly findings: readonly Finding[];
}

/** How many sections, findings of each and notes stand outside a fold. New errors always do. */
const OPEN_SECTIONS = 3;
const OPEN_FINDINGS = 5;
const OPEN_NOTES = 10;
const MAX_NOTE = 2000;
const MAX_COMMAND = 4000;
const MAX_URL = 2000;
/**
 * Under GitHub's limit for a comment, which is 65,536 characters.
 * @limit Bytes of the pull request comment.
 */
export const COMMENT_BYTES = 60_000;

const paragraph = (...lines: string[]): string[] => (lines.length ? [...lines, ''] : []);
const bullets = (lines: readonly string[]): string[] => paragraph(...lines.map((line) => `- ${prose(line)}`));
const capital = (text: string): string => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());
const leftOut = (number: number, noun: string): string[] =>
  number > 0 ? paragraph(`There is no room here for ${count(number, `more ${noun}`)}; see the log.`) : [];

function findingItem(finding: Finding, { urlOf, room, detailed }: Layout): string {
  const { rule, severity, message, help, file, line, excerpt } = finding;
  const label = `**${capital(`${finding.new ? 'new ' : ''}${severity}`)}**`;
  const url = room.links && urlOf?.(file);
  const place = code(shorten(nameOf(file), 80) + (excerpt ? `:${line}` : ''));
  const heading = [
    label,
    room.links && knownRules().some(({ id }) => id === rule) ? `[${rule}](${ruleUrl(rule)})` : code(rule),
    url && url.length <= MAX_URL ? `[${place}](${url}${excerpt ? `#L${line}` : ''})` : place,
  ].join(' · ');
  const tensors = detailed.has(finding) && tensorsText(finding);
  const rows = detailed.has(finding)
    ? [prose(message, 700), tensors && `*Tensors:* ${prose(tensors)}`, `*Fix:* ${prose(help)}`]
    : [prose(message, 200)];
  return `- ${[heading, ...rows].filter(Boolean).join('<br>')}`;
}

/** For findings of one severity. */
function findingLines(findings: readonly Finding[], layout: Layout): string[] {
  const items = (some: readonly Finding[]): string[] => some.flatMap((one) => paragraph(findingItem(one, layout)));
  const { failed, warnings } = layout.report.summary;
  const areErrors = findings.some(isError);
  const shown = findings.filter((finding) => layout.shown.has(finding));
  const fresh = shown.filter((finding) => finding.new !== false);
  const old = shown.filter((finding) => finding.new === false);
  const rest = areErrors ? [] : fresh.splice(OPEN_FINDINGS);
  // A red verdict must not have all its reasons folded away, nor an error be folded above a warning.
  const isOldOpen = (areErrors && warnings > 0) || (failed && !fresh.length && old.length <= OPEN_FINDINGS);
  return [
    ...items(fresh),
    ...folded(count(rest.length, 'more warning'), items(rest)),
    ...folded(`${tally(old)} that the base has too`, items(old), isOldOpen),
  ];
}

const mark = (isFailed: boolean, hasDoubts: boolean): string => (isFailed ? '❌' : hasDoubts ? '⚠️' : '✅');

function heading({ checkpoint, findings }: Section, { report, onlyNew }: Layout): string {
  if (!checkpoint) return '#### Settings';
  const { path, status, change, contents } = checkpoint;
  const isExcused = onlyNew && checkpoint.findings.every((finding) => finding.new === false);
  const sign = mark(report.summary.failed && status === 'failed' && !isExcused, isDoubtful(checkpoint));
  const state = tally(findings) || (status === 'not-checked' ? 'not checked' : 'passed');
  const added = change === 'added' ? `added${contents?.bytes ? `, ${byteSize(contents.bytes)}` : ''} · ` : '';
  return `#### ${sign} ${code(shorten(path, 200))} · ${added}${state}`;
}

function changeBlock(checkpoint: CheckpointReport): string[] {
  const { change } = checkpoint;
  const lines = !change ? [] : change === 'added' ? contentLines(checkpoint) : comparedLines(change);
  const title = change === 'added' ? '**What it holds**' : '**What changed**';
  const prompts = !change || change === 'added' ? [] : promptChangeMarkdown(change);
  return lines.length ? [...paragraph(title), ...bullets(lines), ...prompts] : [];
}

const gravity = ({ findings }: Section): number => findings.reduce((worst, one) => Math.max(worst, weight(one)), 0);

/** Those with errors, then those with warnings, then the rest. A checkpoint with both may so have two. */
function sectionsOf({ report, room, shown }: Layout): Section[] {
  const whole: Section[] = [
    ...report.checkpoints.map((checkpoint) => ({ checkpoint, findings: checkpoint.findings })),
    { findings: report.findings },
  ];
  const having = (isWanted: (finding: Finding) => boolean): Section[] =>
    whole
      .map(({ checkpoint, findings }) => ({ checkpoint, findings: findings.filter(isWanted) }))
      .filter(({ findings }) => findings.some((finding) => shown.has(finding)))
      .sort((a, b) => gravity(b) - gravity(a));
  const [errors, warnings] = [having(isError), having((finding) => !isError(finding))];
  const last = errors.at(-1);
  const next = warnings[0];
  if (last && next && last.checkpoint === next.checkpoint) {
    errors[errors.length - 1] = { ...last, findings: [...last.findings, ...next.findings] };
    warnings.shift();
  }
  const sound = report.checkpoints
    .filter(({ findings }) => !findings.length)
    .sort((a, b) => Number(isDoubtful(b)) - Number(isDoubtful(a)));
  return [...errors, ...warnings, ...sound.slice(0, room.sound).map((checkpoint) => ({ checkpoint, findings: [] }))];
}

function verdictLine(report: Report): string {
  return `### ${mark(report.summary.failed, hasDoubts(report))} shard-lint: ${verdict(report)}`;
}

function noteLines({ report: { notes }, room }: Layout): string[] {
  const quotes = notes.slice(0, room.notes).map((note) => paragraph(`> ${prose(note, MAX_NOTE)}`));
  const rest = quotes.splice(OPEN_NOTES);
  return [
    ...quotes.flat(),
    ...folded(count(rest.length, 'more note'), rest.flat()),
    ...leftOut(notes.length - room.notes, 'note'),
  ];
}

/** Where checkpoints no longer load, and the grid of targets. */
function targetLines({ report, room }: Layout): string[] {
  const [lost, rows] = [narrowings(report), gridRows(report)];
  const items = lost.slice(0, room.narrowings).map(({ path, text }) => `- ${code(shorten(path, 200))} ${prose(text)}`);
  const rest = items.splice(OPEN_NOTES);
  const lines = [
    ...paragraph(...items),
    ...folded(count(rest.length, 'more range'), rest),
    ...leftOut(lost.length - room.narrowings, 'lost range'),
    ...gridMarkdown(rows.slice(0, room.rows)),
    ...leftOut(rows.length - room.rows, 'row'),
  ];
  return lines.length ? [...paragraph('#### Where it loads'), ...lines] : [];
}

function footerLines({ report, command }: Layout): string[] {
  const reasons = [...skips(report), ...(report.deep ? [] : ['tensor values, which only a deep run reads'])];
  const unchecked = reasons.length ? [...paragraph('**Not checked**'), ...bullets(reasons)] : [];
  const reproduce =
    command && `Reproduce: ${command.length > MAX_COMMAND ? 'the command is too long to show here.' : code(command)}`;
  const last = [prose(evidence(report), 1000), reproduce].filter(Boolean).join(' ');
  return [
    ...(report.checkpoints.length ? [...paragraph('---'), ...unchecked] : []),
    ...(last ? [`<sub>${last}</sub>`] : []),
  ];
}

/** Undefined as soon as it is sure to be too long. */
function render(layout: Layout): string | undefined {
  const { report, room, shown, maxBytes = Infinity } = layout;
  const sections = sectionsOf(layout);
  // What changed stands under a checkpoint's last section.
  const lastOf = new Map(sections.map((section) => [section.checkpoint, section]));
  const described = new Set([...lastOf.keys()].filter((checkpoint) => checkpoint?.change).slice(0, room.changes));
  const texts: string[] = [];
  let size = 0;
  for (const section of sections) {
    const { checkpoint, findings } = section;
    const isDescribed = checkpoint && described.has(checkpoint) && lastOf.get(checkpoint) === section;
    const warnings = findings.filter((finding) => !isError(finding));
    const text = [
      ...paragraph(heading(section, layout)),
      ...findingLines(findings.filter(isError), layout),
      ...findingLines(warnings, layout),
      ...(isDescribed ? changeBlock(checkpoint) : []),
    ].join('\n');
    size += text.length;
    if (size > maxBytes) return undefined;
    texts.push(text);
  }
  const open = Math.max(OPEN_SECTIONS, sections.filter(({ findings }) => findings.some(isError)).length);
  const rest = sections.slice(open);
  const inRest = tally(rest.flatMap(({ findings }) => findings)) || 'no findings';
  const shownErrors = [...shown].filter(isError).length;
  const named = report.checkpoints.filter((checkpoint) => lastOf.has(checkpoint));
  const lines = [
    ...paragraph(verdictLine(report)),
    ...noteLines(layout),
    ...texts.slice(0, open),
    ...folded(`${count(rest.length, 'more checkpoint')}, with ${inRest}`, texts.slice(open)),
    ...leftOut(report.summary.errors - shownErrors, 'error'),
    ...leftOut(report.summary.warnings - (shown.size - shownErrors), 'warning'),
    ...leftOut(report.checkpoints.length - named.length, 'checkpoint'),
    ...leftOut(named.filter(({ change }) => change).length - described.size, 'diff'),
    ...targetLines(layout),
    ...footerLines(layout),
  ];
  return `${lines.join('\n').trimEnd()}\n`;
}

/** No finding takes fewer bytes, so a room with too many need not be tried. */
const MIN_FINDING_BYTES = 25;

/** Verdict first, then every error before any warning, and never more than `maxBytes`. */
export function reportMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const { maxBytes = Infinity } = options;
  const ranked = rankedFindings(report);
  for (const room of rooms(report)) {
    if (room.findings * MIN_FINDING_BYTES > maxBytes) continue;
    const [shown, detailed] = [new Set(ranked.slice(0, room.findings)), new Set(ranked.slice(0, room.detailed))];
    const text = render({ ...options, report, room, shown, detailed });
    if (text && Buffer.byteLength(text) <= maxBytes) return text;
  }
  return `${verdictLine(report)}\n\nThere is no room here for the report; see the log.\n`;
}

export const failureMarkdown = (error: unknown): string =>
  `### ❌ shard-lint could not run\n\nCause: ${prose(messageOf(error), 1000)}\n`;

export function diffMarkdown(diff: Diff): string {
  const lines = [
    ...paragraph(`### From ${code(diff.before.path)} to ${code(diff.after.path)}`),
    ...bullets(changeLines(diff)),
    ...promptChangeMarkdown(diff),
    `Not compared: ${[...diff.skipped, 'tensor values'].map((reason) => prose(reason)).join('; ')}.`,
  ];
  return `${lines.join('\n')}\n`;
}
