import { execFileSync } from 'node:child_process';
import { CLEAN_ENV } from './measure.js';

export function commitAll(folder) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
      cwd: folder,
      env: CLEAN_ENV,
    });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message=bench');
  return git;
}
