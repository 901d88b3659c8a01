import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../../scripts/checkpoints.js';
import { runLint } from '../../../src/commands/lint.js';
import { lfsUrlOf } from '../../../src/sources/lfs/endpoint.js';
import { openServer } from '../../../src/sources/lfs/server.js';
import { withEnvironment } from '../../support/environment.js';
import { remove, scratch, write } from '../../support/files.js';
import { commit, git, initRepository } from '../../support/run.js';
import { couldNotRun, discreetCli, lfsServerOf, objectPath, TOKEN, toPointers } from '../../support/servers.js';

const OURS = `x-access-token:${TOKEN}`;
const HELPER = `!f() { echo username=me; echo password=${TOKEN}; }; f`;

/** A clone of `home`. Another server has the same objects. */
async function cloned(homeOptions = {}, otherOptions = {}, folder = scratch()) {
  const store = toPointers(writeCheckpoint(folder, llama()));
  const [home, other] = await Promise.all([lfsServerOf(store, homeOptions), lfsServerOf(store, otherOptions)]);
  git(initRepository(folder), 'remote', 'add', 'origin', `${home.url}/org/model.git`);
  const run = (env = {}) =>
    discreetCli(folder, ['--lfs=headers'], {
      GITHUB_SERVER_URL: home.url,
      GITHUB_TOKEN: TOKEN,
      HF_TOKEN: TOKEN,
      ...env,
    });
  return { folder, home, other, run };
}

const lfsconfig = (folder, url) => write(folder, '.lfsconfig', `[lfs]\nurl = ${url}\n`);

function userConfig(key, value) {
  const file = join(scratch(), 'config');
  git(scratch(), 'config', '--file', file, key, value);
  return { GIT_CONFIG_GLOBAL: file };
}

test.each([
  ['https://example.com/org/model', 'https://example.com/org/model.git/info/lfs'],
  ['http://example.com:3000/org/model.git/', 'http://example.com:3000/org/model.git/info/lfs'],
  ['git@example.com:org/model.git', 'https://example.com/org/model.git/info/lfs'],
  ['ssh://git@example.com:2222/org/model', 'https://example.com/org/model.git/info/lfs'],
  ['git://example.com/org/model', 'https://example.com/org/model.git/info/lfs'],
  ['/srv/model.git', undefined],
  ['file:///srv/model.git', undefined],
  ['C:/models/model', undefined],
])('the server of the remote %s', (remote, url) => {
  expect(lfsUrlOf(remote)?.href).toBe(url);
});

test('the remote is the one that the branch follows, after insteadOf', async () => {
  const { folder, other, run } = await cloned();
  git(folder, 'remote', 'add', 'fork', 'short:me/model');
  git(folder, 'config', 'branch.main.remote', 'fork');
  expect((await run(userConfig(`url.${other.url}/.insteadOf`, 'short:'))).status).toBe(0);
  expect(other.batches).toMatchObject([{ url: '/me/model.git/info/lfs/objects/batch' }]);
});

test('remote.lfsdefault comes before origin', async () => {
  const { folder, home, other, run } = await cloned();
  git(folder, 'remote', 'add', 'storage', `${other.url}/org/model`);
  git(folder, 'config', 'remote.lfsdefault', 'storage');
  await run();
  expect([home.batches.length, other.batches.length]).toEqual([0, 1]);
});

test.each([
  ['lfs.url', (folder, url) => git(folder, 'config', 'lfs.url', url), 'me:secret'],
  ['.lfsconfig, which gets no login by it', lfsconfig, undefined],
])('the longest insteadOf applies to %s', async (_, name, login) => {
  const { folder, home, other, run } = await cloned();
  name(folder, 'short:org/lfs');
  git(folder, 'config', `url.${other.url.replace('//', '//me:secret@')}/team/.insteadOf`, 'short:org/');
  git(folder, 'config', `url.${home.url}/.insteadOf`, 'short:');
  expect((await run()).status).toBe(0);
  expect(other.batches).toMatchObject([{ url: '/team/lfs/objects/batch', login }]);
});

