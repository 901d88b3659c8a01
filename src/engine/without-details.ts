import type { Finding } from './report.js';

export const hasDetails = ({ subject }: Finding): boolean => !/^hidden \d+$/.test(subject);

/** Findings that rest on a file whose text may not be shown. Nothing is copied that could hold any of it. */
export function withoutDetails(
  findings: readonly Finding[],
  fileOf: (finding: Finding) => string,
  { cause, help }: { cause: string; help: string },
): Finding[] {
  // Counted by rule, so that a finding keeps its subject when the settings turn off another rule.
  const counts = new Map<string, number>();
  function subjectOf({ rule }: Finding): string {
    const number = (counts.get(rule) ?? 0) + 1;
    counts.set(rule, number);
    return `hidden ${number}`;
  }
  return findings.map((finding) => ({
    rule: finding.rule,
    severity: finding.severity,
    message: `this check found a problem, whose details are hidden because ${cause}`,
    help,
    file: fileOf(finding),
    line: 1,
    column: 1,
    tensors: [],
    targets: finding.targets,
    subject: subjectOf(finding),
    ...(finding.new !== undefined && { new: finding.new }),
  }));
}
