import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { awq, INDEX, llama, shardName, without, writeCheckpoint } from '../../../scripts/checkpoints.js';
import { sendJson } from '../../../scripts/hub-stand-in.js';
import { editJson, editText, remove, saved, scratch, write } from '../../support/files.js';
import { bundledCli, cli } from '../../support/run.js';
import { couldNotRun, hubOf, MODEL, TOKEN } from '../../support/servers.js';

const SHARD = shardName(2, 3);
const sound = saved(llama());
const holed = remove(saved(llama()), SHARD);
const pathsIn = ({ stdout }) => JSON.parse(stdout).checkpoints.map(({ path }) => path);

test('the report is the same as on disk, for sound and broken checkpoints', async () => {
  const folder = scratch();
  const save = (name, model = llama(), options = {}) => writeCheckpoint(join(folder, name), model, options);
  save('passed/plain');
  save('passed/odd name #1? 100% é', awq(llama()));
  save('passed/long-header', llama({ num_hidden_layers: 130 }), { shards: 1 });
  editText(save('passed/dot-slash'), INDEX, (text) => text.replaceAll('"model-0', '"./model-0'));
  remove(save('failed/missing'), SHARD);
  write(save('failed/empty'), SHARD, '');
  write(save('failed/page'), SHARD, '<!DOCTYPE html><html>Sign in</html>');
  const cut = join(save('failed/cut'), SHARD);
  truncateSync(cut, statSync(cut).size - 100);
  editText(save('failed/bad-json'), INDEX, (text) => text.slice(0, -9));
  editJson(save('failed/shape'), 'config.json', (config) => Object.assign(config, { intermediate_size: 256 }));
  save('failed/scales', without(awq(llama()), 'model.layers.1.mlp.up_proj.scales'));

  const hub = await hubOf(folder);
  const [remote, local] = await Promise.all([hub.run([MODEL, '--format=json']), cli(folder, ['--format=json'])]);
  // `fix` cannot write to the Hub, so it is offered only on disk.
  const stdout = local.stdout.replace(
    / \(`shard-lint fix .*` fixes this\)|,\s+"(fixable": true|fix(es)?": \{[^}]*\})/g,
    '',
  );
  expect({ ...remote, stdout: remote.stdout.replaceAll(`${MODEL}/`, '') }).toEqual({ ...local, stdout });
  const { checkpoints } = JSON.parse(local.stdout);
  expect(checkpoints).toHaveLength(11);
  expect(checkpoints.filter(({ path, status }) => !path.startsWith(status))).toEqual([]);
});

test('inspect and diff say what they say on disk', async () => {
  const folder = scratch();
  writeCheckpoint(join(folder, 'a'), llama());
  writeCheckpoint(join(folder, 'b'), awq(llama()), { shards: 2 });
  const hub = await hubOf(folder);
  for (const [command, ...paths] of [
    ['inspect', 'b'],
    ['diff', 'a', 'b'],
  ]) {
    const remote = await hub.run([command, ...paths.map((path) => `${MODEL}/${path}`)]);
    expect(remote).toMatchObject({ status: 0, stdout: expect.stringContaining('AWQ') });
    expect(remote.stdout.replaceAll(`${MODEL}/`, '')).toBe((await cli(folder, [command, ...paths])).stdout);
  }
});

test('targets says what it says on disk', async () => {
  const folder = scratch();
  writeCheckpoint(join(folder, 'a'), llama({ rope_parameters: { rope_type: 'default', rope_theta: 500000 } }));
  const remote = await (await hubOf(folder)).run(['targets', `${MODEL}/a`]);
  expect(remote).toMatchObject({ status: 0, stdout: expect.stringContaining('rope_parameters') });
  expect(remote.stdout.replaceAll(`${MODEL}/`, '')).toBe((await cli(folder, ['targets', 'a'])).stdout);
});

test('each file is asked for once, and only the start of a large shard moves', async () => {
  const hub = await hubOf(saved(llama({ hidden_size: 4096, intermediate_size: 16384 })));
  expect(await hub.run()).toEqual({ status: 0, stdout: expect.stringContaining('3 of 3 shard headers'), stderr: '' });
  expect(hub.seen('resolve')).toHaveLength(6);
  expect(hub.bytesSent()).toBeLessThan(3 * 128 * 1024);
});

