import { lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { nameOf, rebase } from '../base/paths.js';
import { SETTINGS_NAME } from '../base/project.js';
import { mayMatter } from '../folder/roles.js';
import { changedBetween, changedInIndex, commitOf, mergeBaseOf } from '../sources/git/history.js';
import { requireCommit, requireRepository } from '../sources/git/repository.js';
import type { Repository } from '../sources/git/run.js';
import { readArguments } from './arguments.js';
import type { Command } from './io.js';
import { JUDGE_FLAGS, judgeOptions } from './lint-flags.js';

/** What pre-commit is judging: the git index or, under --from-ref and before a push, a range of commits. */
function judgedTree(repository: Repository): { rev?: string; previous?: string; changed: string[] } {
  const { PRE_COMMIT_FROM_REF: from, PRE_COMMIT_TO_REF: to } = process.env;
  if (!from || !to) return { changed: changedInIndex(repository) };
  const [start, rev] = [requireCommit(repository, from), requireCommit(repository, to)];
  const previous = mergeBaseOf(repository, start, rev) ?? start;
  return { rev, previous, changed: changedBetween(repository, previous, rev) };
}

/**
 * pre-commit passes no name for a deleted file, and under --all-files nothing is staged. So git's changes and the
 * passed names both count.
 */
export const hook: Command = async (args, cwd) => {
  // Where post-checkout hooks are installed pre-commit runs this one too, with refs that are no change to judge.
  if (process.env.PRE_COMMIT_CHECKOUT_TYPE) return { output: '', status: 0 };
  // The names follow the user's flags with no "--", and may start with a dash.
  const isDashedName = (arg: string): boolean =>
    arg.startsWith('-') && lstatSync(resolve(cwd, arg), { throwIfNoEntry: false }) !== undefined;
  const { values, positionals } = readArguments(
    args.map((arg) => (isDashedName(arg) ? `./${arg}` : arg)),
    JUDGE_FLAGS,
  );
  // Like git's own hooks, this one works from the top of the repository.
  const repository = requireRepository(cwd);
  const passed = positionals.map((path) => rebase(path, cwd, repository.root));
  const options = judgeOptions(values);
  const { rev, previous, changed: byGit } = judgedTree(repository);
  const isSettings = (name: string): boolean => name === nameOf(options.settings ?? SETTINGS_NAME);
  const changed = [...byGit, ...passed].filter((path) => mayMatter(nameOf(path)) || isSettings(nameOf(path)));
  if (!changed.length) return { output: '', status: 0 };
  const { runLint } = await import('../commands/lint.js');
  const { textOf } = await import('./report-text.js');
  const tree = rev ? { rev, previous } : { staged: true, previous: commitOf(repository, 'HEAD') };
  const report = await runLint({ ...options, ...tree, cwd: repository.root, changed, frontEnd: 'hook' });
  const isUntouched = !report.checkpoints.length && !report.findings.length;
  return {
    output: isUntouched ? '' : textOf(report, options.quiet, options.plugins),
    status: report.summary.failed ? 1 : 0,
  };
};
