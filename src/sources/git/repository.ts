import { CannotRun } from '../../util/errors.js';
import { isBareRepository, repositoryRoot } from '../work-tree.js';
import { commitOf, requireUsable } from './history.js';
import type { Repository } from './run.js';

export function requireRepository(cwd: string, fetchWith?: Repository['fetchWith']): Repository {
  if (isBareRepository(cwd)) return { root: cwd, isBare: true, fetchWith };
  const root = repositoryRoot(cwd);
  if (!root) throw new CannotRun('this needs a git repository, and the working directory is in none');
  return { root, fetchWith };
}

export function requireWorkTree({ isBare }: Repository): void {
  if (isBare) throw new CannotRun('a bare repository has no files on disk and no git index; pass --rev');
}

export function requireCommit(repository: Repository, revision: string): string {
  const commit = commitOf(repository, revision);
  if (commit) return commit;
  requireUsable(repository);
  throw new CannotRun(`${revision} is not a commit in this repository`);
}