test("lfs.url in .lfsconfig comes before the remote's lfsurl", async () => {
  const { folder, home, other, run } = await cloned();
  git(lfsconfig(folder, other.url), 'config', 'remote.origin.lfsurl', home.url);
  await run();
  expect([home.logins(), other.logins()]).toEqual([[], [undefined]]);
});

test("the remote's login serves an lfs.url on its own origin, and no other", async () => {
  const { folder, home, other, run } = await cloned();
  git(folder, 'remote', 'set-url', 'origin', `${other.url.replace('//', '//me:secret@')}/org/model`);
  for (const { url } of [other, home]) {
    git(folder, 'config', 'lfs.url', `${url}/lfs`);
    await run({ GITHUB_TOKEN: '' });
  }
  expect([other.logins(), home.logins()]).toEqual([['me:secret'], [undefined]]);
});

test.each(['git@hf.co:org/model', 'ssh://git@hf.co/org/model'])("%s is on the Hub's endpoint", (remote) => {
  expect(lfsUrlOf(remote).href).toBe(`${process.env.HF_ENDPOINT}/org/model.git/info/lfs`);
});

test('HF_HUB_OFFLINE also covers the public Hub where HF_ENDPOINT is a mirror', async () => {
  // Opening makes no request.
  const open = () => openServer({ url: 'https://huggingface.co/org/model.git/info/lfs' });
  await expect(withEnvironment({ HF_HUB_OFFLINE: '1' }, open)).rejects.toThrow('HF_HUB_OFFLINE');
});

describe('a token', () => {
  test.each([
    ['GitHub', () => ({ HF_TOKEN: 'other' })],
    ['the Hub', (url) => ({ GITHUB_SERVER_URL: 'http://127.0.0.1:1', GITHUB_TOKEN: 'other', HF_ENDPOINT: url })],
  ])('of %s goes to its own host, and not on to the download', async (_, envFor) => {
    const { home, run } = await cloned({ login: OURS });
    expect((await run(envFor(home.url))).status).toBe(0);
    expect(home.downloads.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined, undefined]);
  });

  test.each([
    ['.lfsconfig', lfsconfig],
    ['lfsurl in .lfsconfig', (folder, url) => write(folder, '.lfsconfig', `[remote "origin"]\nlfsurl = ${url}\n`)],
    [
      'a .lfsconfig that is not checked out',
      (folder, url) => commit(lfsconfig(folder, url)) && remove(folder, '.lfsconfig'),
    ],
    ['lfs.url', (folder, url) => git(folder, 'config', 'lfs.url', url)],
    ['the remote', (folder, url) => git(folder, 'remote', 'set-url', 'origin', `${url}/org/model`)],
  ])('never goes to another server, named by %s', async (_, name) => {
    const { folder, home, other, run } = await cloned();
    name(folder, other.url);
    expect((await run()).status).toBe(0);
    expect([home.logins(), other.logins()]).toEqual([[], [undefined]]);
  });

  test.each([
    ['/org/private.git/info/lfs', undefined],
    ['/org/model.git/info/lfs/', OURS],
  ])("goes to a path that .lfsconfig names on its own host only if it is the remote's: %s", async (path, login) => {
    const { folder, home, run } = await cloned();
    lfsconfig(folder, home.url + path);
    await run();
    expect(home.logins()).toEqual([login]);
  });

  test.each([
    [{}, undefined, `Basic ${btoa(OURS)}`],
    [{ authenticated: true }, undefined, undefined],
    [{}, { Authorization: 'Bearer given' }, 'Bearer given'],
  ])("goes to a download on the server's origin unless that is authenticated: %j %j", async (flag, header, sent) => {
    const download = (oid) => ({ href: `${home.url}/${objectPath(oid)}`, header });
    const { home, run } = await cloned({ answerFor: ({ oid }) => ({ ...flag, actions: { download: download(oid) } }) });
    expect((await run()).status).toBe(0);
    expect(home.downloads.map(({ headers }) => headers.authorization)).toEqual([sent, sent, sent]);
  });

  test('that is stored and stale does not block a public clone of the Hub', async () => {
    const { home, run } = await cloned({ login: '' });
    const env = { GITHUB_SERVER_URL: 'http://127.0.0.1:1', HF_ENDPOINT: home.url, HF_TOKEN: '' };
    expect((await run({ ...env, HF_TOKEN_PATH: join(write(scratch(), 'token', TOKEN), 'token') })).status).toBe(0);
    expect(home.logins()).toEqual([OURS, undefined]);
  });

  test('in the URL of the remote is used, and never shown', async () => {
    const { folder, other, run } = await cloned({}, { status: 403 });
    git(folder, 'remote', 'set-url', 'origin', `${other.url.replace('//', `//a%40b:${TOKEN}@`)}/org/model`);
    expect(await run()).toEqual(couldNotRun(/HTTP 403/));
    expect(other.logins()).toEqual([`a@b:${TOKEN}`]);
  });
});

