import { hasDoubts, type Report } from '../engine/report.js';
import { reportText } from '../report/text.js';
import { hasColour } from './io.js';

/** Under --quiet a pass prints nothing. A checkpoint that was not checked is no pass. */
export function textOf(report: Report, isQuiet = false, plugins?: readonly string[]): string {
  return isQuiet && !hasDoubts(report) ? '' : reportText(report, hasColour(), plugins);
}
