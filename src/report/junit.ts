import { type CheckpointReport, type Finding, isError, type Report } from '../engine/report.js';
import { sumOf, unique } from '../util/collections.js';
import { printable } from '../util/printable.js';
import { shortenAdvice } from '../util/shell.js';
import { shorten } from '../util/words.js';
import { conciseLine } from './concise.js';
import { numbering } from './fingerprint.js';

interface Case {
  readonly name: string;
  readonly file?: string;
  /** JUnit has no warning, so one that fails nothing is a pass with output. */
  readonly child?: 'failure' | 'skipped' | 'system-out';
  readonly lines: readonly string[];
}

type Suite = Pick<CheckpointReport, 'path' | 'status' | 'findings' | 'skipped'>;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** XML has no way to write the last two. */
const escaped = (text: string): string =>
  printable(text).replace(/[&<>"\ufffe\uffff]/g, (character) => ENTITIES[character] ?? '\ufffd');

const attributes = (values: Record<string, string | number>): string =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join('');

function casesOf({ status, findings, skipped }: Suite, onlyNew: boolean): Case[] {
  const failsOnWarnings = status === 'failed' && !findings.some(isError);
  const fails = (finding: Finding) => (isError(finding) || failsOnWarnings) && !(onlyNew && finding.new === false);
  const found = findings.map(
    (finding): Case => ({
      name: `${finding.rule} ${shorten(finding.subject, 200)}`,
      file: finding.file,
      child: fails(finding) ? 'failure' : 'system-out',
      lines: [conciseLine(finding), `help: ${shortenAdvice(finding.help, 1000)}`],
    }),
  );
  const skips = unique(skipped.map(({ reason }) => shortenAdvice(reason, 1000)));
  return [
    ...(status === 'passed' && !findings.length ? [{ name: 'no findings', lines: [] }] : found),
    ...skips.map((reason): Case => ({ name: 'not checked', child: 'skipped', lines: [reason] })),
  ];
}

/** Jenkins shows the message, and GitLab the text. */
function childXml({ child, lines }: Case): string {
  const message = child === 'system-out' ? '' : attributes({ message: lines[0] ?? '' });
  return child ? `<${child}${message}>${lines.map(escaped).join('\n')}</${child}>` : '';
}

const totals = (cases: readonly Case[]) => ({
  tests: cases.length,
  failures: sumOf(cases, ({ child }) => Number(child === 'failure')),
  errors: 0,
});

/** A suite for each checkpoint, and a case for each finding and skip. `pathOf` gives a path from the repository's root. */
export function reportJUnit(report: Report, pathOf: (file: string) => string, onlyNew = false): string {
  const { checkpoints, findings, notes, summary } = report;
  const isSettingsFailed = summary.failed && checkpoints.every(({ status }) => status !== 'failed');
  const status = isSettingsFailed ? 'failed' : 'passed';
  const settings: Suite[] = findings[0] ? [{ path: findings[0].file, status, findings, skipped: [] }] : [];
  const suites = [...checkpoints, ...settings].map((one) => ({ path: pathOf(one.path), cases: casesOf(one, onlyNew) }));
  // Jenkins fails on a report with no case.
  if (!suites.length) suites.push({ path: '.', cases: [{ name: 'nothing to check', child: 'skipped', lines: notes }] });
  const lines = suites.flatMap(({ path, cases }) => {
    const distinct = numbering();
    const caseXml = (one: Case): string => {
      const file = one.file === undefined ? path : pathOf(one.file);
      return `    <testcase${attributes({ classname: path, name: distinct(one.name), file })}>${childXml(one)}</testcase>`;
    };
    const skipped = sumOf(cases, ({ child }) => Number(child === 'skipped'));
    return [
      `  <testsuite${attributes({ name: path, ...totals(cases), skipped })}>`,
      ...cases.map(caseXml),
      '  </testsuite>',
    ];
  });
  const all = attributes({ name: 'shard-lint', ...totals(suites.flatMap(({ cases }) => cases)) });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites${all}>\n${lines.join('\n')}\n</testsuites>\n`;
}
