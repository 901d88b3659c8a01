import { type Finding, findingsOf, type Report } from '../engine/report.js';
import { isHubPath } from '../util/paths.js';
import { printable } from '../util/printable.js';
import { shortenAdvice } from '../util/shell.js';
import { count, shorten } from '../util/words.js';
import { weight } from './markdown-room.js';
import { closingLines } from './wording.js';

/**
 * GitHub shows this many errors, and as many warnings, for one step.
 * @limit Annotations of each severity. A notice counts the rest.
 */
const MAX_OF_A_SEVERITY = 10;
/**
 * It shows as many notices, of which the run needs a few for itself.
 * @limit Old findings that are annotated as notices under `only-new`.
 */
const MAX_OLD = 6;

const data = (text: string): string => printable(text).replaceAll('%', '%25');
const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

function annotation(
  { rule, message, help, file, line, column, endColumn, new: isNew }: Finding,
  level: string,
  pathOf: (file: string) => string,
): string {
  const title = `title=${property(`shard-lint ${rule}${isNew === false ? ' (also in the base)' : ''}`)}`;
  const span = `line=${line},endLine=${line},col=${column}${endColumn ? `,endColumn=${endColumn}` : ''}`;
  const [properties, lead] = isHubPath(file)
    ? [title, `${file}: `]
    : [`file=${property(pathOf(file))},${span},${title}`, ''];
  return `::${level} ${properties}::${data(shortenAdvice(lead + message, 1500))}%0AFix: ${data(shortenAdvice(help, 500))}`;
}

/**
 * Workflow commands for GitHub Actions: errors before warnings, new before old. `pathOf` gives a path from the
 * repository's root. Under `onlyNew` an old finding fails nothing, and is a notice.
 */
export function annotationLines(report: Report, pathOf: (file: string) => string, onlyNew = false): string[] {
  const findings = findingsOf(report).sort((a, b) => weight(b) - weight(a));
  const levelOf = (finding: Finding): string => (onlyNew && finding.new === false ? 'notice' : finding.severity);
  const shown = ['error', 'warning', 'notice'].flatMap((level) =>
    findings.filter((finding) => levelOf(finding) === level).slice(0, level === 'notice' ? MAX_OLD : MAX_OF_A_SEVERITY),
  );
  const hidden = findings.length - shown.length;
  const unchecked = report.checkpoints.filter(({ status }) => status === 'not-checked');
  const notices = [
    ...(hidden
      ? [`${count(hidden, 'more finding')} did not fit GitHub's limit on annotations; the full report has them all.`]
      : []),
    ...(unchecked.length ? [`Not checked: ${shorten(unchecked.map(({ path }) => path).join(', '), 1000)}`] : []),
  ];
  return [
    ...shown.map((finding) => annotation(finding, levelOf(finding), pathOf)),
    ...notices.map((text) => `::notice title=shard-lint::${data(text)}`),
  ];
}

export function reportGitHub(report: Report, pathOf: (file: string) => string, onlyNew = false): string {
  return `${[...annotationLines(report, pathOf, onlyNew), ...closingLines(report).map(printable)].join('\n')}\n`;
}
