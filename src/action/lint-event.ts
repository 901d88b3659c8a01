import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { info } from '@actions/core';
import { context } from '@actions/github';
import { runLint } from '../commands/lint.js';
import type { Report } from '../engine/report.js';
import { progressLines } from '../report/progress.js';
import { CannotRun } from '../util/errors.js';
import { isHubPath } from '../util/paths.js';
import { type Api, repositoryUrl } from './github/api.js';
import { type Checkout, openCheckout } from './github/checkout.js';
import { type Event, isPrivileged } from './github/event.js';
import { type Scope, scopeOf } from './github/scope.js';
import { type Inputs, readsDisk } from './inputs.js';

const holdsClone = (folder: string): boolean =>
  readdirSync(folder, { withFileTypes: true }).some(
    (entry) => entry.name === '.git' || (entry.isDirectory() && holdsClone(join(folder, entry.name))),
  );

const isBase = (commit: string | undefined, { sha, base, head }: Event): boolean =>
  commit !== undefined && commit !== head && (commit === sha || commit === base);

async function chooseScope({ lint }: Inputs, event: Event, workspace: string, checkout?: Checkout, api?: Api) {
  // Beside hf:// paths a checkout gives only the settings, which must then be those of the base.
  if (lint.paths.length && lint.paths.every(isHubPath) && !(isPrivileged(event) && checkout)) return { notes: [] };
  if (!readdirSync(workspace).length) throw new CannotRun('the workspace is empty; run actions/checkout first');
  // The changed paths start at the repository's root, so they would match nothing here.
  if (!checkout && !isPrivileged(event) && holdsClone(workspace))
    return { notes: ['The checkout is not at the top of the workspace, so every checkpoint was linted.'] };
  return scopeOf(event, checkout, api);
}

export async function lintEvent(
  inputs: Inputs,
  event: Event,
  workspace: string,
  api?: Api,
): Promise<{ report: Report; scope: Scope }> {
  const { lint, token } = inputs;
  const checkout = existsSync(join(workspace, '.git')) ? openCheckout(workspace, context.serverUrl, token) : undefined;
  const isGuarded = isPrivileged(event);
  if (isGuarded && lint.plugins.length && !isBase(checkout?.head, event)) {
    throw new CannotRun(
      'on pull_request_target plugins load only from a checkout of the base, and this workspace is not one',
    );
  }
  const scope: Scope = await chooseScope(inputs, event, workspace, checkout, api);
  const report = await runLint({
    ...lint,
    cwd: workspace,
    rev: readsDisk(inputs, event) ? undefined : scope.rev,
    frontEnd: 'action',
    onDeepProgress: progressLines(15_000, info),
    orDisk: !isGuarded,
    base: scope.base,
    changed: scope.changed,
    settingsRev: scope.settingsRev,
    gitFetch: checkout?.repository.fetchWith,
    lfsServer: { url: `${repositoryUrl()}.git/info/lfs`, token, isOnlyOne: isGuarded },
  });
  return { report: { ...report, notes: [...scope.notes, ...report.notes] }, scope };
}
