// Runs git and the bundled command for the docs, apart from this machine's settings.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { TRACK_SAFETENSORS } from '../checkpoints.js';

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, NODE_DISABLE_COMPILE_CACHE: '1' };

function output(cwd, program, ...args) {
  const { stdout, stderr, status } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')}: ${stderr}`);
  return stdout.trimEnd();
}

export const shardLint = (cwd, ...args) => output(cwd, process.execPath, resolve('dist/cli/index.js'), ...args);

export const fenced = (text) => `\`\`\`text\n${text}\n\`\`\``;

/** The command as it is typed, and what it prints. */
export const transcript = (cwd, ...args) =>
  fenced(`${['$ shard-lint', ...args].join(' ')}\n${shardLint(cwd, ...args)}`);

/** Makes the folder a repository whose `main` holds all its files. */
export function commitAll(folder, attributes = TRACK_SAFETENSORS) {
  writeFileSync(join(folder, '.gitattributes'), attributes);
  const git = (...args) => output(folder, 'git', '-c', 'user.name=docs', '-c', 'user.email=docs@example.com', ...args);
  git('init', '--initial-branch=main');
  git('add', '.');
  git('commit', '--message=base');
}

export function inScratch(work) {
  const folder = mkdtempSync(join(tmpdir(), 'shard-lint-docs-'));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
