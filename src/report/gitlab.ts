import type { Report } from '../engine/report.js';
import { printable } from '../util/printable.js';
import { shortenAdvice } from '../util/shell.js';
import { numbering, withFingerprints } from './fingerprint.js';
import { jsonText } from './json.js';

const SEVERITIES = { error: 'major', warning: 'minor' } as const;

/** A Code Quality report. `pathOf` gives a path from the repository's root. */
export function reportGitLab(report: Report, pathOf: (file: string) => string): string {
  const distinct = numbering();
  return jsonText(
    withFingerprints(report, pathOf).map(({ finding, fingerprint }) => ({
      description: printable(`${shortenAdvice(finding.message, 1000)}. Fix: ${shortenAdvice(finding.help, 1000)}`),
      check_name: finding.rule,
      fingerprint: distinct(fingerprint),
      severity: SEVERITIES[finding.severity],
      location: { path: pathOf(finding.file), lines: { begin: finding.line } },
    })),
  );
}
