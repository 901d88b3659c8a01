import { existsSync, lstatSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { mayTouchModels } from '../commands/select/may-touch.js';
import { COMMIT_MESSAGES, GIT_MODULES } from '../facts/roles.js';
import { changedBetween, changedInIndex, commitOf, mergeBaseOf } from '../sources/git/history.js';
import { readItems, SUBMODULE } from '../sources/git/items.js';
import { requireCommit, requireRepository } from '../sources/git/repository.js';
import type { Repository } from '../sources/git/run.js';
import { CannotRun } from '../util/errors.js';
import { isHubAddress, rebase } from '../util/paths.js';
import { readArguments } from './arguments.js';
import type { Command } from './io.js';
import { CHECK_FLAGS, checkFlagOptions } from './lint-flags.js';

/** pre-commit sets these at the stages that have no change to check. */
const OTHER_STAGES = [
  'CHECKOUT_TYPE',
  'COMMIT_MSG_SOURCE',
  'IS_SQUASH_MERGE',
  'REWRITE_COMMAND',
  'PRE_REBASE_UPSTREAM',
];

/** With no `stages`, pre-commit runs a hook at every stage that is installed. */
export function isOtherStage(args: readonly string[], cwd: string): boolean {
  if (OTHER_STAGES.some((name) => process.env[`PRE_COMMIT_${name}`])) return true;
  // At commit-msg the only sign is the file of the message, in git's own folder.
  const last = resolve(cwd, args.at(-1) ?? '');
  return COMMIT_MESSAGES.includes(basename(last)) && existsSync(resolve(last, '../HEAD'));
}

/** The names follow the user's flags with no "--", and may start with a dash. */
export const withPlainNames = (args: readonly string[], cwd: string): string[] =>
  args.map((arg) =>
    arg.startsWith('-') && lstatSync(resolve(cwd, arg), { throwIfNoEntry: false }) ? `./${arg}` : arg,
  );

/**
 * What pre-commit is checking: the git index or, under --from-ref and before a push, a range of commits.
 * A push that includes the root commit has no range, and all of it is new.
 */
function lintedRevision(repository: Repository): { rev?: string; previous?: string; changed?: string[] } {
  const { PRE_COMMIT_FROM_REF: from, PRE_COMMIT_TO_REF: to, PRE_COMMIT_LOCAL_BRANCH: pushed } = process.env;
  if (!from || !to)
    return pushed ? { rev: requireCommit(repository, pushed) } : { changed: changedInIndex(repository) };
  const [start, rev] = [requireCommit(repository, from), requireCommit(repository, to)];
  const previous = mergeBaseOf(repository, start, rev) ?? start;
  return { rev, previous, changed: changedBetween(repository, previous, rev) };
}

/** Under --all-files, `.gitmodules` is all that pre-commit passes of the submodules. */
function passedSubmodules(repository: Repository, passed: string[], byGit: string[], rev?: string) {
  if (!passed.includes(GIT_MODULES) || byGit.includes(GIT_MODULES)) return [];
  return [...readItems(repository, rev)].filter(([, { mode }]) => mode === SUBMODULE).map(([path]) => path);
}

/**
 * pre-commit passes no name for a deleted file, and under --all-files nothing is staged. So git's changes and the
 * passed names both count.
 */
export const hook: Command = async (args, cwd) => {
  if (isOtherStage(args, cwd)) return { output: '', status: 0 };
  const { values, positionals } = readArguments(withPlainNames(args, cwd), CHECK_FLAGS);
  // Like git's own hooks, this one works from the top of the repository.
  const repository = requireRepository(cwd);
  const passed = positionals.map((path) => rebase(path, cwd, repository.root));
  const options = checkFlagOptions(values);
  if (isHubAddress(options.baseModel ?? ''))
    throw new CannotRun('the hook never uses the network, so --base-model must be a folder');
  const { rev, previous, changed: byGit } = lintedRevision(repository);
  const changed = byGit && [...byGit, ...passed, ...passedSubmodules(repository, passed, byGit, rev)];
  if (changed && !(await mayTouchModels(changed, repository, options, { rev, previous })))
    return { output: '', status: 0 };
  const { runLint } = await import('../commands/lint.js');
  const { textOf } = await import('./report-text.js');
  const tree = rev ? { rev, previous } : { staged: true, previous: commitOf(repository, 'HEAD') };
  const base = options.onlyNew ? tree.previous : undefined;
  const report = await runLint({ ...options, ...tree, base, cwd: repository.root, changed, frontEnd: 'hook' });
  const isUntouched = !report.checkpoints.length && !report.findings.length && !report.hidden;
  return {
    output: isUntouched ? '' : textOf(report, options.quiet, options.plugins),
    status: report.summary.failed ? 1 : 0,
  };
};
