import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { summary } from '@actions/core';
import { context } from '@actions/github';
import { jest } from '@jest/globals';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { main } from '../../src/action/main.js';
import { withEnvironment } from './environment.js';
import { PROJECT, read, remove, scratch, write } from './files.js';
import { GIT_AUTHORIZATION, REPOSITORY, startGitHub, TOKEN } from './github.js';
import { commit, git, initRepository, runBriefly } from './run.js';

/** Writes a checkpoint as a repository with LFS holds it. */
export const putModel = (root, name, model = llama(), options = {}) =>
  writeCheckpoint(join(root, name), model, { pointers: true, ...options });

export const loseShard = (root, name) => remove(root, `${name}/${shardName(2, 3)}`);

/** A repository on the stand-in with two models: `good`, and `old`, which lacks a shard. */
export async function hosted(prepare = (_) => {}) {
  const origin = initRepository(scratch());
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  putModel(origin, 'good');
  putModel(origin, 'old');
  prepare(loseShard(origin, 'old'));
  commit(origin);
  return startGitHub(origin);
}

/** Adds a commit to main. Like the next, it returns the event. */
export function push({ origin }, change) {
  const before = git(origin, 'rev-parse', 'HEAD');
  change(origin);
  return { name: 'push', ref: 'main', sha: commit(origin), payload: { before } };
}

/** Adds a commit to pull request 1 and makes its merge commit, after `onMain` has moved the base branch on. */
export function pullRequest(github, change, onMain = undefined) {
  const { origin } = github;
  git(origin, 'switch', '--quiet', ...(git(origin, 'branch', '--list', 'topic') ? [] : ['--create']), 'topic');
  change(origin);
  const head = commit(origin);
  git(origin, 'switch', '--quiet', 'main');
  if (onMain) push(github, onMain);
  const base = git(origin, 'rev-parse', 'main');
  git(origin, 'switch', '--quiet', '--detach');
  git(origin, 'merge', '--quiet', '--no-ff', '--no-edit', 'topic');
  const sha = git(origin, 'rev-parse', 'HEAD');
  git(origin, 'switch', '--quiet', 'main');
  git(origin, 'update-ref', 'refs/pull/1/head', head);
  git(origin, 'update-ref', 'refs/pull/1/merge', sha);
  const payload = { number: 1, pull_request: { number: 1, base: { sha: base }, head: { sha: head } } };
  return { name: 'pull_request', ref: 'refs/pull/1/merge', sha, payload, base, head };
}

/** What actions/checkout leaves: one commit, a remote and, by default, its credentials. */
export function checkOut({ origin, url }, ref, { folder = scratch(), isDeep, sparse, persist = true } = {}) {
  git(initRepository(folder), 'remote', 'add', 'origin', `file://${origin}`);
  const flags = [...(isDeep ? [] : ['--depth=1']), ...(sparse ? ['--filter=blob:none'] : [])];
  git(folder, 'fetch', '--quiet', ...flags, 'origin', ref);
  if (sparse) git(folder, 'sparse-checkout', 'set', sparse);
  git(folder, 'checkout', '--quiet', '--detach', 'FETCH_HEAD');
  git(folder, 'remote', 'set-url', 'origin', `${url}/${REPOSITORY}`);
  if (persist) git(folder, 'config', `http.${url}/.extraheader`, `AUTHORIZATION: ${GIT_AUTHORIZATION}`);
  return folder;
}

async function inProcess({ env }) {
  let stdout = '';
  const writing = jest.spyOn(process.stdout, 'write').mockImplementation((text) => {
    stdout += text;
    return true;
  });
  const status = await withEnvironment(env, () => {
    // The toolkit reads the environment once, and keeps what it found.
    Object.assign(context, new context.constructor());
    summary._filePath = undefined;
    return main();
  }).finally(() => writing.mockRestore());
  return { status, stdout };
}

/** Runs the Action as the runner does, from the source. `linted` maps each checkpoint's folder to its status. */
export const action = (...args) => runAction(inProcess, ...args);

/** The same with the bundle, which is slower and also gives `stderr`. */
export const bundledAction = (...args) =>
  runAction((options) => runBriefly([join(PROJECT, 'dist/action/index.js')], options), ...args);

async function runAction(start, github, event, inputs = {}, workspace = checkOut(github, event.ref), env = {}) {
  const temp = write(write(write(scratch(), 'event', event.payload), 'output', ''), 'summary', '');
  const given = Object.entries({ token: TOKEN, ...inputs });
  const result = await start({
    cwd: workspace,
    env: {
      GITHUB_SERVER_URL: github.url,
      GITHUB_API_URL: `${github.url}/api/v3`,
      GITHUB_REPOSITORY: REPOSITORY,
      GITHUB_WORKSPACE: workspace,
      GITHUB_EVENT_NAME: event.name,
      GITHUB_SHA: event.sha,
      GITHUB_EVENT_PATH: join(temp, 'event'),
      GITHUB_OUTPUT: join(temp, 'output'),
      GITHUB_STEP_SUMMARY: join(temp, 'summary'),
      RUNNER_TEMP: temp,
      ...env,
      ...Object.fromEntries(given.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, String(value)])),
    },
  });
  const outputs = Object.fromEntries(
    [...read(temp, 'output').matchAll(/^(\w+)<<.*\r?\n(.*)/gm)].map((m) => m.slice(1)),
  );
  const report = outputs.report && JSON.parse(readFileSync(outputs.report, 'utf8'));
  const statuses = report?.checkpoints.map(({ path, status }) => [path.replace(`/${INDEX}`, ''), status]);
  return {
    ...result,
    outputs,
    report,
    linted: statuses && Object.fromEntries(statuses),
    summary: read(temp, 'summary'),
    commands: result.stdout.split(/\r?\n/).filter((line) => /^\s*::|##\[/.test(line)),
  };
}