describe('a credential helper', () => {
  test.each(['--global', '--local'])("with a %s useHttpPath is asked for the remote's URL", async (scope) => {
    const { folder, run } = await cloned({ login: `me:${TOKEN}` });
    const env = userConfig('credential.helper', HELPER.replace('{ ', '{ grep -qx path=org/model.git || exit; '));
    git(
      folder,
      'config',
      scope === '--local' ? scope : `--file=${env.GIT_CONFIG_GLOBAL}`,
      'credential.useHttpPath',
      'true',
    );
    expect((await run({ GITHUB_TOKEN: '', ...env })).status).toBe(0);
  });

  test("in the user's config is asked after a 401, once", async () => {
    const { home, run } = await cloned({ login: `me:${TOKEN}` });
    expect((await run({ GITHUB_TOKEN: '', ...userConfig('credential.helper', HELPER) })).status).toBe(0);
    expect(home.logins()).toEqual([undefined, `me:${TOKEN}`]);
    const wrong = userConfig('credential.helper', HELPER.replace('=me', '=you'));
    expect(await run(wrong)).toEqual(couldNotRun(/HTTP 401/));
    expect(home.logins().slice(2)).toEqual([OURS, `you:${TOKEN}`]);
  });

  test.each(['credential.helper', 'core.askPass'])("in the repository's %s never runs", async (key) => {
    const { folder, run } = await cloned({ status: 401 });
    const [script, marker] = [join(folder, 'helper'), join(folder, 'ran')];
    writeFileSync(script, `#!/bin/sh\ntouch '${marker}'\n`, { mode: 0o755 });
    git(folder, 'config', key, script);
    expect(await run()).toEqual(couldNotRun(/HTTP 401/));
    expect(existsSync(marker)).toBe(false);
  });

  test('is asked for a server in .lfsconfig only once the user has named it too', async () => {
    const { folder, other, run } = await cloned({}, { login: `me:${TOKEN}` });
    const env = userConfig('credential.helper', HELPER);
    lfsconfig(folder, other.url);
    expect(await run(env)).toEqual(couldNotRun(/gets no credentials; if you trust it.*as lfs.url/));
    expect(other.logins()).toEqual([undefined]);
    git(folder, 'config', 'lfs.url', other.url);
    expect((await run(env)).status).toBe(0);
  });
});

describe("the caller's own server, as in the Action", () => {
  const lintWith = (cwd, { url }, isOnlyOne = false) =>
    runLint({ cwd, lfs: 'headers', lfsServer: { url: `${url}/own.git/info/lfs`, token: TOKEN, isOnlyOne } });

  test('comes before the remote, and alone gets its token', async () => {
    const { folder, home, other } = await cloned();
    await lintWith(folder, other);
    await lintWith(lfsconfig(folder, home.url), other);
    expect([other.logins(), home.logins()]).toEqual([[OURS], [undefined]]);
  });

  test('is not asked for the objects of a nested repository', async () => {
    const workspace = initRepository(scratch());
    const { home } = await cloned({}, {}, join(workspace, 'nested'));
    await lintWith(workspace, home);
    expect(home.batches).toMatchObject([{ url: '/org/model.git/info/lfs/objects/batch', login: OURS }]);
  });

  test('does not call an object lost when it may be on the server of an ignored .lfsconfig', async () => {
    const { folder, home, other } = await cloned({ answerFor: () => ({ error: { code: 404 } }) });
    await expect(lintWith(lfsconfig(folder, other.url), home, true)).rejects.toThrow(/\.lfsconfig is not asked/);
    expect(other.batches).toEqual([]);
  });
});
