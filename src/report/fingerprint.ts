import type { Finding, Report } from '../engine/report.js';
import { sha256 } from '../util/hash.js';

/**
 * Each finding with what identifies it across runs. No line, count or wording goes in, so it survives edits around it.
 * `pathOf` gives a path from the repository's root.
 */
export function withFingerprints({ checkpoints, findings }: Report, pathOf: (file: string) => string) {
  const marked = (finding: Finding, checkpoint: string) => ({
    finding,
    fingerprint: sha256([finding.rule, pathOf(checkpoint), finding.subject].join('\0')).slice(0, 32),
  });
  return [
    ...checkpoints.flatMap(({ path, findings }) => findings.map((finding) => marked(finding, path))),
    ...findings.map((finding) => marked(finding, finding.file)),
  ];
}

/** Numbers the repeats of a name, for readers that keep only the first of each. */
export function numbering(): (name: string) => string {
  const seen = new Map<string, number>();
  return (name) => {
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return count > 1 ? `${name}-${count}` : name;
  };
}
