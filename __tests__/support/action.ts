import { appendFileSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { summary } from '@actions/core';
import { context } from '@actions/github';
import { jest } from '@jest/globals';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { main } from '../../src/action/main.js';
import { withEnvironment } from './environment.js';
import { PROJECT, read, remove, scratch, write } from './files.js';
import { GIT_AUTHORIZATION, REPOSITORY, startGitHub, TOKEN } from './github.js';
import { commit, git, idOf, initRepository, runBriefly } from './run.js';

/** Writes a checkpoint as a repository with LFS holds it. */
export const putModel = (root, name, model = llama(), options = {}) =>
  writeCheckpoint(join(root, name), model, { pointers: true, ...options });

export const loseShard = (root, name) => remove(root, `${name}/${shardName(2, 3)}`);

const configure = (root, text) => appendFileSync(join(root, '.git/config'), `${text}\n`);

function withModels(origin, prepare = (_) => {}) {
  configure(origin, '[uploadpack]\nallowFilter = true');
  putModel(origin, 'good');
  putModel(origin, 'old');
  prepare(loseShard(origin, 'old'));
  commit(origin);
  return origin;
}

let usual: string | undefined;

/** A repository on the stand-in with two models: `good`, and `old`, which lacks a shard. */
export function hosted(prepare = undefined) {
  if (prepare) return startGitHub(withModels(initRepository(scratch()), prepare));
  usual ??= withModels(initRepository(scratch()));
  const origin = scratch();
  cpSync(usual, origin, { recursive: true });
  return startGitHub(origin);
}

/** Adds a commit to main. Like the next, it returns the event. */
export function push({ origin }, change) {
  const before = idOf(origin);
  change(origin);
  return { name: 'push', ref: 'main', sha: commit(origin), payload: { before } };
}

/** Adds a commit to pull request 1 and makes its merge commit, after `onMain` has moved the base branch on. */
export function pullRequest(github, change, onMain = undefined) {
  const { origin } = github;
  const isOpen = existsSync(join(origin, '.git/refs/heads/topic'));
  git(origin, 'switch', '--quiet', ...(isOpen ? [] : ['--create']), 'topic');
  change(origin);
  const head = commit(origin);
  git(origin, 'switch', '--quiet', 'main');
  if (onMain) push(github, onMain);
  const base = idOf(origin);
  const tree = git(origin, 'merge-tree', '--write-tree', base, head);
  const sha = git(origin, 'commit-tree', '-p', base, '-p', head, '-m', 'merge', tree);
  write(write(origin, '.git/refs/pull/1/head', `${head}\n`), '.git/refs/pull/1/merge', `${sha}\n`);
  const payload = { number: 1, pull_request: { number: 1, base: { sha: base }, head: { sha: head } } };
  return { name: 'pull_request', ref: 'refs/pull/1/merge', sha, payload, base, head };
}

/** What actions/checkout leaves: one commit, a remote and, by default, its credentials. */
export function checkOut({ origin, url }, ref, { folder = scratch(), isDeep, sparse, persist = true } = {}) {
  const remote = `${url}/${REPOSITORY}`;
  configure(initRepository(folder), `[remote "origin"]\nurl = ${remote}\nfetch = +refs/heads/*:refs/remotes/origin/*`);
  const directly = ['-c', `url.file://${origin}.insteadOf=${remote}`];
  const flags = [...(isDeep ? [] : ['--depth=1']), ...(sparse ? ['--filter=blob:none'] : [])];
  git(folder, ...directly, 'fetch', '--quiet', ...flags, 'origin', ref);
  if (sparse) git(folder, ...directly, 'sparse-checkout', 'set', sparse);
  git(folder, ...directly, 'checkout', '--quiet', '--detach', 'FETCH_HEAD');
  if (persist) configure(folder, `[http "${url}/"]\nextraheader = AUTHORIZATION: ${GIT_AUTHORIZATION}`);
  return folder;
}

async function inProcess({ env }) {
  const output = { stdout: '', stderr: '' };
  const spies = Object.keys(output).map((name) =>
    jest.spyOn(process[name], 'write').mockImplementation((text) => {
      output[name] += text;
      return true;
    }),
  );
  const status = await withEnvironment(env, () => {
    // The toolkit reads the environment once, and keeps what it found.
    Object.assign(context, new context.constructor());
    summary._filePath = undefined;
    return main();
  }).finally(() => {
    for (const spy of spies) spy.mockRestore();
  });
  return { status, ...output };
}

/** Runs the Action as the runner does, from the source. `linted` maps each checkpoint's folder to its status. */
export const action = (...args) => runAction(inProcess, ...args);

/** The same with the bundle, which is far slower, so it is for what only a process shows. */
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
