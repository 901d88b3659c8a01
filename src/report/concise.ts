import { type Finding, findingsOf, type Report } from '../engine/report.js';
import { printable } from '../util/printable.js';
import { shortenAdvice } from '../util/shell.js';
import { closingLines } from './wording.js';

export const conciseLine = ({ file, line, column, severity, rule, message }: Finding): string =>
  `${file}:${line}:${column}: ${severity}[${rule}] ${shortenAdvice(message, 1000)}`;

export const reportConcise = (report: Report): string =>
  `${[...findingsOf(report).map(conciseLine), ...closingLines(report)].map(printable).join('\n')}\n`;
