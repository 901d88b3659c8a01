import type { CheckpointReport, Finding } from '../engine/report.js';
import { errorsFirst } from '../engine/report.js';
import { withoutDetails } from '../engine/without-details.js';
import type { ModelFolder } from '../facts/model-folder.js';
import { SHOW_LINKED } from '../facts/unread.js';
import { BUILT_IN_RULES } from '../rules/known.js';
import type { LintOptions } from '../settings/options.js';
import { Vanished } from '../sources/disk.js';
import type { Source } from '../sources/source.js';
import { CannotRun } from '../util/errors.js';
import { joinPath } from '../util/paths.js';
import { nameList } from '../util/ranges.js';
import { agree } from '../util/words.js';

// Loaders follow links out of the linted tree, so the verdict must. A checkpoint that has one is checked twice: without
// those files, which gives every word of the report, and with them, which decides the findings that stand.

/** The same source, and the paths that it has withheld so far. */
export function noteWithheld(source: Source): { watched: Source; withheld: ReadonlySet<string> } {
  const withheld = new Set<string>();
  async function open(path: string) {
    const entry = await source.open(path);
    if (entry.kind === 'unreadable' && entry.isWithheld) withheld.add(path);
    return entry;
  }
  return { watched: source.unrestricted ? { ...source, open } : source, withheld };
}

const isBuiltIn = ({ rule }: { rule: string }): boolean => BUILT_IN_RULES.some(({ id }) => id === rule);

const keyOf = (finding: Finding): string =>
  JSON.stringify([finding.rule, finding.severity, finding.file, finding.subject, finding.message, finding.new]);

export const linksText = (withheld: ReadonlySet<string>): string =>
  `${nameList([...withheld].sort())} ${agree(withheld.size, 'is', 'are')} linked from outside the linted tree`;

const HELP = `to see the details, ${SHOW_LINKED}`;

/** Work that reads the withheld files. An error of its own could quote them. */
export const withoutQuotes = <Result>(work: Promise<Result>, path: string, withheld: ReadonlySet<string>) =>
  work.catch((error: unknown) => {
    if (error instanceof Vanished) throw error;
    throw new CannotRun(`${path} cannot be checked, and ${linksText(withheld)}; ${HELP}`);
  });

/** The report that may be `shown`, with the verdict of `checking`, which reads the withheld files and runs no plugin. */
export async function withHiddenFindings(
  // Git has no earlier text of a linked file, so where the base loads is not known.
  { narrowed: _, ...shown }: CheckpointReport,
  checking: Promise<CheckpointReport>,
  { folder, withheld, failOn }: { folder: ModelFolder; withheld: ReadonlySet<string>; failOn: LintOptions['failOn'] },
): Promise<CheckpointReport> {
  const links = linksText(withheld);
  const whole = await withoutQuotes(checking, shown.path, withheld);
  const [shownKeys, wholeKeys] = [new Set(shown.findings.map(keyOf)), new Set(whole.findings.map(keyOf))];
  // Even a path can come from a file's text.
  const known = new Set([...withheld, ...folder.names.map((name) => joinPath(folder.path, name))]);
  const findings = [
    ...shown.findings.filter((finding) => !isBuiltIn(finding) || wholeKeys.has(keyOf(finding))),
    ...withoutDetails(
      whole.findings.filter((finding) => !shownKeys.has(keyOf(finding))),
      ({ file }) => (known.has(file) ? file : shown.path),
      { cause: links, help: HELP },
    ),
  ].sort(errorsFirst);
  const isFailed = findings.some(({ severity }) => severity === 'error' || failOn === 'warning');

  const shownReasons = new Set(shown.skipped.map(({ reason }) => reason));
  const wholeReasons = new Set(whole.skipped.map(({ reason }) => reason));
  const hiddenSkips = whole.skipped.filter(({ reason }) => !shownReasons.has(reason));
  return {
    ...shown,
    status: isFailed ? 'failed' : whole.status,
    findings,
    skipped: [
      { rule: 'missing-shard', reason: `details and plugins' rules for linked files: ${links}; ${SHOW_LINKED}` },
      ...shown.skipped.filter((skip) => !isBuiltIn(skip) || wholeReasons.has(skip.reason)),
      ...[...new Set(hiddenSkips.map(({ rule }) => rule))].map((rule) => ({
        rule,
        reason: `part of ${rule}, for a reason that may quote a linked file`,
      })),
    ],
    targets: whole.targets,
    ignored: Math.max(shown.ignored, whole.ignored),
    shards: whole.shards,
    headersRead: whole.headersRead,
    headersFromLock: whole.headersFromLock,
    ...(whole.deep && { deep: whole.deep }),
  };
}
