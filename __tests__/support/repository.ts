import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { read, scratch, write } from './files.js';
import { cli, commit, initRepository } from './run.js';

export const SHARD = shardName(2, 3);

/** A repository with no commit, and a model of LFS pointers in each folder. */
export function repositoryWith(folders = ['a', 'b'], options = {}) {
  const root = initRepository(scratch());
  for (const folder of folders) writeCheckpoint(join(root, folder), llama(), { pointers: true, ...options });
  return root;
}

export function committed(root = repositoryWith()) {
  commit(root);
  return root;
}

/** Puts a symlink in the place of whatever is there. */
export function link(root, path, target) {
  rmSync(join(root, path), { force: true });
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(target, join(root, path));
}

/** The rules that fire, by the folder of each checkpoint that was linted. */
export const byFolder = ({ checkpoints }) =>
  Object.fromEntries(checkpoints.map(({ path, findings }) => [dirname(path), findings.map(({ rule }) => rule)]));

export const linted = async (cwd, options = {}) => byFolder(await lint({ cwd, ...options }));

export function script(folder, name, text) {
  write(folder, name, `#!/bin/sh\n${text}\n`);
  chmodSync(join(folder, name), 0o755);
  return join(folder, name);
}

/** Runs the command, and counts the git processes that it starts. */
export async function countingGit(cwd, args) {
  const bin = scratch();
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8', env: process.env }).trim();
  script(bin, 'git', `echo >> '${bin}/calls'; exec '${real}' "$@"`);
  const result = await cli(cwd, args, { PATH: bin + delimiter + process.env.PATH });
  return { ...result, processes: existsSync(join(bin, 'calls')) ? read(bin, 'calls').length : 0 };
}
