import type { Diff } from '../engine/diff-types.js';
import { type CheckpointReport, type Finding, findingsOf, hasDoubts, type Report } from '../engine/report.js';
import { printable } from '../util/printable.js';
import { shortenAdvice } from '../util/shell.js';
import { explainCommand } from './explain-command.js';
import { gridText } from './grid.js';
import { promptChangeText } from './prompts.js';
import {
  changeLines,
  comparedLines,
  contentLines,
  evidence,
  narrowings,
  skips,
  tensorsText,
  verdict,
} from './wording.js';

// Not a library: they all set up process.stdout on import, which costs a tenth of a small run.
function coloursOf(hasColour: boolean) {
  const style = (on: number, off: number) => (text: string) => (hasColour ? `\x1b[${on}m${text}\x1b[${off}m` : text);
  return {
    bold: style(1, 22),
    dim: style(2, 22),
    red: style(31, 39),
    green: style(32, 39),
    yellow: style(33, 39),
    cyan: style(36, 39),
  };
}

type Colours = ReturnType<typeof coloursOf>;

const MAX_MESSAGE = 1000;

/** The line with carets under the finding. A tab becomes a space, so that the two rows stay aligned. */
function excerptLines(
  { excerpt, line, column, endColumn = column + 1 }: Finding,
  paint: (text: string) => string,
  { dim }: Colours,
): string[] {
  if (!excerpt?.text.trim()) return [];
  const shown = (from: number, to?: number): string => printable(excerpt.text.slice(from, to).replaceAll('\t', ' '));
  const lead = excerpt.column > 1 ? '…' : '';
  const start = column - excerpt.column;
  const carets = '^'.repeat(Math.max(shown(start, endColumn - excerpt.column).length, 1));
  const gutter = String(line).padStart(3);
  return [
    `${dim(`${gutter} |`)} ${lead}${shown(0)}`,
    `${dim(`${' '.repeat(gutter.length)} |`)} ${' '.repeat(lead.length + shown(0, start).length)}${paint(carets)}`,
  ];
}

function findingLines(finding: Finding, palette: Colours): string[] {
  const { rule, severity, message, help, file, line, column, excerpt } = finding;
  const paint = severity === 'error' ? palette.red : palette.yellow;
  const age = finding.new === undefined ? '' : finding.new ? ' (new)' : ' (also in the base)';
  const tensors = tensorsText(finding);
  return [
    `${palette.bold(paint(`${severity}[${rule}]`))}${age}: ${palette.bold(printable(shortenAdvice(message, MAX_MESSAGE)))}`,
    `  ${palette.dim('-->')} ${printable(file)}${excerpt ? `:${line}:${column}` : ''}`,
    ...excerptLines(finding, paint, palette),
    ...(tensors ? [`  tensors: ${printable(tensors)}`] : []),
    `  ${palette.cyan('help')}: ${printable(shortenAdvice(help, MAX_MESSAGE))}`,
    '',
  ];
}

function changeBlock(checkpoint: CheckpointReport): string[] {
  const { path, change } = checkpoint;
  if (!change) return [];
  const [heading, lines] =
    change === 'added' ? [`Added: ${path}`, contentLines(checkpoint)] : [`Changes in ${path}:`, comparedLines(change)];
  const prompts = change === 'added' ? [] : promptChangeText(change);
  return [heading, ...lines.map((line) => `  ${line}`), ...prompts, ''].map(printable);
}

export function reportText(report: Report, hasColour = false, plugins?: readonly string[]): string {
  const palette = coloursOf(hasColour);
  const findings = findingsOf(report);
  const paint = report.summary.failed ? palette.red : hasDoubts(report) ? palette.yellow : palette.green;
  const summary = `${palette.bold(paint(`${verdict(report)}.`))} ${printable(evidence(report))}`.trimEnd();
  const explain = findings[0] && explainCommand(findings[0].rule, plugins);
  const lines = [
    ...findings.flatMap((finding) => findingLines(finding, palette)),
    ...report.checkpoints.flatMap(changeBlock),
    ...gridText(report).map(printable),
    ...narrowings(report).map(({ path, text }) => printable(`${path} ${text}`)),
    ...report.notes.map(printable),
    ...skips(report).map((reason) => `${palette.dim('Not checked:')} ${printable(reason)}`),
    ...(report.checkpoints.length || findings.length ? [summary] : []),
    ...(explain ? [palette.dim(`Details: ${explain}`)] : []),
  ];
  return `${lines.join('\n')}\n`;
}

export function diffText(diff: Diff): string {
  const lines = [
    `From ${diff.before.path}`,
    `  to ${diff.after.path}`,
    '',
    ...changeLines(diff).map((line) => `  ${line}`),
    ...promptChangeText(diff),
    '',
    `Not compared: ${[...diff.skipped, 'tensor values'].join('; ')}.`,
  ];
  return `${lines.map(printable).join('\n')}\n`;
}
