import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../environments.js';

export const CLI = join(ROOT, 'dist/cli/index.js');
const FOLDERS_A_RUN = 200;

/** Lints sub-folders of `root` with the built command. Returns `{ checkpoints, findings }` for each, in their order. */
export function lint(root, folders, flags = []) {
  const checkpoints = [];
  for (let i = 0; i < folders.length; i += FOLDERS_A_RUN) {
    const paths = folders.slice(i, i + FOLDERS_A_RUN).map((folder) => `./${folder}`);
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, '--format', 'json', ...flags, ...paths], {
      cwd: root,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
    if (status !== 0 && status !== 1) throw new Error(`shard-lint ended with ${status}:\n${stderr}`);
    checkpoints.push(...JSON.parse(stdout).checkpoints);
  }
  // Trials match the advice itself.
  for (const finding of checkpoints.flatMap(({ findings }) => findings))
    finding.help = finding.help.replace(/ \(`shard-lint fix .*` fixes this\)$/, '');
  return folders.map((folder) => {
    const inside = checkpoints.filter(({ path }) => path.startsWith(`${folder}/`));
    return { checkpoints: inside, findings: inside.flatMap(({ findings }) => findings) };
  });
}

export const hasError = ({ findings }) => findings.some(({ severity }) => severity === 'error');
