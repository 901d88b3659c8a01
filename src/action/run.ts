import { context } from '@actions/github';
import type { Report } from '../engine/report.js';
import { COMMENT_BYTES, failureMarkdown, reportMarkdown } from '../report/markdown.js';
import { openApi } from './github/api.js';
import { readEvent } from './github/event.js';
import type { Scope } from './github/scope.js';
import { readInputs } from './inputs.js';
import { lintEvent } from './lint-event.js';
import { comment, markdownOptions, publish, summarise } from './publish.js';

/**
 * GitHub drops a job summary above 1 MiB.
 * @limit Bytes of the job summary.
 */
const SUMMARY_BYTES = 1_000_000;

/** The notes that an unrelated change gets. Any other tells of something that went unchecked. */
const ROUTINE_NOTE = /^(No checkpoint |There is no base)|no checkpoint outside the paths that are excluded\.$/;

const isWorthAComment = ({ checkpoints, findings, removed, notes }: Report, scope: Scope): boolean =>
  checkpoints.length + findings.length + removed.length > 0 ||
  notes.some((note) => !scope.notes.includes(note) && !ROUTINE_NOTE.test(note));

/** Returns whether the step fails. */
export async function run(workspace: string): Promise<boolean> {
  const inputs = readInputs(workspace);
  const event = readEvent(context.eventName ?? '', context.sha, context.payload);
  const api = inputs.token && process.env.GITHUB_REPOSITORY ? openApi(inputs.token) : undefined;
  try {
    const { report, scope } = await lintEvent(inputs, event, workspace, api);
    const options = markdownOptions(inputs, event, scope, report, workspace);
    publish(report, inputs, workspace);
    await summarise(reportMarkdown(report, { ...options, maxBytes: SUMMARY_BYTES }));
    const text = reportMarkdown(report, { ...options, maxBytes: COMMENT_BYTES });
    await comment(inputs, event, api, workspace, text, isWorthAComment(report, scope));
    return report.summary.failed;
  } catch (error) {
    await summarise(failureMarkdown(error));
    // An earlier verdict must not stand as if it were about this commit.
    await comment(inputs, event, api, workspace, failureMarkdown(error), false);
    throw error;
  }
}
