import { CannotRun } from '../../util/errors.js';
import { git, type Repository, splitNul, tryGit } from './run.js';

// To tell whether a submodule is dirty git would run its filters, so only its commit is compared.
const NAMES_ONLY = ['--name-only', '-z', '--no-renames', '--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty'];

/** If git cannot use the repository at all, its own words say why. */
export function requireUsable(repository: Repository): void {
  git(repository, ['rev-parse', '--git-dir']);
}

/** The full id of a revision's commit, if this clone has it. */
export const commitOf = (repository: Repository, revision: string): string | undefined =>
  tryGit(repository, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);

/** Undefined when a shallow clone lacks the history between the two commits. */
export const mergeBaseOf = (repository: Repository, a: string, b: string): string | undefined =>
  tryGit(repository, ['merge-base', a, b]);

// Each of these gives paths from the repository's root. A rename counts as both of its names.

const diff = (repository: Repository, args: readonly string[], settings = {}): string[] =>
  splitNul(git(repository, ['diff', ...NAMES_ONLY, ...args, '--'], settings));

export const changedBetween = (repository: Repository, base: string, head: string): string[] =>
  diff(repository, [base, head]);

/** Against `base`, or else against HEAD, which need not exist yet. */
export function changedInIndex(repository: Repository, base?: string): string[] {
  try {
    return diff(repository, base ? ['--cached', base] : ['--cached']);
  } catch (error) {
    // In a repository that it refuses, `git diff` only complains of its options.
    requireUsable(repository);
    throw error;
  }
}

/** Settings that turn off every filter. To compare a file on disk git would run its filter, which is a command. */
function withoutFilters(repository: Repository): Record<string, string> {
  const keys = splitNul(git(repository, ['config', '-z', '--name-only', '--list'])).filter((key) =>
    key.startsWith('filter.'),
  );
  if (keys.some((key) => key.includes('\uFFFD')))
    throw new CannotRun('the git config has a filter whose name is not UTF-8, which cannot be turned off');
  return Object.fromEntries(keys.map((key) => [key, '']));
}

/** Also gives files of which only the timestamp changed: to rule them out git would read weights and write its index. */
export const maybeChangedOnDisk = (repository: Repository, base: string): string[] => [
  ...diff(repository, [base], { ...withoutFilters(repository), 'diff.autoRefreshIndex': 'false' }),
  ...splitNul(git(repository, ['ls-files', '-z', '--others', '--exclude-standard'])),
];

/** The files of the git index whose timestamps show that the disk has the same. It reads no weights. */
export function unchangedOnDisk(repository: Repository): Set<string> {
  const changed = new Set(diff(repository, [], { ...withoutFilters(repository), 'diff.autoRefreshIndex': 'false' }));
  // Any other letter marks a file that git was told not to look at.
  const watched = splitNul(git(repository, ['ls-files', '-z', '-v'])).filter((row) => row.startsWith('H '));
  return new Set(watched.map((row) => row.slice(2)).filter((path) => !changed.has(path)));
}

/** Those of some paths that git ignores. A file in the git index never is. */
export const ignoredAmong = (repository: Repository, paths: readonly string[]): string[] =>
  splitNul(tryGit(repository, ['check-ignore', '-z', '--stdin'], {}, paths.join('\0')) ?? '');

/** The files of the git index that git does not expect on disk, as outside a sparse checkout. */
export const skippedOnDisk = (repository: Repository): string[] =>
  splitNul(git(repository, ['ls-files', '-z', '-t'])).flatMap((row) => (row.startsWith('S ') ? [row.slice(2)] : []));
