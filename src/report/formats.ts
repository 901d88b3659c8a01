import type { Report } from '../engine/report.js';
import { jsonText } from './json.js';
import { reportText } from './text.js';

/** What some formats need to know of the run. */
export interface Writing {
  /** Gives a path from the repository's root. */
  readonly fromRoot: (file: string) => string;
  /** The command that repeats the run. */
  readonly command: () => Promise<string>;
  readonly plugins?: readonly string[];
  readonly onlyNew?: boolean;
}

/** By the name that `--format` takes. All but the usual two are loaded when they are used. */
export const FORMATS = {
  /** For people. Coloured on a terminal, unless `NO_COLOR` is set; `FORCE_COLOR=1` colours a pipe. */
  text: (report, { plugins }) => reportText(report, false, plugins),
  /** `path:line:column: severity[rule] message`, then the summary. For editors and problem matchers. */
  concise: async (report) => (await import('./concise.js')).reportConcise(report),
  /** The only format that lists every tensor. */
  json: (report) => jsonText(report),
  /**
   * SARIF 2.1.0. The fingerprint `shardLint/v1` is made of the rule, checkpoint and subject, so it survives
   * reformatting and resharding. A finding in a binary file has no line, or `upload-sarif` would hash all of it. One
   * on the Hub is placed at `hf/owner/name/…`.
   */
  sarif: async (report, { fromRoot, plugins }) =>
    (await import('./sarif.js')).reportSarif(report, fromRoot, plugins?.map(fromRoot)),
  /**
   * The pull request comment. One that is too long shortens its grid, diffs, fixes and notes, then drops warnings,
   * then links, and errors last. It counts what it leaves out.
   */
  async markdown(report, { command, onlyNew }) {
    const { reportMarkdown, COMMENT_BYTES } = await import('./markdown.js');
    return reportMarkdown(report, { command: await command(), maxBytes: COMMENT_BYTES, onlyNew });
  },
  /** Workflow commands, which GitHub Actions turns into annotations: errors before warnings, new before old. */
  github: async (report, { fromRoot, onlyNew }) =>
    (await import('./annotations.js')).reportGitHub(report, fromRoot, onlyNew),
  /** GitLab's Code Quality report. An error is `major`, a warning `minor`. */
  gitlab: async (report, { fromRoot }) => (await import('./gitlab.js')).reportGitLab(report, fromRoot),
  /** A suite for each checkpoint, and a case for each finding and skip. A warning that fails nothing is a pass. */
  junit: async (report, { fromRoot, onlyNew }) => (await import('./junit.js')).reportJUnit(report, fromRoot, onlyNew),
} satisfies Record<string, (report: Report, writing: Writing) => string | Promise<string>>;

export type Format = keyof typeof FORMATS;