describe('addresses', () => {
  const nested = scratch();
  for (const name of ['a', 'b']) writeCheckpoint(join(nested, name), llama());
  const revisions = { v2: holed, 'refs/pr/7': nested, 'fix/shards': nested };

  test.each([
    ['/', 0, [`/${INDEX}`]],
    [`/${INDEX}`, 0, [`/${INDEX}`]],
    [`/${SHARD}`, 0, [`/${INDEX}`]],
    ['@v2', 1, [`@v2/${INDEX}`]],
    ['@refs/pr/7', 0, [`@refs/pr/7/a/${INDEX}`, `@refs/pr/7/b/${INDEX}`]],
    ['@refs/pr/7/b', 0, [`@refs/pr/7/b/${INDEX}`]],
    ['@fix%2Fshards/a/', 0, [`@fix%2Fshards/a/${INDEX}`]],
  ])('hf://org/model%s', async (rest, status, paths) => {
    const result = await (await hubOf(sound, { revisions })).run([MODEL + rest, '--format=json']);
    expect([result.status, pathsIn(result)]).toEqual([status, paths.map((path) => MODEL + path)]);
  });

  test.each([
    ['hf://models/org/model@refs/pr/7/b', '@refs/pr/7/b'],
    ['https://huggingface.co/org/model?library=transformers#usage', ''],
    ['https://hf.co/org/model/', ''],
    ['https://huggingface.co/org/model/tree/refs%2Fpr%2F7/b', '@refs%2Fpr%2F7/b'],
    ['https://huggingface.co/org/model/tree/refs/pr/7/%62', '@refs/pr/7/b'],
    [`https://hf.co/org/model/blob/main/${INDEX}`, '@main'],
    ['ENDPOINT/org/model/tree/main', '@main'],
  ])('%s is read from the endpoint', async (address, rest) => {
    const hub = await hubOf(sound, { revisions });
    const result = await hub.run([address.replace('ENDPOINT', hub.url), '--format=json']);
    expect(pathsIn(result)).toEqual([`${MODEL}${rest}/${INDEX}`]);
  });

  test.each([
    [`http://me:${TOKEN}@127.0.0.1:1/org/model?token=${TOKEN}`, /not on the Hugging Face Hub/],
    ['https://huggingface.co/org/model/discussions/7', /not the page of a model/],
    ['https://huggingface.co/datasets/org/set', /not the page of a model/],
    ['hf://models/gpt2', /not of the form/],
    ['hf://gpt2', /not of the form hf:\/\/owner\/name/],
    ['hf://buckets/org/files', /not a model repository/],
    ['hf://datasets/org/set', /not a model repository/],
    [`${MODEL}@v9`, /has no revision v9/],
    [`${MODEL}/absent`, /absent does not exist/],
  ])('%s is refused', async (path, message) => {
    expect(await (await hubOf(sound)).run([path])).toEqual(couldNotRun(message));
  });

  test('the revision is resolved once, and all else is read from its commit', async () => {
    const hub = await hubOf(nested);
    expect((await hub.run([`${MODEL}/a`, `${MODEL}/b`])).status).toBe(0);
    expect(hub.requests.filter(({ url }) => !/\/[0-9a-f]{40}\b/.test(url))).toMatchObject([{ kind: 'revision' }]);
  });
});

