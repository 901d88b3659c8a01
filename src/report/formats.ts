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
  text: (report, { plugins }) => reportText(report, false, plugins),
  concise: async (report) => (await import('./concise.js')).reportConcise(report),
  json: (report) => jsonText(report),
  sarif: async (report, { fromRoot, plugins }) =>
    (await import('./sarif.js')).reportSarif(report, fromRoot, plugins?.map(fromRoot)),
  async markdown(report, { command, onlyNew }) {
    const { reportMarkdown, COMMENT_BYTES } = await import('./markdown.js');
    return reportMarkdown(report, { command: await command(), maxBytes: COMMENT_BYTES, onlyNew });
  },
  github: async (report, { fromRoot, onlyNew }) =>
    (await import('./annotations.js')).reportGitHub(report, fromRoot, onlyNew),
  gitlab: async (report, { fromRoot }) => (await import('./gitlab.js')).reportGitLab(report, fromRoot),
  junit: async (report, { fromRoot, onlyNew }) => (await import('./junit.js')).reportJUnit(report, fromRoot, onlyNew),
} satisfies Record<string, (report: Report, writing: Writing) => string | Promise<string>>;

export type Format = keyof typeof FORMATS;
