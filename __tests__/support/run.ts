import { execFileSync, spawn } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { main } from '../../src/cli/main.js';
import { findingsOf } from '../../src/engine/report.js';
import { lint } from '../../src/index.js';
import { withEnvironment } from './environment.js';
import { PROJECT, scratch } from './files.js';
import { trackPointers } from './pointers.js';

export const CLI = join(PROJECT, 'dist/cli/index.js');

/** The findings on a folder, from the source. */
export const findings = async (cwd, options = {}) => findingsOf(await lint({ cwd, ...options }));

/** The same, each as "error missing-shard". */
export const verdicts = async (cwd, options = {}) =>
  (await findings(cwd, options)).map(({ severity, rule }) => `${severity} ${rule}`);

/** Runs a program without blocking, so that a server in the test can answer it. */
export const run = (program, args, { cwd, env = {} }) =>
  new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.on('error', reject).on('close', (status) => resolve({ status, ...output }));
  });

/** V8 would spend more on optimising, chiefly the HTTP parser, than a short run takes. */
const UNOPTIMISED = ['--liftoff-only', '--wasm-lazy-compilation', '--no-opt', '--single-threaded'];

/** Runs Node on a script that ends within a second. */
export const runBriefly = (args, options) => run(process.execPath, [...UNOPTIMISED, ...args], options);

/** Runs the command in this process, from the source. */
export async function cli(cwd, args = [], env = {}) {
  // Its output goes to the test, even where jest's goes to a terminal.
  return withEnvironment({ TERM: 'dumb', ...env }, () => main(args, cwd));
}

/** Runs the bundled command. It is far slower, so it is for what only a process shows. */
export const bundledCli = (cwd, args = [], env = {}) => runBriefly([CLI, ...args], { cwd, env });

export const plainGit = (cwd, ...args) =>
  execFileSync('git', args, { cwd, env: process.env, encoding: 'utf8', stdio: 'pipe' }).trim();

/** Git for someone who uses LFS as it should be used: `add` first tracks the pointers, unless the test has a `.gitattributes`. */
export function git(cwd, ...args) {
  const has = (name) => existsSync(join(cwd, name));
  const wasRemoved = () =>
    (has('.git/index') || !has('.git/HEAD')) && plainGit(cwd, 'ls-files', '.gitattributes') !== '';
  const addsAll = args.join(' ') === 'add --all' && !has('.gitignore') && !has('.git/info');
  if (args[0] === 'add' && trackPointers(cwd, wasRemoved) && !addsAll)
    plainGit(cwd, 'add', '--force', '.gitattributes');
  return plainGit(cwd, ...args);
}

let empty: string | undefined;

/** A copy of what `git init` made once. */
export function initRepository(folder) {
  if (!empty) {
    empty = scratch();
    git(empty, 'init', '--quiet', '--initial-branch=main');
  }
  cpSync(empty, folder, { recursive: true, force: false });
  return folder;
}

/** The id of HEAD or a full ref. Starting git is what tests spend most on, so a ref that has a file is read. */
export function idOf(folder, ref = 'HEAD') {
  const path = join(folder, '.git', ref);
  if (!existsSync(path)) return git(folder, 'rev-parse', ref);
  const text = readFileSync(path, 'utf8').trim();
  return text.startsWith('ref: ') ? idOf(folder, text.slice('ref: '.length)) : text;
}

/** Commits everything, and returns the commit's id. */
export function commit(folder) {
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--allow-empty', '--message=change');
  return idOf(folder);
}