describe('the listing', () => {
  const listing = (reply) =>
    hubOf(sound, { intercept: (seen, response) => seen.kind === 'tree' && reply(response, seen) });

  test('is read to its last page', async () => {
    const hub = await hubOf(sound, { pageSize: 2, token: TOKEN });
    expect((await hub.run([MODEL], { HF_TOKEN: TOKEN })).status).toBe(0);
    expect(hub.seen('tree')).toHaveLength(3);
  });

  test('may go on at another origin, which gets no token', async () => {
    const other = await hubOf(sound);
    const link = `<${other.url}/first>; rel="first", <${other.url}/api/models/org/model/tree/main>; rel="next"`;
    const hub = await listing((response) => sendJson(response, [], { link }));
    expect((await hub.run([MODEL], { HF_TOKEN: TOKEN })).status).toBe(0);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test.each([
    [/not JSON/, (response) => response.end('<html>')],
    [/not a list/, (response) => sendJson(response, {})],
    [/no valid path and size/, (response) => sendJson(response, [{ type: 'file', path: INDEX }])],
    [/no valid path and size/, (response) => sendJson(response, [{ type: 'file', path: '/a', size: 1 }])],
    [/never end/, (response, { url }) => sendJson(response, [], { link: `<${url}>; rel="next"` })],
    [/next page is not valid/, (response) => sendJson(response, [], { link: '<file:///next>; rel="next"' })],
  ])('gives no verdict when in doubt: %s', async (message, reply) => {
    expect(await (await listing(reply)).run()).toEqual(couldNotRun(message));
  });
});

describe('access', () => {
  test('the token follows a relative redirect, but not one to another port', async () => {
    const hub = await hubOf(sound, { token: TOKEN });
    expect((await hub.run([MODEL], { HF_TOKEN: TOKEN, HF_ENDPOINT: `${hub.url}/` })).status).toBe(0);
    const sent = (kind) => hub.seen(kind).map(({ headers }) => headers.authorization);
    expect(sent('cache')).toEqual(Array(3).fill(`Bearer ${TOKEN}`));
    expect(sent('cdn')).toEqual([undefined, undefined, undefined]);
  });

  const home = write(scratch(), '.cache/huggingface/token', `${TOKEN}\n`);
  test.each([
    ['HF_TOKEN_PATH', { HF_TOKEN_PATH: join(home, '.cache/huggingface/token') }],
    ['HF_HOME', { HF_HOME: join(home, '.cache/huggingface') }],
    ['HF_HOME with a tilde', { HOME: home, USERPROFILE: home, HF_HOME: '~/.cache/huggingface' }],
    [
      'HF_TOKEN_PATH with a tilde',
      { HOME: home, USERPROFILE: home, HF_TOKEN_PATH: '~/$IN/token', IN: '.cache/huggingface' },
    ],
    ['the home folder', { HOME: home, USERPROFILE: home, XDG_CACHE_HOME: '' }],
    ['HF_TOKEN before the stored one', { HF_TOKEN: TOKEN, HF_HOME: write(scratch(), 'token', 'stale') }],
  ])('the token comes from %s', async (_, env) => {
    const hub = await hubOf(sound, { token: TOKEN });
    // Node reads the home folder from the real environment.
    const start = env.HOME ? bundledCli : cli;
    expect((await start(home, [MODEL], { HF_ENDPOINT: hub.url, HF_TOKEN_PATH: '', ...env })).status).toBe(0);
  });

  test('HF_HUB_DISABLE_IMPLICIT_TOKEN holds back any token, and the advice says so', async () => {
    const hub = await hubOf(sound, { token: TOKEN });
    const result = await hub.run([MODEL], { HF_TOKEN: TOKEN, HF_HUB_DISABLE_IMPLICIT_TOKEN: 'true' });
    expect(result).toEqual(couldNotRun(/unset HF_HUB_DISABLE_IMPLICIT_TOKEN/));
    expect(hub.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  const stored = (token) => ({ HF_TOKEN_PATH: join(write(scratch(), 'token', token), 'token') });
  const refusingTokens = (from) => (seen, response) =>
    seen.kind === from && seen.headers.authorization && response.writeHead(401).end();

  test.each([
    ['revision', TOKEN],
    ['resolve', TOKEN],
    ['revision', 'not a token'],
  ])('a stored token that fails at %s does not block a public model (%#)', async (kind, token) => {
    const hub = await hubOf(sound, { intercept: refusingTokens(kind) });
    expect((await hub.run([MODEL], stored(token))).status).toBe(0);
  });

  test('a stale stored token is named where the model is private', async () => {
    const hub = await hubOf(sound, { token: 'other', intercept: refusingTokens('revision') });
    expect(await hub.run([MODEL], stored(TOKEN))).toEqual(couldNotRun(/refuses your token.*hf auth token/));
  });

  test('HF_OIDC_RESOURCE is named where a token is needed', async () => {
    const hub = await hubOf(sound, { token: TOKEN });
    expect(await hub.run([MODEL], { HF_OIDC_RESOURCE: 'org' })).toEqual(couldNotRun(/hf auth token.*HF_OIDC_RESOURCE/));
  });

  const refusing = (status, headers) => ({
    intercept: (_, response) => response.writeHead(status, headers).end(TOKEN),
  });
  test.each([
    ['private', { token: 'other' }, '', /private, gated or does not exist: check the name, and set HF_TOKEN/],
    ['private, with a token', { token: 'other' }, TOKEN, /does not exist, or is private and your token cannot see/],
    ['gated', { token: 'other', isGated: true }, '', /gated: accept its terms at http.*\/org\/model, and set HF_TOKEN/],
    ['gated, with a token', { token: 'other', isGated: true }, TOKEN, /accept its terms .* token may read gated/],
    ['401, with a token', refusing(401), TOKEN, /refuses your token .* still valid/],
    ['403, with a token', refusing(403), TOKEN, /no access to org\/model: ask for access/],
    ['402', refusing(402, { 'x-error-code': 'EgressLimitReached' }), TOKEN, /egress\) limit is reached/],
    ['disabled', refusing(403, { 'x-error-message': 'Access to this resource is disabled.' }), TOKEN, /is disabled/],
    ['403', refusing(403), '', /set HF_TOKEN/],
  ])('%s: the message says what to do, and there is no retry', async (_, options, token, message) => {
    const hub = await hubOf(sound, options);
    expect(await hub.run([MODEL], { HF_TOKEN: token })).toEqual(couldNotRun(message));
    expect(new Set(hub.requests.map(({ url }) => url)).size).toBe(hub.requests.length);
  });

  test.each([
    [{ HF_HUB_OFFLINE: '1' }, /HF_HUB_OFFLINE is set/],
    [{ TRANSFORMERS_OFFLINE: '1' }, /TRANSFORMERS_OFFLINE is set/],
    [{ HF_ENDPOINT: `ftp://me:${TOKEN}@127.0.0.1` }, /HF_ENDPOINT must be/],
    [{ HF_TOKEN: `${TOKEN}\nmore` }, /set HF_TOKEN again/],
    [{ SHARD_LINT_TIMEOUT: 'soon' }, /SHARD_LINT_TIMEOUT must be/],
  ])('%j stops the run before any request', async (env, message) => {
    const hub = await hubOf(sound);
    expect(await hub.run([MODEL], env)).toEqual(couldNotRun(message));
    expect(hub.requests).toEqual([]);
  });
});
