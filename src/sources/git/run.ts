import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { CannotRun, messageOf } from '../../util/errors.js';
import { gitProgram } from './program.js';

export interface Repository {
  /** The top of the work tree or, if it has none, the repository's own folder. */
  readonly root: string;
  readonly isBare?: boolean;
  /**
   * Lets git reach its remotes, with these settings, to fetch a commit or the blobs that a partial clone lacks.
   * That can run helpers from the repository's config, so it is only for a checkout that the caller made.
   */
  readonly fetchWith?: GitConfig;
}

type GitConfig = Readonly<Record<string, string>>;

// A downloaded repository brings its own config, and these settings name commands to run.
const SAFE_SETTINGS: GitConfig = { 'core.fsmonitor': 'false', 'core.hooksPath': devNull };
// Older git knows only the second. "_" is no protocol, and no alias can be named so as to pose as its helper.
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '_' };

const PLAIN_FETCH = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
const TIMEOUT_MS = 300_000;

const trustedRoots = new Set<string>();

/** Lets git use a checkout that the caller made but another user owns, as in a job that runs in a container. */
export function trustCheckout(root: string): void {
  trustedRoots.add(root);
}

/** What git tells a hook about its own repository, and is wrong for a submodule. */
const LOCAL_VARIABLES = /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)$/;
const submoduleRoots = new Set<string>();

/** The repository of the submodule at a path, if it is checked out. Nothing is ever fetched into it. */
export function submoduleOf({ root: top, isBare }: Repository, path: string): Repository | undefined {
  const root = join(top, path);
  // A crafted tree can have entries called "." and "..".
  if (isBare || /(^|[/\\])\.\.?([/\\]|$)/.test(path) || !existsSync(join(root, '.git'))) return undefined;
  submoduleRoots.add(root);
  if (trustedRoots.has(top)) trustCheckout(root);
  return { root };
}

function invocation({ root, fetchWith }: Repository, args: readonly string[], settings: GitConfig) {
  // The rest is inherited: during `git commit -a`, GIT_INDEX_FILE names the index that is being committed.
  const env: NodeJS.ProcessEnv = { ...process.env, ...(fetchWith ? {} : OFFLINE), LC_ALL: 'C' };
  Object.assign(env, { GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' });
  if (submoduleRoots.has(root)) for (const name of Object.keys(env)) if (LOCAL_VARIABLES.test(name)) delete env[name];
  // Values travel in the environment, where a process listing does not show them.
  const flags = Object.entries({ ...fetchWith, ...settings }).map(([key, value], i) => {
    env[`SHARD_LINT_GIT_${i}`] = value;
    return `--config-env=${key}=SHARD_LINT_GIT_${i}`;
  });
  const safe = Object.entries(SAFE_SETTINGS).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  // Git checks the owner only of a repository that it had to find. Before 2.38, `-c safe.directory` is ignored.
  const place = trustedRoots.has(root) ? ['--git-dir=.git'] : [];
  return { args: ['--no-pager', ...place, ...safe, ...flags, ...args], options: { cwd: root, env } };
}

function run(repository: Repository, command: readonly string[], settings: GitConfig, input?: string) {
  const { args, options } = invocation(repository, command, settings);
  return spawnSync(gitProgram(), args, {
    ...options,
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    timeout: TIMEOUT_MS,
  });
}

/** The output of a git command that must succeed. */
export function git(repository: Repository, command: readonly string[], settings: GitConfig = {}): string {
  const { status, stdout, stderr, error } = run(repository, command, settings);
  if (status !== 0) throw gitFailure(command, error ? messageOf(error) : stderr);
  return stdout;
}

/** The trimmed output, or undefined if the command fails. */
export function tryGit(
  repository: Repository,
  command: readonly string[],
  settings: GitConfig = {},
  input?: string,
): string | undefined {
  const { status, stdout } = run(repository, command, settings, input);
  return status === 0 ? stdout.trim() : undefined;
}

/** Whether a fetch from origin succeeds. It may take long, so unlike the other commands it does not block. */
export function fetchFromOrigin(
  repository: Repository,
  refspecs: readonly string[],
  flags: readonly string[],
  settings: GitConfig = {},
): Promise<boolean> {
  const command = ['fetch', ...PLAIN_FETCH, ...flags, '--stdin', 'origin'];
  const { args, options } = invocation(repository, command, settings);
  const child = spawn(gitProgram(), args, { ...options, stdio: ['pipe', 'ignore', 'ignore'], timeout: TIMEOUT_MS });
  child.stdin.on('error', () => {}).end(`${refspecs.join('\n')}\n`);
  return new Promise((resolve) =>
    child.on('error', () => resolve(false)).on('exit', (status) => resolve(status === 0)),
  );
}

export function startGit(repository: Repository, command: readonly string[]): ChildProcessWithoutNullStreams {
  const { args, options } = invocation(repository, ['-c', 'core.bigFileThreshold=1m', ...command], {});
  return spawn(gitProgram(), args, options);
}

export function gitFailure(command: readonly string[], stderr: string): CannotRun {
  const lines = stderr.trim().split('\n');
  return new CannotRun(`git ${command[0]} failed: ${lines.findLast((line) => line.startsWith('fatal')) ?? lines[0]}`);
}

export const splitNul = (output: string): string[] => output.split('\0').slice(0, -1);
