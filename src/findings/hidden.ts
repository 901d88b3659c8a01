import type { Finding } from './report.js';

/** Findings that rest on a file whose text may not be shown. Nothing is copied that could hold any of it. */
export function withoutDetails(
  findings: readonly Finding[],
  fileOf: (finding: Finding) => string,
  { cause, help }: { cause: string; help: string },
): Finding[] {
  return findings.map((finding, i) => ({
    rule: finding.rule,
    severity: finding.severity,
    message: `this check found a problem, whose details are hidden because ${cause}`,
    help,
    file: fileOf(finding),
    line: 1,
    column: 1,
    tensors: [],
    subject: `hidden ${i + 1}`,
    ...(finding.new !== undefined && { new: finding.new }),
  }));
}
