import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TRACK_SAFETENSORS } from '../checkpoints.js';
import { CLEAN_ENV } from './measure.js';

export function commitAll(folder) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
      cwd: folder,
      env: CLEAN_ENV,
    });
  writeFileSync(join(folder, '.gitattributes'), TRACK_SAFETENSORS);
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message=bench');
  return git;
}
