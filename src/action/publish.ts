import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { info, notice, setOutput, summary } from '@actions/core';
import type { Report } from '../engine/report.js';
import { annotationLines } from '../report/annotations.js';
import { jsonText } from '../report/json.js';
import type { MarkdownOptions } from '../report/markdown.js';
import { urlPath } from '../report/markdown-text.js';
import { reportSarif } from '../report/sarif.js';
import { reportText } from '../report/text.js';
import { CannotRun, codeOf, messageOf } from '../util/errors.js';
import { folderOf, isHubPath } from '../util/paths.js';
import { printable } from '../util/printable.js';
import { commentKeyOf } from './comment-key.js';
import { type Api, repositoryUrl } from './github/api.js';
import { keepComment, markerFor } from './github/comment.js';
import type { Event } from './github/event.js';
import type { Scope } from './github/scope.js';
import { type Inputs, readsDisk } from './inputs.js';
import { pluginPaths, reproduction } from './reproduce.js';

export function markdownOptions(
  inputs: Inputs,
  event: Event,
  scope: Scope,
  { checkpoints }: Report,
  workspace: string,
): MarkdownOptions {
  // A checkout made without git has the files of the event's commit.
  const commit = scope.rev ?? (scope.changed && event.sha);
  // A build's output is in no commit, so neither a link nor --rev would find it.
  const built = new Set(checkpoints.flatMap(({ path, uncommitted }) => (uncommitted ? [folderOf(path)] : [])));
  const isCommitted = (file: string): boolean => !isHubPath(file) && !built.has(folderOf(file));
  const rev = built.size || readsDisk(inputs, event) ? undefined : scope.rev;
  return {
    command: reproduction(inputs, { rev, base: scope.base }, workspace),
    onlyNew: inputs.lint.onlyNew,
    urlOf: (file) => (commit && isCommitted(file) ? `${repositoryUrl()}/blob/${commit}/${urlPath(file)}` : undefined),
  };
}

/** For what only adds to the verdict, and so must never change it. */
async function ifPossible(what: string, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    notice(printable(`${what} could not be written: ${messageOf(error).slice(0, 200)}`), { title: 'shard-lint' });
  }
}

function writeFile(path: string, text: string): string {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  } catch (error) {
    throw new CannotRun(`cannot write ${path} (${codeOf(error)})`);
  }
}

/** The log, annotations, outputs and files. */
export function publish(report: Report, inputs: Inputs, workspace: string): void {
  const { sarif, lint } = inputs;
  const plugins = pluginPaths(inputs, workspace);
  const asIs = (file: string): string => file;
  info(reportText(report, false, plugins).trimEnd());
  for (const line of annotationLines(report, asIs, lint.onlyNew)) info(line);
  const { errors, warnings, failed } = report.summary;
  const isUnchecked = report.checkpoints.some(({ status }) => status === 'not-checked');
  const folder = mkdtempSync(join(process.env.RUNNER_TEMP || tmpdir(), 'shard-lint-'));
  const outputs = {
    result: failed ? 'failed' : isUnchecked ? 'not-checked' : 'passed',
    errors,
    warnings,
    checkpoints: report.checkpoints.length,
    report: writeFile(join(folder, 'report.json'), jsonText(report)),
  };
  if (sarif) writeFile(resolve(workspace, sarif), reportSarif(report, asIs, plugins));
  for (const [name, value] of Object.entries(outputs)) setOutput(name, value);
}

export const summarise = (text: string): Promise<void> =>
  ifPossible('The job summary', () => summary.addRaw(text).write());

export async function comment(
  inputs: Inputs,
  { pullRequest }: Event,
  api: Api | undefined,
  workspace: string,
  text: string,
  mayCreate: boolean,
): Promise<void> {
  if (!inputs.comment || !pullRequest || !api) return;
  const key = commentKeyOf(inputs, workspace);
  await ifPossible('The comment', () => keepComment(api, pullRequest, markerFor(key), text, mayCreate));
}
