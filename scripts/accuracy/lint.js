import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../environments.js';

const CLI = join(ROOT, 'dist/cli/index.js');
const FOLDERS_A_RUN = 200;

/** The output of the built command, which must come to a verdict. */
function shardLint(cwd, args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (status !== 0 && status !== 1) throw new Error(`shard-lint ended with ${status}:\n${stderr}`);
  return stdout;
}

const asPath = (folder) => `./${folder}`;

/** Writes the fixes in sub-folders of `root`, and returns what the command says of them. */
export const fix = (root, folders, flags) =>
  folders.length ? shardLint(root, ['fix', '--write', ...flags, ...folders.map(asPath)]) : '';

/** Lints sub-folders of `root` with the built command. Returns `{ checkpoints, findings }` for each, in their order. */
export function lint(root, folders, flags = []) {
  const checkpoints = [];
  for (let i = 0; i < folders.length; i += FOLDERS_A_RUN) {
    const paths = folders.slice(i, i + FOLDERS_A_RUN).map(asPath);
    checkpoints.push(...JSON.parse(shardLint(root, ['--format', 'json', ...flags, ...paths])).checkpoints);
  }
  // Trials match the advice itself.
  for (const finding of checkpoints.flatMap(({ findings }) => findings))
    finding.help = finding.help.replace(/ \(`shard-lint fix .*` fixes this\)$/, '');
  return folders.map((folder) => {
    const inside = checkpoints.filter(({ path }) => path.startsWith(`${folder}/`));
    return { checkpoints: inside, findings: inside.flatMap(({ findings }) => findings) };
  });
}

/** Adds its report to each case that has a `folder`. */
export function withReports(root, cases, flags) {
  const folders = cases.map(({ folder }) => folder);
  return lint(root, folders, flags).map((report, i) => ({ ...cases[i], ...report }));
}

export const isClean = ({ findings }) => !findings.length;

export const hasError = ({ findings }) => findings.some(({ severity }) => severity === 'error');
